"""Grids of regular hexagons with a vertex pointing along x."""

import math
from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel

ROOT3 = math.sqrt(3)


class HexGrid(NamedTuple):
    """Centres lie at (x + 3si, y + √3sj), and at those points plus (1.5s, √3s/2).

    Hexagons are numbered column by column, out to `reach_columns` and `reach_rows` either side of
    the one at (x, y).
    """

    x_um: float
    y_um: float
    side_um: float
    reach_columns: int
    reach_rows: int

    @classmethod
    def around(
        cls, x_um: float, y_um: float, side_um: float, reach_x_um: float, reach_y_um: float
    ) -> "HexGrid":
        """The grid that covers everything within these distances of its middle."""
        columns, rows = reach_x_um / (1.5 * side_um), reach_y_um / (ROOT3 * side_um)
        return cls(x_um, y_um, side_um, int(columns) + 2, int(rows) + 2)

    @property
    def hexagons(self) -> int:
        return (2 * self.reach_columns + 1) * (2 * self.reach_rows + 1)

    def locate(self, x_um: Floats, y_um: Floats) -> Ints:
        """The number of the hexagon whose centre is nearest each point."""
        return _locate(x_um, y_um, *self)

    def centres_um(self, numbers: Ints) -> Floats:
        return _centres(numbers, *self)


def outline_um(side_um: float) -> Floats:
    """The six vertices of a hexagon at the origin."""
    return side_um * _UNIT_OUTLINE


_UNIT_OUTLINE = np.array([(math.cos(i * math.pi / 3), math.sin(i * math.pi / 3)) for i in range(6)])


@kernel
def _locate(
    x: Floats, y: Floats, x0: float, y0: float, side: float, columns: int, rows: int
) -> Ints:
    numbers = np.empty(len(x), np.int64)
    per_x, per_y = 1 / (3 * side), 1 / (ROOT3 * side)
    for point in range(len(x)):
        u, v = (x[point] - x0) * per_x, (y[point] - y0) * per_y
        i, j = np.rint(u), np.rint(v)
        # The nearest centre of an even column is (i, j); past this line an odd column's is nearer.
        odd = 3 * abs(u - i) + abs(v - j) > 1
        column = 2 * np.floor(u) + 1 if odd else 2 * i
        row = np.floor(v) if odd else j
        numbers[point] = (column + columns) * (2 * rows + 1) + row + rows
    return numbers


@kernel
def _centres(numbers: Ints, x0: float, y0: float, side: float, columns: int, rows: int) -> Floats:
    centres = np.empty((len(numbers), 2))
    for i in range(len(numbers)):
        column, row = numbers[i] // (2 * rows + 1) - columns, numbers[i] % (2 * rows + 1) - rows
        centres[i, 0] = x0 + 1.5 * side * column
        centres[i, 1] = y0 + ROOT3 * side * (row + 0.5 * (column % 2))
    return centres
