"""Where the windows are: squares clipped to the tissue, and the cells in each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats, Ints
from tilscape.config.windows import WindowSettings
from tilscape.geometry.edges import edges_of
from tilscape.slide.regions import polygons_of

CLIPPED_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Window:
    x0_um: float
    y0_um: float
    shape: BaseGeometry  # its tissue
    area_um2: float
    edges: Floats
    whole_roi: bool


def find_windows(tissue: BaseGeometry, settings: WindowSettings) -> list[Window]:
    """The squares with enough tissue, by x and then y; failing any, the whole tissue as one."""
    if not tissue.area:
        return []
    squares = _clip(tissue, _corners(tissue, settings), settings)
    found = sorted(squares, key=lambda square: square[:2])
    kept = found or [(tissue.bounds[0], tissue.bounds[1], tissue, tissue.area)]
    edges = edges_of([square[2] for square in kept], settings.radius_um)
    return [Window(*square, own, not found) for square, own in zip(kept, edges, strict=True)]


def _least_area_um2(settings: WindowSettings) -> float:
    return settings.min_tissue_share * settings.size_um**2 * (1 - 1e-9)


def _corners(tissue: BaseGeometry, settings: WindowSettings) -> Floats:
    """Lower corners of the squares that hold enough of the tissue's bounding box."""
    size, step, bounds = settings.size_um, settings.step_um, tissue.bounds
    starts, spans = [], []
    for low, high in (bounds[::2], bounds[1::2]):
        starts.append(np.arange((low - size) // step + 1, high // step + 1) * step)
        spans.append(np.minimum(starts[-1] + size, high) - np.maximum(starts[-1], low))
    column, row = np.nonzero(np.outer(*spans) >= _least_area_um2(settings))
    return np.column_stack([starts[0][column], starts[1][row]])


def _clip(
    tissue: BaseGeometry, corners: Floats, settings: WindowSettings
) -> Iterator[tuple[float, float, BaseGeometry, float]]:
    """Halve the tissue before clipping, so that no square meets a whole slide's outline."""
    least_um2, size = _least_area_um2(settings), settings.size_um
    if tissue.area < least_um2:
        return
    if len(corners) <= CLIPPED_AT_ONCE:
        shapes = shapely.intersection(tissue, shapely.box(*corners.T, *corners.T + size))
        squares = zip(*corners.T.tolist(), shapes, shapely.area(shapes).tolist(), strict=True)
        yield from (square for square in squares if square[3] >= least_um2)
        return
    along = corners[:, np.ptp(corners, axis=0).argmax()]
    lower = along < (along.min() + along.max()) / 2
    for half in (corners[lower], corners[~lower]):
        piece = tissue & shapely.box(*half.min(axis=0), *half.max(axis=0) + size)
        yield from _clip(polygons_of(piece), half, settings)


def cells_in(windows: list[Window], xy_um: Floats, size_um: float) -> Iterator[Ints]:
    """Each window's rows of `xy_um`, which is sorted by x, in that order. Squares are half open."""
    x, y = np.ascontiguousarray(xy_um.T)
    strip_um = None
    for window in windows:
        if window.whole_roi:
            yield np.arange(len(x))
            continue
        if window.x0_um != strip_um:
            strip_um = window.x0_um
            first, last = np.searchsorted(x, [strip_um, strip_um + size_um])
        strip = y[first:last]
        yield first + np.flatnonzero((strip >= window.y0_um) & (strip < window.y0_um + size_um))
