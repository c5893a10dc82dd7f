"""An ROI as a map of tissue classes, from its label map or from its cells."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from tilscape.base.arrays import Bools, Ints
from tilscape.config.inform import InformSettings
from tilscape.config.label_map import MOST_GRID_PIXELS
from tilscape.features.inform.pixels import disc_counts
from tilscape.features.inform.raster import Grid, fill, nearest_cells
from tilscape.features.seam import NO_AREA, Missing
from tilscape.slide.roi import Cells, LabelMap, Roi

LABEL_MAP, CELLS = "label map", "cells"
# What is held at once for each pixel and for each tumor pixel. The limit keeps a job under 4 GB.
PIXEL_BYTES, TUMOR_PIXEL_BYTES, MOST_BYTES = 12, 20, 3.4e9
TOO_LARGE = Missing("too large a map: raise inform.cell_pixel_um or label_map.pixel_um")


@dataclass(frozen=True, eq=False)
class ClassMap:
    """What all of an ROI's components share."""

    grid: Grid
    tissue: Bools
    tumor: Bools
    pixels_of: Callable[[str], Bools]  # a class's, within the tissue
    tissue_near_tumor: Ints  # tissue pixels within the radius of each tumor pixel, in row order


# Only the latest map is kept, and only while its ROI lives: a whole slide's is large.
_latest: WeakKeyDictionary[Roi, tuple[tuple, ClassMap | Missing]] = WeakKeyDictionary()


def source_of(roi: Roi, component: str) -> str:
    """The label map where it has the component; otherwise the cells."""
    return LABEL_MAP if roi.label_map and component in roi.label_map.classes else CELLS


def class_map(roi: Roi, component: str, settings: InformSettings) -> ClassMap | Missing:
    """The map that holds this component. It is made once for an ROI's successive components."""
    source, cells = source_of(roi, component), roi.cells
    if source == CELLS and not (
        component in cells.types or (component == "stroma" and cells.stroma_is_rest)
    ):
        return Missing("no label map or cell type with this component")
    kept = _latest.get(roi)
    if kept and kept[0] == (source, settings):
        return kept[1]
    _latest.clear()
    if roi.label_map and source == LABEL_MAP:
        made = _from_labels(roi.label_map, roi, settings)
    else:
        made = _from_cells(roi, settings)
    _latest[roi] = (source, settings), made
    return made


def _from_labels(labels: LabelMap, roi: Roi, settings: InformSettings) -> ClassMap | Missing:
    if "tumor" not in labels.classes:
        return Missing("the label map has no class named tumor")
    grid = Grid((0.0, 0.0), labels.pixel_um, labels.codes.shape)
    tissue = ~_has_code(labels.codes, labels.background)
    if roi.annotations.tissue is not None:
        tissue &= fill(roi.annotations.tissue, grid)
    if roi.annotations.exclude is not None:
        tissue &= ~fill(roi.annotations.exclude, grid)
    return _assemble(grid, tissue, lambda n: _has_code(labels.codes, labels.classes[n]), settings)


def _has_code(codes: Ints, wanted: tuple[int, ...]) -> Bools:
    found = np.zeros(codes.shape, dtype=bool)
    for code in wanted:
        found |= codes == code
    return found


def _from_cells(roi: Roi, settings: InformSettings) -> ClassMap | Missing:
    cells = roi.cells
    if not len(cells) or not roi.tissue.area:
        return NO_AREA
    grid = Grid.around(roi.tissue, settings.cell_pixel_um)
    if grid.shape[0] * grid.shape[1] > MOST_GRID_PIXELS:
        return TOO_LARGE
    tissue = fill(roi.tissue, grid)
    nearest = nearest_cells(grid.to_pixels(cells.xy_um), tissue)
    return _assemble(grid, tissue, lambda name: _cells_of(cells, name)[nearest], settings)


def _cells_of(cells: Cells, name: str) -> Bools:
    """`stroma: rest` is here the cells of no other type, so that it holds no immune component."""
    if name != "stroma":
        return cells.of_type(name)
    if cells.stroma_is_rest:
        return cells.typed & ~np.any(list(cells.types.values()), axis=0)
    return cells.of_type("stroma") & ~cells.of_type("tumor")


def _assemble(
    grid: Grid, tissue: Bools, pixels_of: Callable[[str], Bools], settings: InformSettings
) -> ClassMap | Missing:
    tumor = pixels_of("tumor") & tissue
    if PIXEL_BYTES * tumor.size + TUMOR_PIXEL_BYTES * np.count_nonzero(tumor) > MOST_BYTES:
        return TOO_LARGE
    near = disc_counts(tissue, tumor, settings.radius_um / grid.pixel_um)
    return ClassMap(grid, tissue, tumor, lambda name: pixels_of(name) & tissue, near)
