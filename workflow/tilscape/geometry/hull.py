"""Convex hulls and the size of a ring. Other kernels may call all three functions."""

import math

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel


@kernel
def _sort_points(xy: Floats) -> None:
    """Shell sort by x then y, in place. It compiles in a fraction of the time of NumPy's sorts."""
    gap = len(xy)
    while gap > 1:
        gap = max(1, gap * 4 // 9)
        for i in range(gap, len(xy)):
            x, y, j = xy[i, 0], xy[i, 1], i
            while j >= gap and (xy[j - gap, 0] > x or (xy[j - gap, 0] == x and xy[j - gap, 1] > y)):
                xy[j, 0], xy[j, 1] = xy[j - gap, 0], xy[j - gap, 1]
                j -= gap
            xy[j, 0], xy[j, 1] = x, y


@kernel
def convex_hull(xy: Floats) -> Floats:
    """The hull's corners, counter-clockwise with y up, the first not repeated (monotone chain).

    Points on a line, or fewer than three, give at most two corners and so no area.
    """
    points = xy.copy()
    _sort_points(points)
    n = len(points)
    if n < 2:
        return points
    hull = np.empty((2 * n, 2))
    size, kept = 0, 1
    for step in range(2 * n - 1):
        i = step if step < n else 2 * n - 2 - step
        if step == n:
            kept = size  # the way back leaves the lower chain alone
        x, y = points[i, 0], points[i, 1]
        while size > kept:
            ax, ay = hull[size - 2, 0], hull[size - 2, 1]
            if (hull[size - 1, 0] - ax) * (y - ay) > (hull[size - 1, 1] - ay) * (x - ax):
                break
            size -= 1
        hull[size, 0], hull[size, 1] = x, y
        size += 1
    return hull[: size - 1]


@kernel
def polygon_area(ring: Floats) -> float:
    """The area inside a simple ring, open or closed, in either direction (shoelace formula)."""
    twice = 0.0
    for i in range(2, len(ring)):
        twice += (ring[i - 1, 0] - ring[0, 0]) * (ring[i, 1] - ring[0, 1])
        twice -= (ring[i - 1, 1] - ring[0, 1]) * (ring[i, 0] - ring[0, 0])
    return abs(twice) / 2


@kernel
def perimeter(ring: Floats) -> float:
    """The length around a ring, open or closed."""
    length = 0.0
    for i in range(len(ring)):
        length += math.hypot(ring[i, 0] - ring[i - 1, 0], ring[i, 1] - ring[i - 1, 1])
    return length
