"""A slide's data for the report's viewer.

A page opened from disk may not fetch files but may load scripts, so each is a call with JSON in it.
"""

import base64
import json
from collections.abc import Iterable, Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.slide.layers import Layer
from tilscape.slide.roi import Roi, RoiKey

MOST_CELLS = 300_000  # an ROI with more shows an even sample


def _packed(values: np.ndarray | Sequence, dtype: str) -> str:
    return base64.b64encode(np.ascontiguousarray(values, dtype=dtype).tobytes()).decode()


def _rings(rings: Sequence[np.ndarray]) -> dict:
    points = np.concatenate(rings) if len(rings) else ()
    return {"points": _packed(points, "<f4"), "sizes": [len(ring) for ring in rings]}


def _area(area: BaseGeometry) -> dict:
    rings = shapely.get_rings(shapely.get_parts(area))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    return {"points": _packed(points, "<f4"), "sizes": np.bincount(ring).tolist()}


def _script(content: list) -> str:
    return f"tilscapeViewer({json.dumps(content, separators=(',', ':'))});\n"


def _roi(roi: Roi) -> dict:
    step = 1 + len(roi.cells) // MOST_CELLS
    drawn = {name: getattr(roi.annotations, name) for name in ("tumor", "normal", "exclude")}
    return {
        "key": roi.key,
        "count": len(roi.cells),
        "xy": _packed(roi.cells.xy_um[::step], "<f4"),
        "types": {
            name: _packed(np.packbits(mask[::step]), "u1") for name, mask in roi.cells.types.items()
        },
        "tissue": _area(roi.tissue),
        "annotations": {name: _area(area) for name, area in drawn.items() if area},
    }


def cells_script(rois: Iterable[Roi]) -> str:
    """The cells, tissue and annotations of a slide's ROIs."""
    return _script([_roi(roi) for roi in rois])


def _layer(layer: Layer) -> dict:
    return {
        "name": layer.name,
        "variant": layer.variant,
        "categories": list(layer.categories),
        "codes": _packed(layer.codes, "u1"),
        "centres": None if layer.centres_um is None else _packed(layer.centres_um, "<f4"),
        **_rings(layer.rings),
    }


def layers_script(drawn: Iterable[tuple[RoiKey, str, Sequence[Layer]]]) -> str:
    """One method's layers, for each ROI and cell type of a slide."""
    return _script(
        [
            {"key": key, "cellType": cell_type, "layers": [_layer(layer) for layer in layers]}
            for key, cell_type, layers in drawn
        ]
    )
