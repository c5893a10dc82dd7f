"""Annotated outlines, and the regions that follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats
from tilscape.config.regions import CLOSING_UM, FRONT_UM
from tilscape.geometry.closing import closing

# The tumor's edge meets other tissue where there is some at both these distances outside it.
# That overlooks slivers and gaps between outlines that were meant to coincide.
PROBES_UM = (50.0, 100.0)
EDGE_STEP_UM = 25.0


@dataclass(frozen=True)
class Annotations:
    """Outlines in µm by their configured meaning, and the widths that regions are made with.

    `None` means not drawn on this slide; an empty shape means drawn, but not in this ROI.
    """

    tissue: BaseGeometry | None = None
    tumor: BaseGeometry | None = None
    normal: BaseGeometry | None = None
    exclude: BaseGeometry | None = None
    closing_um: float = CLOSING_UM
    front_um: float = FRONT_UM
    microns_per_unit: float | None = None  # the scale at which the file was read
    labels: Mapping[str, int] = field(default_factory=dict, compare=False)  # all that it has

    @property
    def tumor_and_normal(self) -> BaseGeometry | None:
        drawn = [shape for shape in (self.tumor, self.normal) if shape is not None]
        return shapely.union_all(drawn) if drawn else None


@dataclass(frozen=True)
class Regions:
    """Parts of the tissue, each possibly empty. The front overlaps the other two.

    All are empty where nothing shows where the tumor is.
    """

    tumor: BaseGeometry
    normal: BaseGeometry
    front: BaseGeometry


def polygons_of(shape: BaseGeometry) -> BaseGeometry:
    """A shape without the lines and points that an overlay leaves where outlines touch."""
    if shape.geom_type in ("Polygon", "MultiPolygon"):
        return shape
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))


def find_regions(
    tissue: BaseGeometry, annotations: Annotations, tumor_um: Floats | None
) -> Regions:
    """Regions as annotated, or else from the tumor cells (`None` if there is no such type)."""
    tumor, normal = annotations.tumor, annotations.normal
    if tumor is None and tumor_um is not None:
        tumor = nests(tumor_um, annotations.closing_um)
        tumor = tumor if normal is None else tumor - normal
    if tumor is None and normal is None:
        return Regions(*[shapely.Polygon()] * 3)
    tumor = shapely.Polygon() if tumor is None else polygons_of(tumor & tissue)
    other = tissue - tumor
    band = _band(_meeting_edges(tumor, other), annotations.front_um)
    normal = other if normal is None else polygons_of(other & normal)
    return Regions(tumor, normal, polygons_of(band & tissue))


def nests(tumor_um: Floats, closing_um: float) -> BaseGeometry:
    """The tumor cells' closing, less specks: a few mistyped cells must not make a front."""
    parts = shapely.get_parts(closing(tumor_um, closing_um)[0])
    return shapely.MultiPolygon(list(parts[shapely.area(parts) >= closing_um**2]))


def _meeting_edges(tumor: BaseGeometry, other: BaseGeometry) -> np.ndarray:
    """The stretches of the tumor's outline that have other tissue outside them, as lines."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(tumor)))
    xy, ring = shapely.get_coordinates(shapely.segmentize(rings, EDGE_STEP_UM), return_index=True)
    step = np.diff(xy, axis=0)
    length = np.hypot(*step.T)
    sides = np.flatnonzero((ring[1:] == ring[:-1]) & (length > 0))
    shapely.prepare(other)
    for probe_um in PROBES_UM:
        outward = step[sides, ::-1] * (1, -1) / length[sides, None]
        sides = sides[shapely.contains_xy(other, xy[sides] + step[sides] / 2 + probe_um * outward)]
    if not len(sides):
        return np.empty(0, dtype=object)
    points = np.union1d(sides, sides + 1)
    return shapely.linestrings(xy[points], indices=np.cumsum(~np.isin(points - 1, sides)) - 1)


def _band(lines: np.ndarray, half_width_um: float) -> BaseGeometry:
    return shapely.union_all(shapely.buffer(lines, half_width_um, quad_segs=8))
