"""Outlines and cells as pixels."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.jit import kernel

BAND_PIXELS = 4_000_000  # worked on at a time, which bounds the memory of the search


@dataclass(frozen=True)
class Grid:
    """Square pixels from a corner; rows are y."""

    corner_um: tuple[float, float]
    pixel_um: float
    shape: tuple[int, int]

    @classmethod
    def around(cls, area: BaseGeometry, pixel_um: float) -> "Grid":
        x0, y0, x1, y1 = area.bounds
        shape = math.ceil((y1 - y0) / pixel_um), math.ceil((x1 - x0) / pixel_um)
        return cls((x0, y0), pixel_um, shape)

    @property
    def bounds_um(self) -> tuple[float, float, float, float]:
        (x0, y0), (rows, columns) = self.corner_um, self.shape
        return x0, y0, x0 + columns * self.pixel_um, y0 + rows * self.pixel_um

    def to_pixels(self, xy_um: Floats) -> Floats:
        """Coordinates in which pixel centres are whole numbers."""
        return (xy_um - self.corner_um) / self.pixel_um - 0.5


def fill(area: BaseGeometry, grid: Grid) -> Bools:
    """The pixels whose centres lie in the area."""
    rings = shapely.get_rings(shapely.get_parts(area))
    xy_um, ring = shapely.get_coordinates(rings, return_index=True)
    inside = np.zeros(grid.shape, dtype=bool)
    _fill_rings(grid.to_pixels(xy_um), ring, inside)
    return inside


@kernel
def _fill_rings(xy: Floats, ring: Ints, inside: Bools) -> None:
    """Mark where edges cross each row, then keep what follows an odd number of crossings."""
    rows, columns = inside.shape
    for k in range(1, len(xy)):
        if ring[k] != ring[k - 1]:
            continue
        x0, y0, x1, y1 = xy[k - 1, 0], xy[k - 1, 1], xy[k, 0], xy[k, 1]
        for y in range(max(0, math.ceil(min(y0, y1))), min(rows, math.ceil(max(y0, y1)))):
            x = max(0, math.ceil(x0 + (y - y0) * (x1 - x0) / (y1 - y0)))
            if x < columns:
                inside[y, x] ^= True
    for y in range(rows):
        odd = False
        for x in range(columns):
            odd ^= inside[y, x]
            inside[y, x] = odd


def nearest_cells(xy: Floats, tissue: Bools) -> Ints:
    """The cell nearest to each tissue pixel, with `xy` in pixels; elsewhere any cell."""
    # Each cell claims a square of about its share of the tissue; a tree settles the few gaps.
    reach = 1.5 * math.sqrt(np.count_nonzero(tissue) / len(xy))
    nearest, tree = np.zeros(tissue.shape, np.int32), cache(lambda: KDTree(xy))
    height = 1 + BAND_PIXELS // tissue.shape[1]
    for top in range(0, len(tissue), height):
        band = nearest[top : top + height]
        squared = np.full(band.shape, np.inf)
        _claim_pixels(xy, reach, top, band, squared)
        gaps = np.flatnonzero(tissue[top : top + height] & (squared > reach**2))
        if len(gaps):
            rows, columns = np.divmod(gaps, tissue.shape[1])
            band[rows, columns] = tree().query(np.column_stack([columns, top + rows]))[1]
    return nearest


@kernel
def _claim_pixels(xy: Floats, reach: float, top: int, nearest: Ints, squared: Floats) -> None:
    """`nearest` and `squared` are a band of the grid, from row `top`."""
    rows, columns = nearest.shape
    for cell in range(len(xy)):
        cx, cy = xy[cell, 0], xy[cell, 1]
        x0, x1 = max(0, math.ceil(cx - reach)), min(columns, math.floor(cx + reach) + 1)
        y0, y1 = math.ceil(cy - reach) - top, math.floor(cy + reach) + 1 - top
        for y in range(max(0, y0), min(rows, y1)):
            for x in range(x0, x1):
                here, best = (x - cx) ** 2 + (top + y - cy) ** 2, squared[y, x]
                nearest[y, x] = cell if here < best else nearest[y, x]
                squared[y, x] = min(here, best)
