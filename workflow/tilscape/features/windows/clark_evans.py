"""The Clark-Evans ratio, and two one-sided tests of it for clustering."""

import math

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel
from tilscape.geometry.neighbours import mean_neighbour_distance


def clark_evans(xy_um: Floats, area_um2: float) -> tuple[float, float]:
    """The uncorrected ratio R of cells sorted by x, and the p value of its Z test.

    R = mean nearest-neighbour distance × 2√(n / A): 1 for uniform cells, less for clustered ones.
    Edges lengthen the distances, so they make the test cautious and never raise a false alarm.
    """
    n = len(xy_um)
    ratio = mean_neighbour_distance(*xy_um.T.copy()) * 2 * math.sqrt(n / area_um2)
    z = (ratio - 1) / math.sqrt((4 - math.pi) / (math.pi * n))
    return ratio, math.erfc(-z / math.sqrt(2)) / 2


def relabelling_p(
    immune_um: Floats, all_um: Floats, relabellings: int, alpha: float, rng: np.random.Generator
) -> float:
    """The chance that as many cells drawn from all the window's lie as close to each other.

    Both sets are sorted by x. Drawing stops once `alpha` of all the relabellings were as close,
    and p is then their share so far (Besag and Clifford 1991, doi:10.1093/biomet/78.2.301).
    """
    observed = mean_neighbour_distance(*immune_um.T.copy()) * (1 + 1e-12)
    enough = int(alpha * (relabellings + 1) + 1e-9)
    x, y = all_um.T.copy()
    closer, drawn = _relabel(x, y, len(immune_um), observed, enough, relabellings, rng)
    return closer / drawn if closer == enough else (closer + 1) / (drawn + 1)


@kernel
def _relabel(
    x: Floats, y: Floats, n: int, observed: float, enough: int, most: int, rng: np.random.Generator
) -> tuple[int, int]:
    """How many draws of n cells were at least as close as observed, and how many were made."""
    chosen, rows = np.zeros(len(x), np.uint8), np.empty(n + 1, np.uint32)
    drawn_x, drawn_y = np.empty(n), np.empty(n)
    closer, drawn = 0, 0
    while closer < enough and drawn < most:
        for last in range(len(x) - n, len(x)):  # Floyd's sampling without replacement
            k = int(rng.random() * (last + 1))
            chosen[last] = chosen[k]
            chosen[k] = 1
        count = np.uint64(0)
        for k in range(len(x)):
            rows[count] = k
            count += chosen[k]
        for i in range(n):
            drawn_x[i], drawn_y[i], chosen[rows[i]] = x[rows[i]], y[rows[i]], 0
        closer += mean_neighbour_distance(drawn_x, drawn_y) <= observed
        drawn += 1
    return closer, drawn
