"""ROIs that have a label map and no cells."""

import numpy as np
import shapely

from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, LabelMap, Roi, RoiKey

CLASSES = {"tumor": (1,), "stroma": (2,), "lymphocytes": (3, 4)}


def map_roi(codes, pixel_um=3.3, name="r", **annotations):
    cells = Cells(np.empty((0, 2)), {}, np.empty(0, dtype=bool))
    labels = LabelMap(np.asarray(codes, dtype=np.uint8), pixel_um, CLASSES)
    key = RoiKey("s", "p", name)
    return Roi(key, cells, shapely.Polygon(), "", Annotations(**annotations), label_map=labels)
