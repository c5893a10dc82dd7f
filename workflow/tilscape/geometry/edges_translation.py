"""The translation edge correction: how much of a shape overlaps a shifted copy of itself."""

import math

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel
from tilscape.geometry.edges import LARGEST_WEIGHT

DIRECTIONS = 16  # over half a turn, since opposite shifts overlap equally
LENGTHS = 16
CROSSINGS = 400  # of the boundary, sampled in each direction; and one more for every 20 edges


def overlap_table(edges: Floats, area: float, radius: float) -> Floats:
    """|W ∩ (W + h)| / |W| by direction of h (0 to π) and length (0 to `radius`), ends included."""
    length = np.linspace(0, radius, LENGTHS + 1)
    lost = np.empty((DIRECTIONS + 1, LENGTHS + 1))
    centred = edges - np.tile(edges[0, :2], 2)
    for i in range(DIRECTIONS):
        _area_lost(centred, math.pi * i / DIRECTIONS, length, lost[i])
    lost[-1] = lost[0]
    return 1 - lost / area


@kernel
def _area_lost(edges: Floats, direction: float, length: Floats, lost: Floats) -> None:
    """The area that leaves the shape when it is shifted by each length in one direction.

    Along one line, a shift by r loses r for each stretch inside, corrected by ±(r − d) for each
    two crossings d < r apart: minus if one enters and the other leaves. The first term is summed
    exactly over the edges. The second is small, and is sampled on evenly spaced lines.
    """
    n, ux, uy = len(edges), math.cos(direction), math.sin(direction)
    across, shadow, low, high = np.empty((n, 2)), 0.0, np.inf, -np.inf
    for k in range(n):
        across[k, 0] = edges[k, 1] * ux - edges[k, 0] * uy
        across[k, 1] = edges[k, 3] * ux - edges[k, 2] * uy
        shadow += abs(across[k, 1] - across[k, 0])
        low, high = min(low, across[k, 0]), max(high, across[k, 0])
    for i in range(len(length)):
        lost[i] = length[i] * shadow / 2
    crossings = CROSSINGS + n // 20
    spacing = max(shadow / crossings, (high - low) / 100_000)
    latest = np.full(int((high - low) / spacing) + 2, -1)  # a linked list of each line's crossings
    room = crossings + n + 1
    earlier, along, way, count = np.empty(room, np.int64), np.empty(room), np.empty(room), 0
    for k in range(n):
        a, b = (across[k, 0] - low) / spacing + 0.5, (across[k, 1] - low) / spacing + 0.5
        begin, end = edges[k, 0] * ux + edges[k, 1] * uy, edges[k, 2] * ux + edges[k, 3] * uy
        for line in range(int(min(a, b)) + 1, int(max(a, b)) + 1):
            along[count] = begin + (end - begin) * (line - a) / (b - a)
            way[count], earlier[count] = math.copysign(1.0, b - a), latest[line]
            other = latest[line]
            while other >= 0:
                gap = abs(along[other] - along[count])
                if gap < length[-1]:
                    for i in range(len(length)):
                        lost[i] += spacing * way[other] * way[count] * max(length[i] - gap, 0.0)
                other = earlier[other]
            latest[line] = count
            count += 1


@kernel
def translation_weight(table: Floats, radius: float, dx: float, dy: float) -> float:
    """|W| / |W ∩ (W + h)| from 1 to 100, for h = (dx, dy) within the radius of `overlap_table`."""
    u = abs(math.atan2(abs(dy), dx if dy >= 0 else -dx)) * (DIRECTIONS / math.pi)
    v = math.sqrt(dx * dx + dy * dy) * (LENGTHS / radius)
    i, j = min(int(u), DIRECTIONS - 1), min(int(v), LENGTHS - 1)
    first = table[i, j] + (v - j) * (table[i, j + 1] - table[i, j])
    second = table[i + 1, j] + (v - j) * (table[i + 1, j + 1] - table[i + 1, j])
    return 1 / min(max(first + (u - i) * (second - first), 1 / LARGEST_WEIGHT), 1.0)
