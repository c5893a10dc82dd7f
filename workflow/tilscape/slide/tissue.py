"""The tissue window: the one area that every method measures against."""

import math

import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats
from tilscape.geometry.closing import closing
from tilscape.geometry.hull import convex_hull, polygon_area
from tilscape.slide.regions import Annotations

ISLAND_UM = 4.0  # a cell too far from others to span any tissue keeps about a nucleus of it
OUTLINE_UM = 1000.0  # so a generous outline bridges gaps of up to 2 mm
OUTLINE_SPACINGS = 3.0


def drawn_tissue(annotations: Annotations, single_type: bool) -> tuple[BaseGeometry, str] | None:
    """The annotated tissue and its source, if the annotations settle it."""
    if annotations.tissue is not None:
        return annotations.tissue, "annotation"
    if single_type and (both := annotations.tumor_and_normal) is not None:
        return both, "tumor and normal annotations"
    return None


def tissue_from_cells(
    xy_um: Floats, closing_um: float, single_type: bool
) -> tuple[BaseGeometry, str]:
    """A window that covers every cell, and its source. It is empty if the cells span no area.

    Cells of one type cannot show where tissue ends, and nor can cells so sparse that most lie
    outside their own closing. Both get a generous outline.
    """
    if not single_type:
        tissue, loose = closing(xy_um, closing_um, island=ISLAND_UM)
        if not tissue.is_empty and 2 * loose <= len(xy_um):
            return tissue, "closing of cells"
    hull_um2 = polygon_area(convex_hull(xy_um))
    if hull_um2 > 0:
        radius_um = max(OUTLINE_UM, OUTLINE_SPACINGS * math.sqrt(hull_um2 / len(xy_um)))
        tissue, _ = closing(xy_um, radius_um, island=ISLAND_UM, dents=False)
        if not tissue.is_empty:
            return tissue, "outline of one cell type" if single_type else "outline of sparse cells"
    return shapely.Polygon(), "too few cells"
