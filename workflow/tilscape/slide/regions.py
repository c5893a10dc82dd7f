"""Annotated outlines, and the regions that follow from them."""

from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats


@dataclass(frozen=True)
class Annotations:
    """Outlines in µm by their configured meaning; `None` where there is none."""

    tissue: BaseGeometry | None = None
    tumor: BaseGeometry | None = None
    normal: BaseGeometry | None = None
    exclude: BaseGeometry | None = None


@dataclass(frozen=True)
class Regions:
    """Parts of the tissue, each possibly empty."""

    tumor: BaseGeometry
    normal: BaseGeometry
    front: BaseGeometry


def find_regions(tissue: BaseGeometry, annotations: Annotations, tumor_um: Floats) -> Regions:
    tumor = annotations.tumor or shapely.Polygon()
    return Regions(tumor & tissue, tissue - tumor, shapely.Polygon())
