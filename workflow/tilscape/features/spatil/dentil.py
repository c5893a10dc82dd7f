"""DenTIL: the paper's density-based comparator, which uses no clusters."""

import math

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel
from tilscape.base.units import UM2_PER_MM2
from tilscape.config.spatil import SpatilSettings
from tilscape.features.seam import Feature, Missing
from tilscape.features.spatil.mixing import shared_area
from tilscape.features.spatil.summaries import ROUNDING, Summary, Values, too_few
from tilscape.features.spatil.ties import TOLERANCE
from tilscape.geometry.hull import convex_hull, polygon_area
from tilscape.geometry.pairs import close_to, make_grid

FAMILY = "dentil"
LEAST_DISTANCE_UM = 0.5  # a pixel of the paper's images; cells at one place count as this far

_SIX = ("max", "min", "mean", "sd", "median", "mode")
_DENSITY, _COVER, _SHARE, _RATIO, _GROUPED, _IN_HULL, _HULL_SHARE, _HULL_OVERLAP = _SINGLE = [
    Feature(f"dentil_{name}", unit, meaning, FAMILY)
    for name, unit, meaning in (
        ("density_per_mm2", "cells/mm²", "Immune cells over tissue area"),
        ("nuclear_area_share", "fraction", "Summed area of immune nuclei over tissue area"),
        ("immune_share", "fraction", "Immune cells over all cells"),
        ("immune_to_other_ratio", "ratio", "Immune cells over non-immune cells"),
        ("grouped_cells", "cells", "Immune cells whose grouping is in the upper half of its range"),
        ("hull_density_per_mm2", "cells/mm²", "Immune cells over the hull area of all cells"),
        ("hull_area_share", "fraction", "Hull area of immune cells over that of all cells"),
        ("hull_overlap_um2", "µm²", "Area common to the hulls of immune and non-immune cells"),
    )
]
_GROUPING = Summary(
    "dentil_grouping_{}_per_um",
    _SIX,
    "1/µm",
    "immune cell",
    "its grouping: the sum of inverse distances to nearby immune cells",
)
_GRID = Summary(
    "dentil_grid_count_{}", _SIX, "cells", "occupied grid square", "its number of immune cells"
)
ENTRIES: tuple[Feature | Summary, ...] = (*_SINGLE, _GROUPING, _GRID)


def abundance(n_immune: int, n_other: int, nuclear_um2: Floats | None, tissue_um2: float) -> Values:
    """`nuclear_um2` has the immune cells' areas. Any that are blank take the mean of the rest."""
    cover: float | Missing = Missing("no nuclear areas")
    if nuclear_um2 is not None and not n_immune:
        cover = 0.0
    elif nuclear_um2 is not None and not np.isnan(nuclear_um2).all():
        cover = n_immune * np.nanmean(nuclear_um2, dtype=float) / tissue_um2
    alone = too_few(1, "non-immune cell")
    return {
        _DENSITY.name: UM2_PER_MM2 * n_immune / tissue_um2,
        _COVER.name: cover,
        _SHARE.name: n_immune / (n_immune + n_other) if n_other else alone,
        _RATIO.name: n_immune / n_other if n_other else alone,
    }


def grouping(immune_um: Floats, settings: SpatilSettings) -> Values:
    if len(immune_um) < 2:
        missing = too_few(2, "immune cell")
        return _GROUPING.of(missing) | {_GROUPED.name: missing}
    sums = _inverse_distances(immune_um, settings.grouping_radius_um + TOLERANCE)
    middle = (sums.min() + sums.max()) / 2
    return _GROUPING.of(sums) | {_GROUPED.name: float((sums > middle * (1 + ROUNDING)).sum())}


@kernel
def _inverse_distances(xy: Floats, radius: float) -> Floats:
    n, grid = len(xy), make_grid(xy, radius / 2)
    sums, found, squared = np.empty(n), np.empty(n, np.int64), np.empty(n)
    for i in range(n):
        total = 0.0
        for k in range(close_to(grid, grid.x[i], grid.y[i], radius, found, squared)):
            total += (found[k] != i) / max(math.sqrt(squared[k]), LEAST_DISTANCE_UM)
        sums[i] = total
    return sums


def spread(immune_um: Floats, other_um: Floats, settings: SpatilSettings) -> Values:
    """How much of the ROI the immune cells reach: by their hull, and by a grid over all cells."""
    immune, other = convex_hull(immune_um), convex_hull(other_um)
    whole = convex_hull(np.concatenate([immune, other]))
    counts = _grid_counts(immune_um, whole, settings.grid_squares) if len(immune) else np.empty(0)
    values, whole_um2 = _GRID.of(counts), polygon_area(whole)
    names = _IN_HULL.name, _HULL_SHARE.name, _HULL_OVERLAP.name
    if whole_um2 <= TOLERANCE:
        return values | dict.fromkeys(names, Missing("the cells lie on one line"))
    values[_IN_HULL.name] = UM2_PER_MM2 * len(immune_um) / whole_um2
    if len(immune_um) < 3:
        return values | dict.fromkeys(names[1:], too_few(3, "immune cell"))
    values[_HULL_SHARE.name] = polygon_area(immune) / whole_um2
    enough = len(other_um) >= 3
    values[_HULL_OVERLAP.name] = (
        _hull_overlap(immune, other) if enough else too_few(3, "non-immune cell")
    )
    return values


def _hull_overlap(first: Floats, second: Floats) -> float:
    return shared_area(first, second) if min(len(first), len(second)) > 2 else 0.0


def _grid_counts(xy_um: Floats, hull_um: Floats, squares: int) -> Floats:
    low = hull_um.min(axis=0)
    side_um = np.maximum((hull_um.max(axis=0) - low) / squares, 1000 * TOLERANCE)
    x, y = np.minimum((xy_um - low + TOLERANCE) / side_um, squares - 1).astype(np.int64).T
    counts = np.bincount(x * squares + y)
    return counts[counts > 0].astype(float)
