"""Clusters: connected groups of immune cells, and of all other cells, with their hulls."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.jit import kernel
from tilscape.config.spatil import SpatilSettings
from tilscape.features.spatil.ties import TOLERANCE, intrinsic_order, snap
from tilscape.geometry.hull import convex_hull, polygon_area
from tilscape.geometry.pairs import close_to, make_grid
from tilscape.geometry.union_find import join, root_of

IMMUNE, OTHER = "immune cluster", "non-immune cluster"


@dataclass(frozen=True, eq=False)
class Clusters:
    """Clusters by falling size, then falling area."""

    is_immune: Bools
    n: Ints
    area_um2: Floats
    centre_um: Floats  # the mean of the members
    hull_centre_um: Floats  # the mean of the hull's corners
    spans: Ints  # each hull's first and past-the-last row of `corners_um`
    corners_um: Floats  # counter-clockwise

    def __len__(self) -> int:
        return len(self.n)

    def take(self, rows: Ints | Bools) -> "Clusters":
        return Clusters(
            self.is_immune[rows],
            self.n[rows],
            self.area_um2[rows],
            self.centre_um[rows],
            self.hull_centre_um[rows],
            self.spans[rows],
            self.corners_um,
        )

    @cached_property
    def immune(self) -> "Clusters":
        return self.take(self.is_immune)

    @cached_property
    def other(self) -> "Clusters":
        return self.take(~self.is_immune)

    @property
    def density_per_um2(self) -> Floats:
        return self.n / self.area_um2

    def hulls(self) -> list[Floats]:
        return [self.corners_um[first:end] for first, end in self.spans.tolist()]


def label_components(immune_um: Floats, other_um: Floats, settings: SpatilSettings) -> Ints:
    """For the immune cells and then the others, the row of one cell of the same component."""
    immune = _components(immune_um, settings.immune_distance_um - TOLERANCE)
    other = _components(other_um, settings.other_distance_um - TOLERANCE)
    return np.concatenate([immune, len(immune) + other])


@kernel
def _components(xy: Floats, radius: float) -> Ints:
    n, grid = len(xy), make_grid(xy, radius)
    parent, found, squared = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    for i in range(n):
        parent[i] = i
        for k in range(close_to(grid, grid.x[i], grid.y[i], radius, found, squared)):
            if found[k] < i:
                join(parent, i, found[k])
    for i in range(n):
        found[grid.order[i]] = grid.order[root_of(parent, i)]
    return found


def find_clusters(xy_um: Floats, component: Ints, n_immune: int, min_cells: int) -> Clusters:
    """The components that have enough cells and do not lie on one line."""
    sizes = np.bincount(component)
    heads = np.flatnonzero(sizes >= min_cells)
    members = np.flatnonzero(sizes[component] >= min_cells)
    members = members[np.argsort(component[members], kind="stable")]
    n, corners_um = sizes[heads], xy_um[members]
    area_um2, spans = np.empty(len(n)), np.empty((len(n), 2), np.int64)
    centres_um = np.zeros((2, len(n), 2))
    used = _outline(corners_um, n, area_um2, spans, centres_um)
    found = Clusters(
        heads < n_immune, n, area_um2, centres_um[0], centres_um[1], spans, corners_um[:used].copy()
    ).take(area_um2 > TOLERANCE)
    keys = -found.n, -snap(found.area_um2), found.is_immune.astype(int)
    return found.take(intrinsic_order(found.centre_um, *keys))


@kernel
def _outline(xy: Floats, sizes: Ints, area: Floats, spans: Ints, centres: Floats) -> int:
    """Measure each run of points. Their hulls' corners overwrite the front of `xy`."""
    start, used = 0, 0
    for c in range(len(sizes)):
        members = xy[start : start + sizes[c]]
        _write_mean(members, centres[0, c])
        hull = convex_hull(members)
        count = _write_true_corners(hull, xy[used:])
        area[c] = polygon_area(hull) if count > 2 else 0.0
        spans[c, 0], spans[c, 1] = used, used + count
        _write_mean(xy[used : used + count], centres[1, c])
        start, used = start + sizes[c], used + count
    return used


@kernel
def _write_mean(xy: Floats, mean: Floats) -> None:
    """Summed about the first point, which keeps precision far from the origin."""
    for axis in range(2 if len(xy) else 0):
        total = 0.0
        for i in range(len(xy)):
            total += xy[i, axis] - xy[0, axis]
        mean[axis] = xy[0, axis] + total / len(xy)


@kernel
def _write_true_corners(hull: Floats, kept: Floats) -> int:
    """Leave out cells on a side, which pass for corners once coordinates are rounded."""
    count, last = 0, len(hull) - 1
    for i in range(len(hull)):
        a = kept[count - 1] if count else hull[last]
        b = kept[0] if count and i == last else hull[(i + 1) % len(hull)]
        if side_of(a[0], a[1], hull[i, 0], hull[i, 1], b[0], b[1]) > TOLERANCE:
            kept[count, 0], kept[count, 1] = hull[i, 0], hull[i, 1]
            count += 1
    return count


@kernel
def side_of(ax: float, ay: float, bx: float, by: float, x: float, y: float) -> float:
    """Twice the area of the triangle, positive where (x, y) is left of the line from a to b."""
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax)
