"""Shapes that a method draws over an ROI, for the slide viewer and for figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Layer:
    """Outlines in µm, each with a category.

    Either each has a ring of its own, or all share `rings[0]`, stamped at `centres_um`.
    """

    name: str
    rings: Sequence[Floats]  # each (vertices, 2)
    categories: Sequence[str]  # the legend, in order
    codes: Sequence[int]  # each outline's position in `categories`
    centres_um: Floats | None = None
    variant: str = ""  # layers of one name are alternatives, such as hexagon sizes


def area_layer(name: str, areas: Mapping[str, BaseGeometry]) -> Layer:
    """Areas by category. A hole's ring runs against its outline's, which leaves it unfilled."""
    rings = [
        (shapely.get_coordinates(ring), code)
        for code, area in enumerate(areas.values())
        for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    ]
    return Layer(name, [ring for ring, _ in rings], list(areas), [code for _, code in rings])
