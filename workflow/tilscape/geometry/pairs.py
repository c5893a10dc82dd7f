"""Close pairs of points, found through a grid of squares.

Kernels call `make_grid` once and `close_to` for each point, and so never hold all the pairs.
"""

import math
from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel


class Grid(NamedTuple):
    """Points sorted by square, row after row, so that a run of squares is a run of points."""

    x: Floats
    y: Floats
    order: Ints  # each point's row in the array that was given
    starts: Ints  # each square's first point, and the total last
    x0: float
    y0: float
    side: float
    columns: int
    rows: int


@kernel
def make_grid(xy: Floats, side: float) -> Grid:
    """Index finite points. Squares grow beyond `side` where they would far outnumber the points."""
    n = len(xy)
    x0, y0 = (xy[0, 0], xy[0, 1]) if n else (0.0, 0.0)
    x1, y1 = x0, y0
    for i in range(n):
        x0, x1 = min(x0, xy[i, 0]), max(x1, xy[i, 0])
        y0, y1 = min(y0, xy[i, 1]), max(y1, xy[i, 1])
    most = 4 * n + 16
    side = max(side, math.sqrt((x1 - x0) * (y1 - y0) / most), (x1 - x0 + y1 - y0) / most, 1e-9)
    columns, rows = int((x1 - x0) / side) + 1, int((y1 - y0) / side) + 1

    square, starts = np.empty(n, np.int64), np.zeros(columns * rows + 1, np.int64)
    for i in range(n):
        square[i] = int((xy[i, 1] - y0) / side) * columns + int((xy[i, 0] - x0) / side)
        starts[square[i]] += 1
    for k in range(columns * rows):
        starts[k + 1] += starts[k]
    x, y, order = np.empty(n), np.empty(n), np.empty(n, np.int64)
    for i in range(n - 1, -1, -1):
        starts[square[i]] -= 1
        k = starts[square[i]]
        x[k], y[k], order[k] = xy[i, 0], xy[i, 1], i
    return Grid(x, y, order, starts, x0, y0, side, columns, rows)


@kernel
def close_to(grid: Grid, x: float, y: float, radius: float, found: Ints, squared: Floats) -> int:
    """Count the grid's points at most `radius` from (x, y), one at that very place included.

    Their positions in the grid (`grid.order` gives their rows) go to the front of `found`, and
    their squared distances to the front of `squared`. Both must be as long as `grid.x`.
    """
    scale = 1 / grid.side
    u, v, reach = (x - grid.x0) * scale, (y - grid.y0) * scale, radius * scale + 1e-6
    left, right = int(max(u - reach, 0.0)), int(min(u + reach + 1, float(grid.columns)))
    if left >= right:
        return 0
    count = np.uint64(0)  # unsigned indices spare the check for negative ones
    for row in range(int(max(v - reach, 0.0)), int(min(v + reach + 1, float(grid.rows)))):
        first = row * grid.columns
        for k in range(np.uint64(grid.starts[first + left]), np.uint64(grid.starts[first + right])):
            d2 = (grid.x[k] - x) ** 2 + (grid.y[k] - y) ** 2
            found[count], squared[count] = k, d2
            count += np.uint64(d2 <= radius * radius)
    return np.int64(count)  # type: ignore[return-value]


def close_pairs(xy: Floats, radius: float) -> tuple[Ints, Ints, Floats]:
    """Rows (i, j) and distance of each pair of points at most `radius` apart, each pair once."""
    grid = make_grid(np.array(xy, dtype=float, order="C").reshape(-1, 2), float(radius))
    total = _list_pairs(grid, float(radius), np.empty((2, 0), np.int64), np.empty(0))
    rows, distance = np.empty((2, total), np.int64), np.empty(total)
    _list_pairs(grid, float(radius), rows, distance)
    return rows[0], rows[1], distance


@kernel
def _list_pairs(grid: Grid, radius: float, rows: Ints, distance: Floats) -> int:
    """Count the pairs, and write as many as there is room for."""
    found, squared, total = np.empty(len(grid.x), np.int64), np.empty(len(grid.x)), 0
    for i in range(len(grid.x)):
        for k in range(close_to(grid, grid.x[i], grid.y[i], radius, found, squared)):
            if found[k] > i and total < len(distance):
                rows[0, total], rows[1, total] = grid.order[i], grid.order[found[k]]
                distance[total] = math.sqrt(squared[k])
            total += found[k] > i
    return total
