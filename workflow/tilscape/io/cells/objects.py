"""Cells as JSON objects: QuPath's GeoJSON, HoVer-Net and CellViT.

Each cell is cut down to a few numbers as it is parsed, since its outlines would fill the memory.
"""

import json
import math
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import shapely
from shapely.geometry import shape

from tilscape.base.errors import InputError
from tilscape.base.grid import unpacked
from tilscape.base.header import name_key
from tilscape.base.text import decode
from tilscape.io.cells.columns import NotCellsError
from tilscape.io.cells.table import Table, memory_table

MOST_MB = 4000
_CELL_KINDS = ("cell", "detection", "PathCellObject", "PathDetectionObject", None)


class _Cell(NamedTuple):
    x: float
    y: float
    label: str | None
    id: str | None
    nuclear_area: float | None  # in squared pixels
    measured: tuple[tuple[str, Any], ...] = ()


def _qupath_class(properties: dict) -> str | None:
    found = properties.get("classification")
    if isinstance(found, dict):
        found = found.get("name") or found.get("names")
    return ": ".join(found) if isinstance(found, list) else found


def _qupath_kind(feature: dict, properties: dict) -> str | None:
    old = feature.get("id") if str(feature.get("id")).startswith("Path") else None
    return properties.get("objectType") or properties.get("object_type") or old


class _Parser:
    """Collects the cells, and notes what else the file holds."""

    def __init__(self, wanted: Collection[str]) -> None:
        self.wanted = set(map(name_key, wanted))
        self.cells: list[_Cell] = []
        self.measurements: dict[str, bool] = {}  # each name, and whether it is kept
        self.others = 0

    def __call__(self, item: dict) -> Any:
        if item.get("type") == "Feature":
            self._feature(item, item.get("properties") or {})
        elif "centroid" in item:
            contour = item.get("contour") or ()
            area = shapely.Polygon(contour).area if len(contour) > 2 else None
            label = None if item.get("type") is None else str(item["type"])
            self.cells.append(_Cell(*map(float, item["centroid"]), label, None, area))  # type: ignore[call-arg, arg-type]
        else:
            return item
        return None

    def _feature(self, feature: dict, properties: dict) -> None:
        if _qupath_kind(feature, properties) not in _CELL_KINDS or not feature.get("geometry"):
            self.others += 1
            return
        x, y = shape(feature["geometry"]).centroid.bounds[:2]  # as in QuPath's tables
        nucleus = feature.get("nucleusGeometry")
        label, area = _qupath_class(properties), shape(nucleus).area if nucleus else None
        measured = self._measured(properties.get("measurements") or {})
        self.cells.append(_Cell(x, y, label, str(feature.get("id", "")), area, measured))

    def _measured(self, values: dict | list) -> tuple[tuple[str, Any], ...]:
        if isinstance(values, list):
            values = {item["name"]: item["value"] for item in values}
        for name in [name for name in values if name not in self.measurements]:
            self.measurements[name] = name_key(name) in self.wanted
        return tuple(
            (k, float(v)) for k, v in values.items() if self.measurements[k] and v is not None
        )


def _columns(parser: _Parser, top: dict) -> pa.Table:
    cells, names = parser.cells, top.get("type_map") or {}
    ids = list(top["nuc"]) if len(top.get("nuc", ())) == len(cells) > 0 else [c.id for c in cells]
    columns = {
        "x": pa.array([cell.x for cell in cells], pa.float64()),
        "y": pa.array([cell.y for cell in cells], pa.float64()),
        "type": pa.array([names.get(cell.label, cell.label) for cell in cells], pa.string()),
        "cell_id": pa.array(ids, pa.string()),
    }
    if any(cell.nuclear_area for cell in cells):
        columns["nuclear_area_px2"] = pa.array([c.nuclear_area for c in cells], pa.float64())
    for name, kept in parser.measurements.items():
        values = (
            pa.array([dict(c.measured).get(name) for c in cells], pa.float64()) if kept else None
        )
        columns.setdefault(name, pa.nulls(len(cells)) if values is None else values)
    return pa.table(columns)


def _stated_scale(metadata: dict) -> float | None:
    """CellViT's pixel size, unless it worked at another, which leaves its coordinates in doubt."""
    base = metadata.get("base_mpp")
    same = base and math.isclose(metadata.get("target_patch_mpp") or base, base, rel_tol=0.01)
    return base if same and metadata.get("downsampling", 1) == 1 else None


def open_objects(path: Path, wanted: Collection[str]) -> Table:
    """A JSON file's cells. Of QuPath's measurements, only those in `wanted` get their values."""
    parser = _Parser(wanted)
    text = decode(unpacked(path, MOST_MB), path)[0]
    try:
        top = json.loads(text, object_hook=parser)
        is_geojson = not isinstance(top, dict) or "features" in top
        top = top if isinstance(top, dict) else {}
        columns, scale = _columns(parser, top), _stated_scale(top.get("wsi_metadata") or {})
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not whole, valid JSON: {error}. Export it again.") from error
    except (
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        shapely.errors.ShapelyError,
    ) as error:
        raise InputError(f"{path}: cell {len(parser.cells) + 1} is malformed ({error}).") from error
    if not parser.cells and parser.others:
        raise NotCellsError(f"{path} holds annotations and no cells. List it as `annotations`.")
    if not (parser.cells or is_geojson or "nuc" in top or "cells" in top):
        raise InputError(f"{path} is JSON, but not cells from QuPath, HoVer-Net or CellViT.")
    container = "GeoJSON" if is_geojson else "CellViT" if "cells" in top else "HoVer-Net"
    return memory_table(path, columns, container=container, microns_per_unit=scale)
