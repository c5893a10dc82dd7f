"""An ROI's hexagons, sorted into TIPC's categories."""

from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.features.tipc.categories import SHIFTS
from tilscape.geometry.hexagons import HexGrid
from tilscape.slide.roi import Cells

NONE, ONLY, LOW, HIGH = -1, 0, 1, 2


@dataclass(frozen=True, eq=False)
class Players:
    """The cells of one analysis: immune cells first, then tumor cells, then the partner's."""

    x_um: Floats
    y_um: Floats
    totals: Ints  # of the three roles
    box_um: tuple[float, float, float, float]  # the bounding box's middle, then its half-widths

    @classmethod
    def of(cls, cells: Cells, cell_type: str, partner: str) -> "Players":
        rows = [np.flatnonzero(role) for role in cells.roles(cell_type, partner)]
        x, y = np.ascontiguousarray(cells.xy_um.take(np.concatenate(rows), axis=0).T, dtype=float)
        x0, x1, y0, y1 = map(float, (x.min(), x.max(), y.min(), y.max()) if len(x) else [0] * 4)
        box_um = (x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) / 2, (y1 - y0) / 2
        return cls(x, y, np.array([len(role) for role in rows]), box_um)


@dataclass(frozen=True, eq=False)
class Tessellation:
    """The occupied hexagons of one grid."""

    grid: HexGrid
    numbers: Ints
    sides: Ints  # (2, hexagons): NONE, ONLY, LOW or HIGH against tumor, then against the partner
    counts: Ints  # of the six categories, then of occupied hexagons


def tessellate(players: Players, hex_um: float, shift: str = "center") -> Tessellation:
    """Lay one grid over the cells. Memory follows the number of cells, however far they spread."""
    (x, y, reach_x, reach_y), (dx, dy) = players.box_um, SHIFTS[shift]
    grid = HexGrid.around(
        x + dx * hex_um, y + dy * hex_um, hex_um, reach_x + hex_um, reach_y + hex_um
    )
    numbers = grid.locate(players.x_um, players.y_um)
    if grid.hexagons <= 4096 + len(numbers):
        return Tessellation(grid, *_classify(numbers, players.totals, grid.hexagons))
    occupied, slots = np.unique(numbers, return_inverse=True)
    return Tessellation(grid, occupied, *_classify(slots, players.totals, len(occupied))[1:])


@kernel
def _against(immune: int, other: int, all_immune: int, all_other: int) -> int:
    """A hexagon's ratio against the ROI's, by cross-multiplying so that equality is exact."""
    excess = immune * all_other - other * all_immune
    if other == 0 or excess == 0:
        return NONE
    return HIGH if excess > 0 else LOW


@kernel
def _categories(immune: int, tumor: int, partner: int, totals: Ints) -> tuple[int, int]:
    if immune == 0:
        return (ONLY, NONE) if tumor else (NONE, ONLY)
    if tumor == 0 and partner == 0:
        return NONE, HIGH
    return (
        _against(immune, tumor, totals[0], totals[1]),
        _against(immune, partner, totals[0], totals[2]),
    )


@kernel
def _tally(slots: Ints, totals: Ints, size: int) -> Ints:
    cells, start = np.zeros((3, size), np.int64), 0
    for role in range(3):
        tally = cells[role]
        for slot in slots[start : start + totals[role]]:
            tally[np.uint64(slot)] += 1  # unsigned, which spares the check for a negative index
        start += totals[role]
    return cells


@kernel
def _classify(slots: Ints, totals: Ints, size: int) -> tuple[Ints, Ints, Ints]:
    cells = _tally(slots, totals, size)
    occupied, sides = np.empty(size, np.int64), np.empty((2, size), np.int64)
    counts, n = np.zeros(7, np.int64), 0
    for slot in range(size):
        immune, tumor, partner = cells[0, slot], cells[1, slot], cells[2, slot]
        if immune + tumor + partner:
            occupied[n] = slot
            sides[0, n], sides[1, n] = _categories(immune, tumor, partner, totals)
            for side in range(2):
                if sides[side, n] != NONE:
                    counts[3 * side + sides[side, n]] += 1
            n += 1
    counts[6] = n
    return occupied[:n], sides[:, :n], counts
