"""A marker-controlled watershed around each candidate centre.

Each centre is flooded in a window of its own, against the window's rim and the other centres.
So an object depends on nothing beyond its window, and comes out the same in any tile.
"""

import numpy as np
from numpy.typing import NDArray

from tilscape.base.jit import kernel
from tilscape.imaging.brightfield.stains import Plane

_LEVELS = 64
_OPEN, _INSIDE, _OUTSIDE = 0, 1, 2


def basins(
    slope_x: Plane, slope_y: Plane, centres: NDArray, core: float, reach: float
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Every basin's pixels as flat indices, basin after basin, and the size of each basin.

    The relief is the rate at which stain falls away from the centre, so that the ridge is this
    object's own edge and not the near edge of its neighbour. Pixels within `core` of the centre
    are inside from the start, and those `reach` or more away are outside.
    """
    half = int(reach) + 1
    dy, dx = (offset.ravel() for offset in np.mgrid[-half : half + 1, -half : half + 1])
    distance = np.hypot(dx, dy)
    start = np.select([distance <= core, distance >= reach], [_INSIDE, _OUTSIDE], _OPEN)
    outward = np.column_stack([dx, dy]) / np.maximum(distance, 1)[:, None]
    is_centre = np.zeros(slope_x.shape, np.bool_)
    is_centre[tuple(centres.T)] = True
    pixels = np.empty(len(centres) * int((start != _OUTSIDE).sum()), np.int32)
    sizes = np.zeros(len(centres), np.int64)
    # The flood starts from the marked pixels that border open ones.
    shore = (np.abs(distance - core + 0.5) <= 0.5) | (np.abs(distance - reach - 0.5) <= 0.5)
    _flood_all(slope_x, slope_y, is_centre, centres, half, start, shore, outward, pixels, sizes)
    return pixels[: sizes.sum()].copy(), sizes


@kernel
def _flood_all(
    slope_x: Plane,
    slope_y: Plane,
    is_centre: NDArray,
    centres: NDArray,
    half: int,
    start: NDArray,
    shore: NDArray,
    outward: NDArray,
    pixels: NDArray,
    sizes: NDArray,
) -> None:
    rows, columns = slope_x.shape
    side, filled = 2 * half + 1, 0
    state, seeds = np.empty(side * side, np.int64), np.empty(side * side, np.int64)
    relief, queue = np.empty(side * side), np.empty(side * side + 2 * _LEVELS, np.int64)
    for basin in range(len(centres)):
        top, left = centres[basin, 0] - half, centres[basin, 1] - half
        n_seeds, i = 0, 0
        for y in range(top, top + side):
            for x in range(left, left + side):
                state[i], is_seed = start[i], shore[i]
                if not (0 <= y < rows and 0 <= x < columns):
                    state[i], is_seed = _OUTSIDE, False  # the image's edge is a wall
                elif start[i] == _OPEN and is_centre[y, x]:
                    state[i], is_seed = _OUTSIDE, True
                elif start[i] == _OPEN:
                    relief[i] = -slope_x[y, x] * outward[i, 0] - slope_y[y, x] * outward[i, 1]
                if is_seed:
                    seeds[n_seeds] = i
                    n_seeds += 1
                i += 1
        _flood(state, relief, seeds, n_seeds, side, queue)
        i = 0
        for y in range(top, top + side):
            for x in range(left, left + side):
                if state[i] == _INSIDE:
                    pixels[filled] = y * columns + x
                    filled += 1
                    sizes[basin] += 1
                i += 1


@kernel
def _flood(
    state: NDArray, relief: NDArray, seeds: NDArray, n_seeds: int, side: int, queue: NDArray
) -> None:
    """Meyer's flooding: open pixels take the state of the neighbour that reaches them first.

    `queue` holds a first-in, first-out list for each level of relief: the pixel after each
    pixel, then each level's first, then each level's last.
    """
    n = len(state)
    first, last = n, n + _LEVELS
    for level in range(_LEVELS):
        queue[first + level], queue[last + level] = -1, first + level
    for s in range(n_seeds):
        queue[queue[last]], queue[seeds[s]] = seeds[s], -1
        queue[last] = seeds[s]
    for level in range(_LEVELS):
        i = queue[first + level]
        while i >= 0:
            for j in (i - side, i - 1, i + 1, i + side):
                if 0 <= j < n and state[j] == _OPEN:
                    state[j] = state[i]
                    fall = max(relief[j], 0.0)
                    to = max(level, int(_LEVELS * fall / (fall + 0.15)))
                    queue[queue[last + to]], queue[j] = j, -1
                    queue[last + to] = j
            i = queue[i]
