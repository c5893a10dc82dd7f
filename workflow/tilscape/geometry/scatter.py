"""Random points in a shape."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats

MOST_AT_ONCE = 1_000_000


def uniform_points(shape: BaseGeometry, n: int, rng: np.random.Generator) -> Floats:
    """n independent uniform points in a shape of positive area, by rejection from its box."""
    low, high = np.reshape(shape.bounds, (2, 2))
    batch = min(int(1.2 * n * np.prod(high - low) / shape.area) + 16, MOST_AT_ONCE)
    points = np.empty((0, 2))
    while len(points) < n:
        xy = rng.uniform(low, high, (batch, 2))
        points = np.concatenate([points, xy[shapely.contains_xy(shape, xy)]])
    return points[:n]
