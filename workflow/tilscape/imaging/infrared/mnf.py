"""Noise reduction by the minimum noise fraction transform (Green et al. 1988)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from tilscape.base.arrays import Floats

MOST_PIXELS = 40_000  # to estimate the covariances from


class Mnf(NamedTuple):
    """A spectrum x is denoised to mean + (x − mean) · forward · back."""

    mean: Floats
    forward: Floats  # (bands, components)
    back: Floats


def unchanged(bands: int) -> Mnf:
    return Mnf(np.zeros(bands), np.eye(bands), np.eye(bands))


def neighbour_pairs(blocks: Iterable[NDArray], pixels: int) -> NDArray:
    """(n, 2, bands): an even sample of the pixels, each with the one to its right."""
    pairs = []
    for block in blocks:
        rows, columns = block.shape[0], block.shape[1] - 1
        count = rows * columns * min(MOST_PIXELS, pixels) // pixels
        y, x = np.divmod(np.arange(count) * rows * columns // max(count, 1), max(columns, 1))
        pairs.append(np.stack([block[y, x], block[y, x + 1]], axis=1))
    sample = np.concatenate(pairs)
    return sample[np.isfinite(sample).all(axis=(1, 2))]


def fit_mnf(pairs: NDArray, components: int) -> Mnf:
    """Keep the directions v with the largest λ in C v = λ Cn v.

    C is the spectra's covariance, and Cn, the noise's, is half that of the differences between
    neighbours. With fewer than two pixels a band Cn cannot be estimated, and nothing is removed.
    """
    bands = pairs.shape[2]
    if components >= bands or len(pairs) < 2 * bands:
        return unchanged(bands)
    noise = np.cov(pairs[:, 0] - pairs[:, 1], rowvar=False) / 2
    noise += np.eye(bands) * (1e-6 * noise.diagonal().mean() + 1e-18)  # for bands without noise
    leading = (bands - components, bands - 1)
    total = np.cov(pairs[:, 0], rowvar=False)
    forward = scipy.linalg.eigh(total, noise, subset_by_index=leading)[1]
    return Mnf(pairs[:, 0].mean(axis=0, dtype=float), forward, forward.T @ noise)
