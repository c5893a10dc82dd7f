"""Centres of round, stained objects, by the radial symmetry transform."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tilscape.base.jit import kernel
from tilscape.imaging.brightfield.stains import Plane


def disc(radius: float) -> NDArray[np.uint8]:
    """A footprint of the pixels within `radius` of the middle one."""
    offsets = np.arange(-int(radius), int(radius) + 1)
    return (np.hypot(offsets[:, None], offsets) <= radius).astype(np.uint8)


def symmetry_peaks(
    slope_x: Plane, slope_y: Plane, radius: float, min_contrast: float
) -> NDArray[np.int64]:
    """(row, column) of the points that the edges about `radius` pixels away slope up towards.

    Each pixel on an edge votes for the points up its slope (Loy and Zelinsky 2003). A vote's
    weight levels off with the slope, so that a pale nucleus counts beside a dark one.
    """
    distances = np.arange(0.75 * radius, 1.3 * radius, max(1.0, radius / 5))
    votes = np.zeros_like(slope_x)
    _vote(slope_x, slope_y, distances, 0.2 * min_contrast, 0.6 * min_contrast, votes)
    symmetry = cv2.GaussianBlur(votes, (0, 0), radius / 4)
    is_peak = symmetry == cv2.dilate(symmetry, disc(radius))
    # A rim's votes grow with the radius, and the blur spreads them over its square.
    return np.argwhere(is_peak & (symmetry > 1.5 * len(distances) / radius)).copy()


@kernel
def _vote(
    slope_x: Plane, slope_y: Plane, distances: NDArray, weak: float, full: float, votes: Plane
) -> None:
    rows, columns = votes.shape
    for row in range(rows):
        for column in range(columns):
            dx, dy = slope_x[row, column], slope_y[row, column]
            squared = dx * dx + dy * dy
            if squared <= weak * weak:
                continue
            slope = np.sqrt(squared)
            weight = min(slope / full, 1.0)
            dx, dy = dx / slope, dy / slope
            for distance in distances:
                y, x = row + int(np.rint(dy * distance)), column + int(np.rint(dx * distance))
                if 0 <= y < rows and 0 <= x < columns:
                    votes[y, x] += weight
