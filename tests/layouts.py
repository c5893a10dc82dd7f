"""Small ROIs for tests."""

import numpy as np

from tilscape.slide.build import build_roi
from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, RoiKey


def roi_of(*, tissue=None, key=("s", "p", "r"), **xy_by_type):
    """An ROI from each type's coordinates in µm, as in `roi_of(cd8=[(0, 0)], tumor=[(5, 5)])`."""
    points = [np.asarray(xy, dtype=float).reshape(-1, 2) for xy in xy_by_type.values()]
    label = np.repeat(list(xy_by_type), [len(xy) for xy in points])
    types = {name: label == name for name in xy_by_type}
    cells = Cells(np.concatenate(points), types, np.ones(len(label), dtype=bool))
    return build_roi(RoiKey(*key), cells, Annotations(tissue=tissue), single_type=len(types) == 1)
