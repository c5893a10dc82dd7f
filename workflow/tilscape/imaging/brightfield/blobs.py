"""Round, stained objects at several sizes, after Veta et al. 2013.

At each radius, radial symmetry proposes centres and a watershed outlines them. Candidates of the
wrong size or shape, or with a faint edge, are dropped. Of those that overlap, the best stays.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Bools, Floats
from tilscape.base.jit import kernel
from tilscape.imaging.brightfield.objects import Objects, joined
from tilscape.imaging.brightfield.stains import Plane
from tilscape.imaging.brightfield.symmetry import disc, symmetry_peaks
from tilscape.imaging.brightfield.watershed import basins

MIN_ELLIPSE_FIT, MAX_AXIS_RATIO, MAX_OVERLAP = 0.925, 4, 0.18
RADII_OF_CONTEXT = 7  # pixels farther than this many radii from an object do not bear on it


def find_blobs(
    stain: Plane, radii: Sequence[float], min_contrast: float, min_level: float
) -> Objects:
    """Objects of about these radii, in pixels, that stand out from their surroundings.

    Each has a mean stain of at least `min_level`, and a step of `min_contrast` across its edge.
    """
    parts, scores = [], []
    for radius in radii:
        found = _candidates(stain, radius, min_contrast)
        contrast, level = _edge_contrast(found, stain), found.mean(found.values(stain))
        keep = _is_well_formed(found, radius) & (contrast >= min_contrast) & (level >= min_level)
        # Size counts, or a dark nucleolus would win over the nucleus that holds it.
        score = contrast * found.ellipse_fit**10 * (found.sizes * level.clip(0)) ** 0.25
        parts.append(found.where(keep))
        scores.append(score[keep])
    candidates = joined(parts)
    return candidates.where(best_apart(candidates, np.concatenate(scores)))


def _candidates(stain: Plane, radius: float, min_contrast: float) -> Objects:
    # At larger radii, closing fills the pale middle of a vesicular nucleus or a stained membrane.
    filled = cv2.morphologyEx(stain, cv2.MORPH_CLOSE, disc(0.27 * max(radius - 3, 0)))
    smooth = cv2.GaussianBlur(filled, (0, 0), 0.11 * radius)
    slope_x, slope_y = (cv2.Sobel(smooth, cv2.CV_32F, *d, scale=1 / 8) for d in ((1, 0), (0, 1)))
    centres = symmetry_peaks(slope_x, slope_y, radius, min_contrast)
    return Objects(stain.shape, *basins(slope_x, slope_y, centres, 0.4 * radius, 2.5 * radius))


def _edge_contrast(objects: Objects, stain: Plane) -> Floats:
    """The mean step in stain across the edge, less a penalty for being uneven around it."""
    steps = objects.along_edge(stain, -1.5) - objects.along_edge(stain, 1.5)
    return steps.mean(axis=1) - 0.4 * steps.std(axis=1)


def _is_well_formed(objects: Objects, radius: float) -> Bools:
    major, minor = objects.semi_axes
    is_oval = (objects.ellipse_fit >= MIN_ELLIPSE_FIT) & (major <= MAX_AXIS_RATIO * minor)
    return is_oval & (objects.sizes >= 0.3 * np.pi * radius**2)


def best_apart(objects: Objects, score: Floats) -> Bools:
    """From the best score down, keep each object that hardly overlaps those already kept.

    Overlap is a share of the smaller of two objects, summed over the objects overlapped.
    """
    keep = np.zeros(len(score), np.bool_)
    size_here = np.zeros(objects.shape[0] * objects.shape[1], np.int32)
    order = np.argsort(-score, kind="stable")
    _claim(objects.pixels, objects.starts, objects.sizes, order, size_here, keep)
    return keep


@kernel
def _claim(
    pixels: NDArray,
    starts: NDArray,
    sizes: NDArray,
    order: NDArray,
    size_here: NDArray,
    keep: NDArray,
) -> None:
    for i in order:
        overlap = 0.0
        for p in range(starts[i], starts[i] + sizes[i]):
            if size_here[pixels[p]]:
                overlap += 1 / min(size_here[pixels[p]], sizes[i])
        if overlap <= MAX_OVERLAP:
            keep[i] = True
            for p in range(starts[i], starts[i] + sizes[i]):
                size_here[pixels[p]] = sizes[i]
