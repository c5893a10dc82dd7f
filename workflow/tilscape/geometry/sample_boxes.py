"""Squares spread over a shape of any outline by Latin hypercube sampling."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats


def latin_boxes(area: BaseGeometry, side: float, n: int, rng: np.random.Generator) -> Floats:
    """The lower corners of n squares that are centred in the area and do not overlap.

    They are tiles of a randomly shifted grid. Tiles are cut into n upright bands of equal number,
    and each band gives one tile from a different n-th of its height. On a rectangle that is the
    usual Latin hypercube; on any shape every place is about as likely to be counted. An area with
    no more than n tiles gives them all.
    """
    centres = _tile_centres(area, side, rng)
    if len(centres) > n:
        centres = centres[np.lexsort((rng.random(len(centres)), centres[:, 0]))]
        heights = (rng.permutation(n) + rng.random(n)) / n
        bands = np.split(centres, (len(centres) * np.arange(1, n) + rng.integers(n)) // n)
        centres = np.array(
            [
                band[np.argsort(band[:, 1], kind="stable")[int(height * len(band))]]
                for band, height in zip(bands, heights, strict=True)
            ]
        )
    return centres - side / 2


def _tile_centres(area: BaseGeometry, side: float, rng: np.random.Generator) -> Floats:
    if not area.area:
        return np.empty((0, 2))
    x0, y0, x1, y1 = area.bounds
    dx, dy = rng.uniform(0, side, 2)
    x, y = np.meshgrid(np.arange(x0 + dx, x1, side), np.arange(y0 + dy, y1, side))
    inside = shapely.contains_xy(area, x, y)
    return np.column_stack([x[inside], y[inside]])
