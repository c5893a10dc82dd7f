"""An ROI from cells and annotations."""

import numpy as np
import shapely

from tilscape.base.arrays import Ints
from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, LabelMap, Roi, RoiKey
from tilscape.slide.tissue import drawn_tissue, tissue_from_cells


def build_roi(
    key: RoiKey,
    cells: Cells,
    annotations: Annotations | None = None,
    *,
    single_type: bool = False,
    label_map: LabelMap | None = None,
    microns_per_pixel: float | None = None,
) -> Roi:
    """Find the tissue window, drop the cells outside it, and sort the rest into one order.

    A slide's annotations should come through `placement.place_annotations`, which checks their
    scale against the cells and gives each ROI of the file its own share.
    """
    annotations = annotations or Annotations()
    cells = cells.take(_one_order(cells))
    drawn = drawn_tissue(annotations, single_type)
    tissue, source = drawn or tissue_from_cells(cells.xy_um, annotations.closing_um, single_type)
    if exclude := annotations.exclude:
        tissue = tissue - exclude
    if drawn:
        shapely.prepare(tissue)
        cells = cells.take(shapely.intersects_xy(tissue, cells.xy_um))
    elif exclude:  # a window made from the cells holds them all, even if it is empty
        shapely.prepare(exclude)
        cells = cells.take(~shapely.contains_xy(exclude, cells.xy_um))
    scale = microns_per_pixel or annotations.microns_per_unit
    return Roi(key, cells, tissue, source, annotations, single_type, label_map, scale)


def _one_order(cells: Cells) -> Ints:
    """By x, then y; cells at one place by all else that is known of them."""
    place = np.ascontiguousarray(cells.xy_um, dtype=float).view(complex).ravel()
    order = np.argsort(place)
    if not (np.diff(place[order]) == 0).any():
        return order
    keys: list[np.ndarray] = [cells.typed, *(cells.types[name] for name in sorted(cells.types))]
    if cells.nuclear_area_um2 is not None:
        keys.append(cells.nuclear_area_um2)
    return np.lexsort((*keys, place))
