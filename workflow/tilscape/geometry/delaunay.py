"""Delaunay triangulation, compiled: Qhull alone would cost more than all else done to a core.

Side `e` belongs to triangle `e // 3` and runs from `corners[e]` to `corners[following(e)]`, with
its triangle on the left (y up). `twins[e]` is the same side seen from the next triangle.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel

# Points are compared on a lattice this many steps wide, where the side of a line is exact.
_LATTICE = 2.0**30
# Indices are stored in 32 bits. Widening them before a call keeps each kernel to one compilation.
wide = cast(Callable[[int], int], np.int64)


class Mesh(NamedTuple):
    xy: Floats  # the points, then the three far corners of a frame around them
    corners: Ints  # three a triangle; of points that coincide, one is used
    twins: Ints  # -1 on the frame
    radii: Floats  # of each triangle's circumcircle; infinite where it touches the frame


def triangulate(xy: Floats, reach: float) -> Mesh:
    """A mesh of one or more points, with every Delaunay triangle of circumradius up to `reach`."""
    framed, lattice, keys = _frame(np.ascontiguousarray(xy, dtype=float), float(reach))
    corners, twins = _insert_all(lattice, np.argsort(keys))
    return Mesh(framed, corners, twins, _circumradii(framed, corners))


@kernel
def following(side: int) -> int:
    """The next side of the same triangle."""
    return side - 2 if side % 3 == 2 else side + 1


@kernel
def _frame(xy: Floats, reach: float) -> tuple[Floats, Ints, Ints]:
    """The points with their frame, the same on the lattice, and keys to insert them by."""
    n = len(xy)
    x0, y0, x1, y1 = xy[0, 0], xy[0, 1], xy[0, 0], xy[0, 1]
    framed = np.empty((n + 3, 2))
    for i in range(n):
        x, y = xy[i, 0], xy[i, 1]
        framed[i, 0], framed[i, 1] = x, y
        x0, y0, x1, y1 = min(x0, x), min(y0, y), max(x1, x), max(y1, y)
    span = max(x1 - x0, y1 - y0) + 1e-6
    margin = 2 * reach + span
    left, low, width = x0 - margin, y0 - margin, 3 * (span + margin)
    for k in range(3):
        framed[n + k, 0], framed[n + k, 1] = left + width * (k == 1), low + width * (k == 2)
    lattice = np.empty((n + 3, 2), np.int64)
    for i in range(n + 3):
        lattice[i, 0] = int((framed[i, 0] - left) * (_LATTICE / width))
        lattice[i, 1] = int((framed[i, 1] - low) * (_LATTICE / width))
    keys = np.empty(n, np.int64)
    for i in range(n):
        column, row = int((xy[i, 0] - x0) * (32767 / span)), int((xy[i, 1] - y0) * (32767 / span))
        keys[i] = _insertion_key(i, column, row)
    return framed, lattice, keys


@kernel
def _insertion_key(index: int, column: int, row: int) -> int:
    """Rounds that grow eightfold keep cavities small; Z order within each keeps searches short."""
    key, scrambled = 7, ((index * 2654435761) & 0xFFFFFFFF) >> 11
    while key > 0 and scrambled >> (3 * key - 3) == 0:
        key -= 1
    for bit in range(14, -1, -1):
        key = key * 4 + ((row >> bit) & 1) * 2 + ((column >> bit) & 1)
    return (key << 29) + index


@kernel
def _turn(at: Ints, a: int, b: int, c: int) -> int:
    """Positive if c is left of the line from a to b, and 0 if on it."""
    x, y = at[a, 0], at[a, 1]
    return (at[b, 0] - x) * (at[c, 1] - y) - (at[b, 1] - y) * (at[c, 0] - x)


@kernel
def _in_circle(at: Ints, a: int, b: int, c: int, d: int) -> bool:
    """Whether d is inside the circle through a, b and c, beyond any doubt from rounding."""
    ax, ay = at[a, 0] - at[d, 0], at[a, 1] - at[d, 1]
    bx, by = at[b, 0] - at[d, 0], at[b, 1] - at[d, 1]
    cx, cy = at[c, 0] - at[d, 0], at[c, 1] - at[d, 1]
    first = float(ax * ax + ay * ay) * float(bx * cy - by * cx)
    second = float(bx * bx + by * by) * float(cx * ay - cy * ax)
    third = float(cx * cx + cy * cy) * float(ax * by - ay * bx)
    return first + second + third > 1e-14 * (abs(first) + abs(second) + abs(third))


@kernel
def _insert_all(at: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Bowyer and Watson: each point replaces the triangles whose circles hold it by a fan."""
    n = len(order)
    corners, twins = np.empty(6 * n + 3, np.int32), np.empty(6 * n + 3, np.int32)
    for k in range(3):
        corners[k], twins[k] = n + k, -1
    pending, free = np.empty(2 * n + 6, np.int64), np.empty(n + 6, np.int64)
    rim = np.empty((n + 6, 2), np.int64)
    used, base = 3, wide(0)
    for point in order:
        base = _locate(at, corners, twins, base, point)
        if _is_corner(at, corners, base, point):
            continue
        size = _dig(at, corners, twins, base, point, pending, free, rim)
        free[size - 2], free[size - 1] = used, used + 3
        used += 6
        for k in range(size):
            base, after = free[k], k + 1 if k + 1 < size else 0
            corners[base], corners[base + 1], corners[base + 2] = rim[k, 0], rim[after, 0], point
            twins[base], twins[base + 1] = rim[k, 1], free[after] + 2
            twins[free[after] + 2] = base + 1
            if rim[k, 1] >= 0:
                twins[rim[k, 1]] = base
    return corners[:used], twins[:used]


