"""GeoJSON as QuPath writes it: a collection, a bare list, or one feature."""

import json
from collections.abc import Iterator
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.io.annotations.outline import Drawing, Outline, area_of, labels_of

DETECTIONS = (
    "cell",
    "detection",
    "tile",
    "PathCellObject",
    "PathDetectionObject",
    "PathTileObject",
)


def parse_geojson(text: str) -> Drawing:
    """Annotations by class and by name. Cells, points and lines are passed over."""
    content = json.loads(text)
    features = content if isinstance(content, list) else content.get("features", [content])
    return Drawing([_outline(feature) for feature in features if not _is_detection(feature)])


def _is_detection(feature: dict[str, Any]) -> bool:
    properties = feature.get("properties") or {}
    kinds = properties.get("objectType"), properties.get("object_type"), feature.get("id")
    return any(kind in DETECTIONS for kind in kinds)


def _outline(feature: dict[str, Any]) -> Outline:
    properties = feature.get("properties") or {}
    label = properties.get("classification")
    if isinstance(label, dict):
        label = label.get("name") or ": ".join(label.get("names", ()))
    shape = shapely.union_all(list(_areas(feature.get("geometry", feature))))
    return Outline(labels_of(label, properties.get("name")), shape)


def _areas(geometry: dict[str, Any] | None) -> Iterator[BaseGeometry]:
    kind = geometry and geometry["type"]
    if geometry and kind == "GeometryCollection":
        for member in geometry["geometries"]:
            yield from _areas(member)
    elif geometry and kind in ("Polygon", "MultiPolygon"):
        polygons = [geometry["coordinates"]] if kind == "Polygon" else geometry["coordinates"]
        for shell, *holes in filter(None, polygons):
            yield area_of(shell) - shapely.union_all([area_of(hole) for hole in holes])
