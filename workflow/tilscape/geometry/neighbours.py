"""Distances to the nearest neighbour, within a set of points and from one set to another."""

import math

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel
from tilscape.geometry.pairs import Grid, make_grid


@kernel
def mean_neighbour_distance(x: Floats, y: Floats) -> float:
    """Mean distance from each of two or more points, sorted by x, to the nearest other.

    Needs no index, so it suits many small sets. Comparing each point with the √n on either side
    runs in vector instructions and settles about 95% of them; the rest search on.
    """
    n = len(x)
    best, squared = np.full(n, np.inf), np.empty(n)
    lags = int(math.sqrt(n))
    for lag in range(1, lags + 1):
        x_on, y_on, best_on = x[lag:], y[lag:], best[lag:]
        for i in range(n - lag):
            squared[i] = (x_on[i] - x[i]) ** 2 + (y_on[i] - y[i]) ** 2
            best[i] = min(best[i], squared[i])
        for i in range(n - lag):
            best_on[i] = min(best_on[i], squared[i])
    total = 0.0
    for i in range(n):
        least = best[i]
        for step in (-1, 1):
            j = i + step * (lags + 1)
            while 0 <= j < n and (x[j] - x[i]) ** 2 < least:
                least = min(least, (x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2)
                j += step
        total += math.sqrt(least)
    return total / n


def nearest_distances(xy: Floats, targets: Floats) -> Floats:
    """Distance from each point to the nearest target; infinite where there are no targets."""
    grid = make_grid(targets, 0.0)
    return _nearest_in_grid(xy, grid)


@kernel
def _nearest_in_grid(xy: Floats, grid: Grid) -> Floats:
    """Walk outwards by row, and along each row by point, so that empty squares cost nothing."""
    distance = np.empty(len(xy))
    for i in range(len(xy)):
        x, y, least = xy[i, 0], xy[i, 1], np.inf
        column = int(min(max((x - grid.x0) / grid.side, 0.0), grid.columns - 1.0))
        home = int(min(max((y - grid.y0) / grid.side, 0.0), grid.rows - 1.0))
        for row, step in ((home, 1), (home - 1, -1)):
            while 0 <= row < grid.rows:
                gap = max(abs(grid.y0 + (row + 0.5) * grid.side - y) - grid.side / 2, 0.0) ** 2
                if gap >= least:
                    break
                first = row * grid.columns
                begin, end = grid.starts[first], grid.starts[first + grid.columns]
                middle = grid.starts[first + column]
                for k, way in ((middle, 1), (middle - 1, -1)):
                    # Within a square the points are in no order, hence the side to spare.
                    while begin <= k < end:
                        if max(way * (grid.x[k] - x) - grid.side, 0.0) ** 2 + gap >= least:
                            break
                        least = min(least, (grid.x[k] - x) ** 2 + (grid.y[k] - y) ** 2)
                        k += way
                row += step
        distance[i] = math.sqrt(least)
    return distance
