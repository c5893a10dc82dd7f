"""A slide's annotations laid over its cells: checked for scale, and shared out among its ROIs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError
from tilscape.config.regions import USUAL_LABELS
from tilscape.geometry.hull import convex_hull
from tilscape.slide.regions import Annotations, polygons_of
from tilscape.slide.tissue import drawn_tissue

SAMPLE = 20_000  # cells that judge the fit
FEWEST = 5  # fewer may lie outside by chance; they are counted in QC and the run goes on
MOST_OVERLAP = 1.5  # the ROIs' summed area over the area that they cover


def place_annotations(
    annotations: Annotations, xy_by_roi: Sequence[Floats], single_type: bool, name: str
) -> list[Annotations]:
    """The annotations for each ROI of one file. `name` is the annotation file, for errors.

    With several ROIs, an outline that holds the cells of one alone goes to it whole, as a core's
    does. Any other is cut to the convex hull of each ROI's cells, as one around many fields is.
    """
    drawn = drawn_tissue(annotations, single_type)
    outlines = drawn[0] if drawn else annotations.tumor_and_normal
    if (outlines is None and annotations.exclude is None) or not sum(map(len, xy_by_roi)):
        return [annotations] * len(xy_by_roi)
    hulls = [
        shapely.multipoints(convex_hull(xy.astype(float, "C"))).convex_hull for xy in xy_by_roi
    ]
    if outlines is not None and sum(map(len, xy_by_roi)) >= FEWEST:
        _check_fit(outlines, np.concatenate(xy_by_roi), hulls, bool(drawn), name)
    if len(xy_by_roi) == 1:
        return [annotations]
    _check_one_frame(hulls, name)
    own = _own_outlines(outlines, xy_by_roi, hulls)
    return [
        _clipped(annotations, shapely.union_all([hull, *parts]))
        for hull, parts in zip(hulls, own, strict=True)
    ]


def _check_fit(
    outlines: BaseGeometry, xy_um: Floats, hulls: list[BaseGeometry], is_tissue: bool, name: str
) -> None:
    """Tissue must hold most cells. Tumor and normal may hold few, if they lie among the cells."""
    shapely.prepare(outlines)
    held = shapely.intersects_xy(outlines, xy_um[:: 1 + len(xy_um) // SAMPLE]).mean()
    cells = shapely.GeometryCollection(hulls).convex_hull
    # Fields sample a slide, so most of a true outline may lie beyond them.
    among = (outlines & cells).area >= outlines.area / 2 or (len(hulls) > 1 and held > 0)
    if held < 0.5 and (is_tissue or not among):
        raise InputError(
            f"{name}: the outlines miss {1 - held:.0%} of the cells. They span "
            f"{_extent(outlines)}, and the cells {_extent(cells)}. Most likely one is in pixels "
            "and the other in µm: check regions.microns_per_unit and cells.microns_per_unit, "
            "and that both files come from the same image."
        )


def _extent(shape: BaseGeometry) -> str:
    x0, y0, x1, y1 = shape.bounds
    return f"x {x0:,.0f} to {x1:,.0f} and y {y0:,.0f} to {y1:,.0f} µm"


def _check_one_frame(hulls: list[BaseGeometry], name: str) -> None:
    if shapely.area(hulls).sum() > MOST_OVERLAP * shapely.union_all(hulls).area:
        raise InputError(
            f"{name}: the slide's ROIs lie on top of each other, so each has coordinates of its "
            "own and one set of outlines cannot fit them all. Export the cells in slide "
            "coordinates, or give each ROI its own row of the sheet, cell file and annotations."
        )


def _own_outlines(
    outlines: BaseGeometry | None, xy_by_roi: Sequence[Floats], hulls: list[BaseGeometry]
) -> list[list[BaseGeometry]]:
    """For each ROI, the outlines that hold its cells and no other's."""
    own: list[list[BaseGeometry]] = [[] for _ in hulls]
    nearby = shapely.STRtree(hulls)
    for part in shapely.get_parts(outlines):
        shapely.prepare(part)
        held = [i for i in nearby.query(part) if shapely.intersects_xy(part, xy_by_roi[i]).any()]
        if len(held) == 1:
            own[held[0]].append(part)
    return own


def _clipped(annotations: Annotations, territory: BaseGeometry) -> Annotations:
    shapes = {role: getattr(annotations, role) for role in USUAL_LABELS}
    cut = {role: polygons_of(s & territory) for role, s in shapes.items() if s is not None}
    return replace(annotations, **cut)
