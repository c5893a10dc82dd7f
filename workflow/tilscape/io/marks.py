"""Points that a person marked on a slide, and the boxes in which to mark them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError
from tilscape.base.grid import MOST_MB, read_grid
from tilscape.base.header import column_position, name_key
from tilscape.base.text import read_text, require_file
from tilscape.io.annotations.geojson import DETECTIONS
from tilscape.io.values import Decimal, parse_numbers, table_decimal


@dataclass(frozen=True, eq=False)
class Marks:
    xy: Floats  # in the image's pixels
    labels: list[str]  # empty text where a point has no class


def read_marks(path: Path) -> Marks:
    """From QuPath's GeoJSON, or from a table of `x`, `y` and perhaps `class`."""
    marks = (
        _from_geojson(path) if path.suffix.lower() in (".geojson", ".json") else _from_table(path)
    )
    if not np.isfinite(marks.xy).all():
        raise InputError(f"{path} has a point with no position. Remove it, or save the file again.")
    return marks


def _from_table(path: Path) -> Marks:
    grid = read_grid(path, ("x", "y"))

    def texts(name: str) -> list[str]:
        k = column_position(grid.names, name, path)
        return [row[k] if k < len(row) else "" for _, row in grid.rows]

    def numbers(fields: list[str], decimal: Decimal) -> Floats:
        column = pa.array(fields, pa.string())
        return parse_numbers(column, decimal, lambda row: f"{path}, line {grid.rows[row][0]}")

    x, y = texts("x"), texts("y")
    decimal = table_decimal(x + y, grid.delimiter)
    labels = texts("class") if "class" in map(name_key, grid.names) else [""] * len(x)
    return Marks(np.column_stack([numbers(x, decimal), numbers(y, decimal)]), labels)


def _from_geojson(path: Path) -> Marks:
    require_file(path, MOST_MB)
    text = read_text(path)
    try:
        content = json.loads(text)
        features = content if isinstance(content, list) else content.get("features", [content])
        points = [point for feature in features for point in _points(feature)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} cannot be read ({error}). Export it as GeoJSON again.") from error
    return Marks(np.reshape([xy for xy, _ in points], (-1, 2)), [label for _, label in points])


def _points(feature: dict[str, Any]) -> Iterator[tuple[tuple[float, float], str]]:
    """The boxes and detections that are exported along with the points are passed over."""
    geometry = feature.get("geometry", feature) or {"type": None}
    properties = feature.get("properties") or {}
    if (
        geometry["type"] in ("Point", "MultiPoint")
        and properties.get("objectType") not in DETECTIONS
    ):
        given, label = geometry["coordinates"], properties.get("classification") or ""
        if isinstance(label, dict):
            label = label.get("name") or ": ".join(label["names"])
        for x, y, *_ in [given] if geometry["type"] == "Point" else given:
            yield (float(x), float(y)), str(label)


def boxes_geojson(corners: Floats, side: float) -> str:
    """Numbered squares as locked QuPath annotations."""
    boxes = shapely.box(*corners.T, *(corners + side).T)
    features = [
        {
            "type": "Feature",
            "geometry": shapely.geometry.mapping(box),
            "properties": {"objectType": "annotation", "name": f"Box {number}", "isLocked": True},
        }
        for number, box in enumerate(boxes, 1)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})
