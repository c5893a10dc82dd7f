"""ROIs to Arrow tables and back, so that a slide is read and converted to µm once."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.pipeline.bundle import read_bundle
from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, LabelMap, Roi, RoiKey

_TYPE = "is:"


def _cell_columns(cells: Cells) -> dict[str, np.ndarray]:
    columns = {"x_um": cells.xy_um[:, 0], "y_um": cells.xy_um[:, 1], "typed": cells.typed}
    if cells.nuclear_area_um2 is not None:
        columns["nuclear_area_um2"] = cells.nuclear_area_um2
    return columns | {_TYPE + name: mask for name, mask in cells.types.items()}


def _describe(roi: Roi) -> dict:
    annotations = {f.name: getattr(roi.annotations, f.name) for f in fields(Annotations)}
    shapes = {name: v for name, v in annotations.items() if isinstance(v, BaseGeometry)}
    facts = {
        "key": roi.key,
        "cells": len(roi.cells),
        "stroma_is_rest": roi.cells.stroma_is_rest,
        "shapes": list(shapes),
        "annotations": {name: v for name, v in annotations.items() if name not in shapes},
        "plain": {
            "tissue_source": roi.tissue_source,
            "single_type": bool(roi.single_type),
            "microns_per_pixel": roi.microns_per_pixel,
        },
        "has_label_map": roi.label_map is not None,
    }
    return {
        "facts": json.dumps(facts),
        "shapes": list(shapely.to_wkb([roi.tissue, *shapes.values()])),
    }


def label_map_table(label_map: LabelMap) -> pa.Table:
    facts = [
        label_map.codes.shape,
        label_map.pixel_um,
        dict(label_map.classes),
        label_map.background,
    ]
    codes = pa.LargeListArray.from_arrays([0, label_map.codes.size], label_map.codes.ravel())
    return pa.table({"facts": [json.dumps(facts)], "codes": codes})


def label_map_from(table: pa.RecordBatch) -> LabelMap:
    shape, pixel_um, classes, background = json.loads(table["facts"][0].as_py())
    codes = table["codes"].values.to_numpy().reshape(shape).copy()
    return LabelMap(codes, pixel_um, {k: tuple(v) for k, v in classes.items()}, tuple(background))


def roi_tables(rois: Sequence[Roi]) -> dict[str, pa.Table]:
    """The tables that hold one slide's ROIs."""
    if not rois:
        return {}
    parts = [_cell_columns(roi.cells) for roi in rois]
    tables = {
        "rois": pa.Table.from_pylist([_describe(roi) for roi in rois]),
        "cells": pa.table({name: np.concatenate([p[name] for p in parts]) for name in parts[0]}),
    }
    if label_map := next((roi.label_map for roi in rois if roi.label_map), None):
        tables["label_map"] = label_map_table(label_map)
    return tables


def _cells(columns: Mapping[str, np.ndarray], rows: slice, stroma_is_rest: bool) -> Cells:
    own = {name: column[rows].copy() for name, column in columns.items()}
    return Cells(
        np.column_stack([own["x_um"], own["y_um"]]),
        {name.removeprefix(_TYPE): mask for name, mask in own.items() if name.startswith(_TYPE)},
        own["typed"],
        stroma_is_rest,
        own.get("nuclear_area_um2"),
    )


def read_rois(path: Path) -> list[Roi]:
    """The ROIs in an ingested slide's file."""
    tables = read_bundle(path, ["rois", "cells", "label_map"])
    if not tables:
        return []
    cells = tables["cells"]
    columns = {name: cells[name].to_numpy(zero_copy_only=False) for name in cells.column_names}
    label_map = label_map_from(tables["label_map"]) if "label_map" in tables else None
    rois, start = [], 0
    for row in tables["rois"].to_pylist():
        facts = json.loads(row["facts"])
        tissue, *shapes = shapely.from_wkb(row["shapes"])
        annotations = dict(zip(facts["shapes"], shapes, strict=True)) | facts["annotations"]
        roi = Roi(
            RoiKey(*facts["key"]),
            _cells(columns, slice(start, start + facts["cells"]), facts["stroma_is_rest"]),
            tissue,
            annotations=Annotations(**annotations),
            label_map=label_map if facts["has_label_map"] else None,
            **facts["plain"],
        )
        rois.append(roi)
        start += facts["cells"]
    return rois
