"""Slides drawn for the tests: discs of known stain on eosin, with glass around."""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from tilscape.imaging.brightfield.stains import HEMATOXYLIN_DAB, REFERENCE_HE

PIXEL_UM = 0.5
LYMPHOCYTE, TUMOR = (2.4, 2.0, 0.3), (4.5, 1.2, 0.3)  # radius in µm, hematoxylin, second stain


def draw(cells, side_um=200, glass_um=0, stains=REFERENCE_HE, ground=(0.15, 0.8)):
    """`cells` are (x, y, radius, first stain, second stain). Glass fills the right `glass_um`."""
    y, x = (np.mgrid[: 2 * side_um, : 2 * (side_um + glass_um)] + 0.5) * PIXEL_UM
    amounts = (x < side_um)[..., None] * np.array(ground)
    for cx, cy, radius, *stain in cells:
        amounts[np.hypot(x - cx, y - cy) <= radius] = stain
    rgb = 240 * np.exp(-gaussian_filter(amounts, (0.7, 0.7, 0)) @ stains)
    noise = np.random.default_rng(0).normal(0, 1.5, rgb.shape)
    return Image.fromarray((rgb + noise).clip(0, 255).astype(np.uint8))


def draw_ihc(cells, ground=(0.15, 0.05)):
    return draw(cells, 100, 30, stains=HEMATOXYLIN_DAB, ground=ground)


def mixed_cells(seed=0):
    """144 cells, 16 µm apart give or take 2. Every third is a lymphocyte."""
    xy = np.mgrid[12:200:16, 12:200:16].reshape(2, -1).T
    xy = xy + np.random.default_rng(seed).uniform(-2, 2, xy.shape)
    return np.array([(*at, *(TUMOR if i % 3 else LYMPHOCYTE)) for i, at in enumerate(xy)])
