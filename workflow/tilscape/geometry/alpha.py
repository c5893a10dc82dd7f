"""Alpha shapes: the Delaunay triangles whose circumradius is at most α."""

import math

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.geometry.delaunay import following, triangulate, wide

_LARGEST_ALPHA = 100  # in widths of the set; a set that needs more is as good as a line


def single_ring(xy: Floats, least_alpha: int) -> tuple[float, Floats]:
    """The first whole α from `least_alpha` whose shape is one ring around every point; the ring.

    The triangles must be joined side to side, touch every point and enclose no hole, and no bare
    edge may stick out. Points on a line give NaN and an empty ring.
    """
    reach = least_alpha + _LARGEST_ALPHA * float(np.ptp(xy - xy[0]))
    mesh = triangulate(xy, reach)
    alpha = _first_alpha(*mesh, float(least_alpha), reach)
    if alpha > reach:
        return math.nan, np.empty((0, 2))
    sides, _ = trace_rings(mesh.twins, label_pieces(mesh.twins, mesh.radii, alpha))
    return alpha, mesh.xy[mesh.corners[sides]]


@kernel
def label_pieces(twins: Ints, radii: Floats, alpha: float) -> Ints:
    """Number from 1 the sets of the shape's triangles that are joined side to side; 0 outside."""
    piece, todo = np.zeros(len(radii), np.int64), np.empty(len(radii), np.int64)
    count = 0
    for seed in range(len(radii)):
        if piece[seed] or radii[seed] > alpha:
            continue
        count += 1
        piece[seed], todo[0], waiting = count, seed, 1
        while waiting:
            waiting -= 1
            base = 3 * todo[waiting]
            for side in range(base, base + 3):
                beyond = twins[side] // 3
                if not piece[beyond] and radii[beyond] <= alpha:
                    piece[beyond], todo[waiting] = count, beyond
                    waiting += 1
    return piece


@kernel
def trace_rings(twins: Ints, piece: Ints) -> tuple[Ints, Ints]:
    """The boundary's sides ring after ring, and where each ring starts, with the end last.

    Where a piece touches itself at a corner, a ring stays with the gap that it borders. So no ring
    touches itself, as a valid polygon requires.
    """
    sides, starts = np.empty(len(twins), np.int64), np.zeros(len(piece) + 1, np.int64)
    seen = np.zeros(len(twins), np.bool_)
    size, rings = 0, 0
    for first in range(len(twins)):
        own = piece[first // 3]
        if not own or seen[first] or piece[twins[first] // 3]:
            continue
        side = first
        while not seen[side]:
            seen[side], sides[size] = True, side
            size += 1
            side = wide(twins[side])
            while piece[side // 3] != own:
                side = wide(twins[following(following(side))])
        rings += 1
        starts[rings] = size
    return sides[:size], starts[: rings + 1]


@kernel
def _first_alpha(
    xy: Floats, corners: Ints, twins: Ints, radii: Floats, alpha: float, reach: float
) -> float:
    """Only a new triangle can mend a shape, so α jumps from one circumradius to the next."""
    needed = np.zeros(len(xy))  # for each point to be touched; stays 0 for a duplicate
    for side in range(len(corners)):
        point, radius = corners[side], radii[side // 3]
        if needed[point] == 0 or radius < needed[point]:
            needed[point] = radius
    points = 0
    for point in range(len(xy) - 3):
        alpha = max(alpha, np.ceil(needed[point]))
        points += needed[point] > 0
    while alpha <= reach and not _is_disc(xy, corners, twins, radii, alpha, points):
        larger = math.inf
        for radius in radii:
            if alpha < radius < larger:
                larger = radius
        alpha = np.ceil(larger)
    return alpha


@kernel
def _is_disc(
    xy: Floats, corners: Ints, twins: Ints, radii: Floats, alpha: float, points: int
) -> bool:
    """One piece, no bare edge, and no hole by Euler's formula: triangles + rim = 2 points − 2."""
    piece = label_pieces(twins, radii, alpha)
    inner, rim = 0, 0
    for side in range(len(twins)):
        own, twin = piece[side // 3], wide(twins[side])
        if own > 1:
            return False
        if own:
            inner += 1
            rim += piece[twin // 3] == 0
        elif twin > side and not piece[twin // 3] and _is_bare(xy, corners, side, twin, alpha):
            return False
    return inner // 3 + rim == 2 * points - 2


@kernel
def _is_bare(xy: Floats, corners: Ints, side: int, twin: int, alpha: float) -> bool:
    """Whether an edge is at most 2α long, with an empty circle on it as diameter."""
    a, b = corners[side], corners[twin]
    empty = math.hypot(xy[a, 0] - xy[b, 0], xy[a, 1] - xy[b, 1]) <= 2 * alpha
    for half in (side, twin):
        c = corners[following(following(half))]
        along_x = (xy[a, 0] - xy[c, 0]) * (xy[b, 0] - xy[c, 0])
        empty &= along_x + (xy[a, 1] - xy[c, 1]) * (xy[b, 1] - xy[c, 1]) > 0
    return empty
