"""Border and isotropic edge corrections against polygons with holes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.geometry.pairs import Grid, close_to, make_grid

LARGEST_WEIGHT = 100.0
TOUCHING = 1e-7  # a point this close to an edge is on it


def edges_of(shapes: Sequence[BaseGeometry], radius: float) -> list[Floats]:
    """Each shape's edges as rows (x0, y0, x1, y1), with the inside on their left.

    Edges longer than four times the search radius are cut, so that their midpoints find them.
    """
    parts, shape = shapely.get_parts(shapes, return_index=True)
    rings, part = shapely.get_rings(shapely.orient_polygons(parts), return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    first = np.flatnonzero(ring[1:] == ring[:-1])
    start, span = xy[first], xy[first + 1] - xy[first]
    pieces = np.ceil(np.hypot(*span.T) / (4 * radius)).astype(int)
    edge = np.repeat(np.arange(len(first)), pieces)
    position = np.arange(len(edge)) - (np.cumsum(pieces) - pieces)[edge]
    stride = span[edge] / pieces[edge, None]
    begin = start[edge] + position[:, None] * stride
    owner = shape[part[ring[first[edge]]]]
    cuts = np.searchsorted(owner, np.arange(1, len(shapes)))
    return np.split(np.hstack([begin, begin + stride]), cuts)[: len(shapes)]


class Outline(NamedTuple):
    """Edges indexed for a search within `radius`, with room for what a search finds."""

    grid: Grid  # of the edges' midpoints
    frames: Floats  # in the grid's order: start x and y, unit direction x and y, and length
    radius: float
    reach: float  # an edge within the radius has its midpoint this close
    found: Ints
    squared: Floats
    near: (
        Floats  # an edge seen from a point: signed height over it, and where its ends lie along it
    )


@kernel
def make_outline(edges: Floats, radius: float) -> Outline:
    """Index the edges of one shape, from `edges_of`."""
    n = len(edges)
    middles, frames, reach = np.empty((n, 2)), np.empty((n, 5)), radius
    for k in range(n):
        middles[k, 0] = (edges[k, 0] + edges[k, 2]) / 2
        middles[k, 1] = (edges[k, 1] + edges[k, 3]) / 2
    grid = make_grid(middles, radius / 2)
    for k in range(n):
        edge = edges[grid.order[k]]
        dx, dy = edge[2] - edge[0], edge[3] - edge[1]
        length = max(math.sqrt(dx * dx + dy * dy), 1e-300)
        frames[k, 0], frames[k, 1] = edge[0], edge[1]
        frames[k, 2], frames[k, 3], frames[k, 4] = dx / length, dy / length, length
        reach = max(reach, radius + length / 2)
    found = np.empty(n, np.int64)
    return Outline(grid, frames, radius, reach, found, np.empty(n), np.empty((n, 3)))


@kernel
def look_around(outline: Outline, x: float, y: float) -> tuple[int, float, float]:
    """Put the edges within the radius of a point inside the shape into `outline.near`.

    Returns their number, the distance to the boundary (infinite beyond the radius), and the angle
    that the shape fills at the point: 2π unless the point is on the boundary.
    """
    frames, near, found = outline.frames, outline.near, outline.found
    count, least, angle = 0, np.inf, 0.0
    for i in range(close_to(outline.grid, x, y, outline.reach, found, outline.squared)):
        k = found[i]
        dx, dy, ux, uy = frames[k, 0] - x, frames[k, 1] - y, frames[k, 2], frames[k, 3]
        height, begin = dx * uy - dy * ux, dx * ux + dy * uy
        end = begin + frames[k, 4]
        squared = height**2 + max(begin, -end, 0.0) ** 2
        if squared > outline.radius**2 or (ux == 0 and uy == 0):
            continue
        least = min(least, squared)
        if squared < TOUCHING**2:
            # The inside runs anticlockwise from the edge that leaves to the one that arrives.
            angle += (begin < -TOUCHING) * math.atan2(-uy, -ux)
            angle -= (end > TOUCHING) * math.atan2(uy, ux)
        elif height != 0:
            near[count, 0], near[count, 1], near[count, 2] = height, begin, end
            count += 1
    return count, math.sqrt(least), angle % (2 * math.pi) if angle else 2 * math.pi


@kernel
def _arccos(c: float) -> float:
    """For 0 ≤ c ≤ 1, to 2e-8 (Abramowitz and Stegun 4.4.46). Unlike libm's, it vectorises."""
    high = 0.0308918810 + c * (-0.0170881256 + c * (0.0066700901 - c * 0.0012624911))
    low = 1.5707963050 + c * (-0.2145988016 + c * (0.0889789874 - c * 0.0501743046))
    return math.sqrt(max(1 - c, 0.0)) * (low + (c * c) ** 2 * high)


@kernel
def isotropic_weights(
    near: Floats, edges: int, angle: float, inverse: Floats, count: int, weights: Floats
) -> None:
    """Ripley's weights, 1 / (share of a circle that is inside the shape), from 1 to 100.

    `near`, `edges` and `angle` come from `look_around` at the circles' centre, and the first
    `count` of `inverse` are one over their radii. An edge takes from a circle the angle that its
    part inside the circle subtends, and gives it back if it faces away, as a hole's far side does.
    """
    for j in range(count):
        weights[j] = angle
    for k in range(edges):
        height, sign = abs(near[k, 0]), math.copysign(1.0, near[k, 0])
        begin = math.copysign(_arccos(height / math.sqrt(height**2 + near[k, 1] ** 2)), near[k, 1])
        end = math.copysign(_arccos(height / math.sqrt(height**2 + near[k, 2] ** 2)), near[k, 2])
        for j in range(count):
            half = _arccos(min(height * inverse[j], 1.0))
            weights[j] -= sign * max(min(end, half) - max(begin, -half), 0.0)
    for j in range(count):
        weights[j] = 2 * math.pi / min(max(weights[j], 2 * math.pi / LARGEST_WEIGHT), 2 * math.pi)
