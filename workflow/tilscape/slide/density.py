"""Plain immune density, which every run measures so that any method can be set against it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tilscape.slide.roi import Roi, RoiKey


def count_cells(rois: Sequence[Roi], cell_types: Sequence[str]) -> dict[str, Any]:
    """Columns with a row for each ROI and cell type: the cells, and the area of the tissue."""
    pairs = [(roi, name) for roi in rois for name in cell_types]
    ids = np.array([(*roi.key, name) for roi, name in pairs], dtype=object).reshape(-1, 4)
    return {
        **dict(zip((*RoiKey._fields, "cell_type"), ids.T.tolist(), strict=True)),
        "n": np.array([roi.cells.of_type(name).sum() for roi, name in pairs], dtype=np.int64),
        "area_um2": np.array([roi.tissue.area for roi, _ in pairs], dtype=float),
    }
