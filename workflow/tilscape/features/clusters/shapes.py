"""The size and shape of one cluster."""

import math
from typing import NamedTuple

from tilscape.base.arrays import Floats
from tilscape.config.clusters import ClusterSettings
from tilscape.geometry.alpha import single_ring
from tilscape.geometry.ellipse import semi_axes
from tilscape.geometry.hull import convex_hull, perimeter, polygon_area

CLASSES = ("circular", "elongated", "other")


class Shape(NamedTuple):
    """Every measure is NaN for cells that span no area."""

    alpha_um: float = math.nan
    area_um2: float = math.nan  # of the alpha shape
    perimeter_um: float = math.nan
    hull_area_um2: float = math.nan
    ellipse_area_um2: float = math.nan
    convexity: float = math.nan  # area over the hull's area
    circularity: float = math.nan  # 4π area / perimeter², 1 for a disc
    eccentricity: float = math.nan  # √(1 − b²/a²) of the ellipse, 0 for a circle


def describe(xy_um: Floats, settings: ClusterSettings) -> tuple[Shape, Floats]:
    """A cluster's measures and its outline."""
    alpha_um, ring = single_ring(xy_um, settings.min_alpha_um)
    if not len(ring):
        return Shape(), ring
    area_um2, around_um = polygon_area(ring), perimeter(ring)
    hull_um2 = polygon_area(convex_hull(ring))
    long_um, short_um = semi_axes(xy_um, settings.ellipse_level)
    shape = Shape(
        alpha_um=alpha_um,
        area_um2=area_um2,
        perimeter_um=around_um,
        hull_area_um2=hull_um2,
        ellipse_area_um2=math.pi * long_um * short_um,
        convexity=area_um2 / hull_um2,
        circularity=4 * math.pi * area_um2 / around_um**2,
        eccentricity=math.sqrt(1 - (short_um / long_um) ** 2),
    )
    return shape, ring


def classify(shape: Shape, settings: ClusterSettings) -> str:
    """One of `CLASSES`. As in the paper, "elongated" takes in irregular shapes too."""
    circular, elongated = settings.circular, settings.elongated
    if (
        shape.eccentricity < circular.eccentricity_below
        and shape.convexity > circular.convexity_above
        and shape.circularity > circular.circularity_above
    ):
        return "circular"
    if (
        shape.eccentricity > elongated.eccentricity_above
        or shape.convexity < elongated.convexity_below
        or shape.circularity < elongated.circularity_below
    ):
        return "elongated"
    return "other"
