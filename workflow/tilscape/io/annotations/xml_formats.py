"""The XML of Aperio ImageScope, HALO and ASAP."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

import numpy as np
import shapely
from defusedxml import ElementTree
from shapely.geometry.base import BaseGeometry

from tilscape.config.regions import NumberedLayer
from tilscape.io.annotations.outline import Drawing, Outline, area_of, labels_of

# Aperio numbers its shapes. All others, such as rulers, arrows and pins, have no area.
RECTANGLES, ELLIPSES = ("1", "Rectangle"), ("2", "Ellipse")
AREAS = ("0", "Polygon", "Spline", *RECTANGLES, *ELLIPSES)
MOST_LAYER_ID = 100  # larger ids are a slide server's keys, not the numbers that ImageScope shows
_ANGLES = np.linspace(0, 2 * np.pi, 180, endpoint=False)
_CIRCLE = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES)))


def parse_xml(text: str) -> Drawing:
    """Outlines of whichever format this is. Entities are refused, never expanded."""
    root = ElementTree.fromstring(text)
    if root.tag == "ASAP_Annotations":
        return Drawing(list(_asap(root)))
    if root.tag != "Annotations":
        raise ValueError(f"its root is <{root.tag}>, not <Annotations> or <ASAP_Annotations>")
    layers = root.findall("Annotation")
    numbered = zip(layers, _layer_numbers(layers), strict=True)
    outlines = [outline for layer, number in numbered for outline in _layer(layer, number)]
    scale = _number(root.get("MicronsPerPixel") or "0")
    return Drawing(outlines, scale if 0 < scale < np.inf else None)


def _number(text: str) -> float:
    return float(text.replace(",", "."))  # these programs write the locale's decimal mark


def _shape(element: Element, vertices: Iterable[Element]) -> BaseGeometry:
    kind = element.get("Type", "Polygon")
    if kind not in AREAS:
        return shapely.Polygon()
    xy = np.array([(_number(v.attrib["X"]), _number(v.attrib["Y"])) for v in vertices])
    if len(xy) == 2 and kind in ELLIPSES:
        return area_of(xy.mean(axis=0) + _CIRCLE * (xy[1] - xy[0]) / 2)
    if len(xy) == 2 and kind in RECTANGLES:
        return area_of(np.column_stack((xy[[0, 1, 1, 0], 0], xy[[0, 0, 1, 1], 1])))
    return area_of(xy)


def _layer_numbers(layers: list[Element]) -> Iterable[int]:
    """Aperio's ids, which outlast the deletion of an earlier layer; else positions."""
    ids = [int(layer.get("Id", "0")) for layer in layers]
    return ids if all(1 <= i <= MOST_LAYER_ID for i in ids) else range(1, len(layers) + 1)


def _layer(layer: Element, number: int) -> Iterator[Outline]:
    """A negative region is cut from every region of its layer, except islands inside it."""
    regions = [(r, _shape(r, r.iterfind("Vertices/*"))) for r in layer.iterfind("Regions/Region")]
    holes = shapely.STRtree([shape for region, shape in regions if _is_hole(region)])
    for region, shape in regions:
        if not _is_hole(region):
            near = holes.geometries[holes.query(shape)]
            cut = shapely.union_all(near[~shapely.contains_properly(near, shape)])
            labels = labels_of(layer.get("Name"), region.get("Text"), NumberedLayer(layer=number))
            yield Outline(labels, shape - cut)


def _is_hole(region: Element) -> bool:
    return region.get("NegativeROA", "0").lower() in ("1", "true")


def _asap(root: Element) -> Iterator[Outline]:
    """An outline answers to its group and the groups above it, or to its name if it has none."""
    parents = {group.get("Name"): group.get("PartOfGroup") for group in root.iter("Group")}
    for annotation in root.iter("Annotation"):
        groups: list[str | None] = []
        group = annotation.get("PartOfGroup")
        while group not in (None, "None", *groups):
            groups.append(group)
            group = parents.get(group)
        vertices = sorted(annotation.iter("Coordinate"), key=lambda v: int(v.get("Order", "0")))
        labels = labels_of(*groups or [annotation.get("Name")])
        yield Outline(labels, _shape(annotation, vertices))
