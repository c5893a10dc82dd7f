"""What every annotation format comes down to."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

FARTHEST = 1e8  # units from the origin; slides are under a million pixels wide
UNLABELLED = "Unclassified"


@dataclass(frozen=True)
class Outline:
    labels: tuple[str, ...]  # every name by which the config may ask for it
    shape: BaseGeometry  # valid, with its holes cut out, in the file's units


@dataclass(frozen=True)
class Drawing:
    outlines: list[Outline]
    microns_per_unit: float | None = None


def area_of(vertices: ArrayLike) -> BaseGeometry:
    """The area inside a ring. An open ring is closed, and a bow tie keeps both its halves."""
    xy = np.asarray(vertices, dtype=float)
    if not (np.abs(xy) < FARTHEST).all():
        raise ValueError(f"a vertex is not a number below {FARTHEST:g}")
    if len(xy) < 3:
        return shapely.Polygon()
    return shapely.make_valid(shapely.Polygon(xy[:, :2]), method="structure", keep_collapsed=False)


def labels_of(*names: object) -> tuple[str, ...]:
    """The names that are given, once each."""
    return tuple(dict.fromkeys(str(n) for n in names if n not in (None, ""))) or (UNLABELLED,)