@kernel
def _locate(at: Ints, corners: Ints, twins: Ints, side: int, point: int) -> int:
    """Walk to the triangle that holds the point, and return its first side."""
    passed = 0
    while passed < 3:
        if _turn(at, wide(corners[side]), wide(corners[following(side)]), point) < 0:
            side, passed = twins[side], 0
        side, passed = following(side), passed + 1
    return side - side % 3


@kernel
def _is_corner(at: Ints, corners: Ints, base: int, point: int) -> bool:
    for side in range(base, base + 3):
        if at[corners[side], 0] == at[point, 0] and at[corners[side], 1] == at[point, 1]:
            return True
    return False


@kernel
def _dig(
    at: Ints, corners: Ints, twins: Ints, base: int, point: int, todo: Ints, free: Ints, rim: Ints
) -> int:
    """List the cavity's triangles in `free`, and its sides in order in `rim` as (start, twin)."""
    todo[0], todo[1], todo[2], free[0] = base + 2, base + 1, base, base
    waiting, freed, size = 3, 1, 0
    while waiting:
        waiting -= 1
        side = todo[waiting]
        a, b = wide(corners[side]), wide(corners[following(side)])
        twin = wide(twins[side])
        last = following(following(twin))
        if twin >= 0 and (
            _in_circle(at, a, b, point, wide(corners[last])) or _turn(at, a, b, point) <= 0
        ):
            todo[waiting], todo[waiting + 1], free[freed] = last, following(twin), twin - twin % 3
            waiting, freed = waiting + 2, freed + 1
        else:
            rim[size, 0], rim[size, 1] = a, twin
            size += 1
    return size


@kernel
def _circumradii(xy: Floats, corners: Ints) -> Floats:
    radii = np.empty(len(corners) // 3)
    for t in range(len(radii)):
        a, b, c = corners[3 * t], corners[3 * t + 1], corners[3 * t + 2]
        ux, uy = xy[b, 0] - xy[a, 0], xy[b, 1] - xy[a, 1]
        vx, vy = xy[c, 0] - xy[a, 0], xy[c, 1] - xy[a, 1]
        twice_area = ux * vy - uy * vx
        squares = (ux * ux + uy * uy) * (vx * vx + vy * vy) * ((ux - vx) ** 2 + (uy - vy) ** 2)
        real = twice_area > 0 and max(a, b, c) < len(xy) - 3
        # Whole pixels give radii equal to a limit, which must not fall either way by rounding.
        radii[t] = math.sqrt(squares) / (2 * twice_area) * (1 - 1e-10) if real else math.inf
    return radii
