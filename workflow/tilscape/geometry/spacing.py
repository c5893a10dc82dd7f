"""The typical distance between neighbouring points."""

import math

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel

SAMPLE = 300


def median_spacing(xy: Floats) -> float:
    """Median distance to the nearest point elsewhere, over about 300 of the points, evenly spread.

    The points must be sorted by x. NaN unless they are in at least two places.
    """
    distances = _gaps(np.array(xy, dtype=float, order="C"), 1 + len(xy) // SAMPLE)
    return float(np.median(distances)) if len(xy) and np.isfinite(distances[0]) else math.nan


@kernel
def _gaps(xy: Floats, stride: int) -> Floats:
    gaps = np.empty((len(xy) + stride - 1) // stride)
    for k in range(len(gaps)):
        i, least = k * stride, np.inf
        for step in (-1, 1):
            j = i + step
            while 0 <= j < len(xy) and (xy[j, 0] - xy[i, 0]) ** 2 < least:
                squared = (xy[j, 0] - xy[i, 0]) ** 2 + (xy[j, 1] - xy[i, 1]) ** 2
                if 0 < squared < least:
                    least = squared
                j += step
        gaps[k] = math.sqrt(least)
    return gaps
