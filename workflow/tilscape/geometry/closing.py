"""The morphological closing of points by a disc, as a polygon, built without a grid.

The closing is what remains when every empty disc of the radius is cut away. It is the alpha shape
of that radius with each side bowed in to an arc, plus the points that no triangle holds.
"""

import math

import numpy as np
import shapely
from shapely import MultiPolygon

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.geometry.alpha import label_pieces, trace_rings
from tilscape.geometry.delaunay import Mesh, following, triangulate

_LEAST_ARC = 0.45  # radians; a flatter arc, 1 µm deep at a radius of 40, stays a straight side
_DEEPEST_DENT = 0.9  # the share of a triangle that dents may take


def closing(
    xy: Floats, radius: float, *, island: float = 0.0, dents: bool = True
) -> tuple[MultiPolygon, int]:
    """The closing, and how many points lie loose outside its triangles.

    An arc becomes one dent of the same area; without `dents` this is the alpha shape. A loose point
    gets a square of half-diagonal `island`, less where crowded, so that the result covers it. With
    no triangle the result is empty. It moves with the points under any shift or rotation.
    """
    if len(xy) < 3:
        return MultiPolygon(), len(xy)
    mesh = triangulate(xy, radius)
    piece = label_pieces(mesh.twins, mesh.radii, float(radius))
    if not piece.any():
        return MultiPolygon(), len(xy)
    vertices, ring_ends, polygon_ends = _polygons(mesh, piece, radius, dents)
    squares = _islands(mesh.xy, mesh.corners, piece, float(island))
    count = np.arange(1, len(squares) + 1 if island else 1)
    offsets = (
        np.concatenate(([0], ring_ends, len(vertices) + 5 * count)),
        np.concatenate(([0], polygon_ends, len(ring_ends) + count)),
        np.array([0, len(polygon_ends) + len(count)]),
    )
    vertices = np.concatenate((vertices, squares[: len(count)].reshape(-1, 2)))
    shape = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, vertices, offsets)[0]
    return shape, len(squares)


def _polygons(mesh: Mesh, piece: Ints, radius: float, dents: bool) -> tuple[Floats, Ints, Ints]:
    """Closed rings' vertices, where each ring ends, and at which ring each polygon ends."""
    sides, starts = trace_rings(mesh.twins, piece)
    owner = piece[sides[starts[:-1]] // 3]
    # Of a piece's rings the shell encloses the most, and holes run the other way.
    xy = mesh.xy[mesh.corners[sides]]
    step = mesh.xy[mesh.corners[mesh.twins[sides]]] - xy
    swept = np.add.reduceat((xy[:, 0] + step[:, 0] / 2 - xy[0, 0]) * step[:, 1], starts[:-1])
    order = np.lexsort((-swept, owner))
    cut = np.zeros(len(mesh.corners))
    if dents:
        cut[sides] = _arc_areas(np.hypot(*step.T), radius)
    vertices, ends = _vertices(mesh.xy, mesh.corners, sides, starts, order, cut)
    return vertices, ends, np.bincount(owner)[1:].cumsum()


def _arc_areas(chords: Floats, radius: float) -> Floats:
    """The area between each chord and its arc, or 0 if that is not worth a vertex."""
    angle = 2 * np.arcsin(np.minimum(1, chords / (2 * radius)))
    return np.where(angle > _LEAST_ARC, radius**2 * (angle - np.sin(angle)) / 2, 0)


@kernel
def _vertices(
    xy: Floats, corners: Ints, sides: Ints, starts: Ints, order: Ints, cut: Floats
) -> tuple[Floats, Ints]:
    out, ends = np.empty((2 * len(sides) + len(order), 2)), np.empty(len(order), np.int64)
    size = 0
    for position, ring in enumerate(order):
        first = size
        for side in sides[starts[ring] : starts[ring + 1]]:
            out[size, 0], out[size, 1] = xy[corners[side], 0], xy[corners[side], 1]
            size += 1
            if cut[side]:
                out[size, 0], out[size, 1] = _dent(xy, corners, cut, side)
                size += 1
        out[size, 0], out[size, 1] = out[first, 0], out[first, 1]
        size += 1
        ends[position] = size
    return out[:size], ends


@kernel
def _dent(xy: Floats, corners: Ints, cut: Floats, side: int) -> tuple[float, float]:
    """The point that cuts a side's area out of its triangle.

    It lies on the way from the side's middle to the apex that divides the triangle among its sides
    in proportion to their cuts, so two dents never cross.
    """
    second, third = following(side), following(following(side))
    x, y = xy[corners[side], 0], xy[corners[side], 1]
    ux, uy = xy[corners[second], 0] - x, xy[corners[second], 1] - y
    vx, vy = xy[corners[third], 0] - x, xy[corners[third], 1] - y
    total = cut[side] + cut[second] + cut[third]
    apex_x = (cut[third] * ux + cut[side] * vx) / total
    apex_y = (cut[third] * uy + cut[side] * vy) / total
    share = min(_DEEPEST_DENT, 2 * total / (ux * vy - uy * vx))
    return x + ux / 2 + share * (apex_x - ux / 2), y + uy / 2 + share * (apex_y - uy / 2)


@kernel
def _islands(xy: Floats, corners: Ints, piece: Ints, largest: float) -> Floats:
    """A closed square on each loose point, too small to meet anything else."""
    room = np.zeros(len(xy))  # 0 for a duplicate, and -1 for a point that a triangle holds
    for side in range(len(corners)):
        if piece[side // 3]:
            room[corners[side]] = -1
    loose = 0
    for side in range(len(corners)):
        point = corners[side]
        if point < len(xy) - 3 and room[point] >= 0:
            a, b = corners[following(side)], corners[following(following(side))]
            x, y = xy[point, 0] - xy[a, 0], xy[point, 1] - xy[a, 1]
            ux, uy = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
            along = min(1.0, max(0.0, (x * ux + y * uy) / (ux * ux + uy * uy)))
            gap = max(1e-9, math.hypot(x - along * ux, y - along * uy))
            loose += room[point] == 0
            room[point] = gap if room[point] == 0 else min(gap, room[point])
    squares = np.empty((loose, 5, 2))
    for point in range(len(xy)):
        if room[point] > 0:
            loose -= 1
            dx, dy = min(largest, 0.4 * room[point]), 0.0
            for k in range(5):
                squares[loose, k, 0], squares[loose, k, 1] = xy[point, 0] + dx, xy[point, 1] + dy
                dx, dy = -dy, dx
    return squares
