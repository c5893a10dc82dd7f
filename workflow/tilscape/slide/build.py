"""An ROI from cells and annotations."""

import numpy as np
import shapely

from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, LabelMap, Roi, RoiKey


def build_roi(
    key: RoiKey,
    cells: Cells,
    annotations: Annotations | None = None,
    *,
    single_type: bool = False,
    label_map: LabelMap | None = None,
    microns_per_pixel: float | None = None,
) -> Roi:
    """Find the tissue window, drop the cells outside it, and sort the rest into one order."""
    annotations = annotations or Annotations()
    cells = cells.take(np.lexsort(cells.xy_um.T[::-1]))
    tissue = annotations.tissue or shapely.multipoints(cells.xy_um).convex_hull
    if annotations.tissue:
        cells = cells.take(shapely.intersects_xy(tissue, cells.xy_um))
    return Roi(key, cells, tissue, "cells", annotations, single_type, label_map, microns_per_pixel)
