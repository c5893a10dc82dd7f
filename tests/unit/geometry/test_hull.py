import math

import numpy as np
import pytest
import shapely

from tilscape.geometry.ellipse import semi_axes
from tilscape.geometry.hull import convex_hull, perimeter, polygon_area


def test_hull_of_a_triangle_with_inner_collinear_and_repeated_points():
    hull = convex_hull(np.array([(1, 1), (4, 0), (0, 3), (2, 0), (0, 0), (4, 0)], dtype=float))
    assert hull.tolist() == [[0, 0], [4, 0], [0, 3]]
    assert (polygon_area(hull), perimeter(hull)) == (6, 12)


@pytest.mark.parametrize("xy", [[], [(1, 1)], [(1, 1)] * 4, [(0, 0), (2, 2), (1, 1)]])
def test_degenerate_sets_have_no_area(xy):
    assert polygon_area(convex_hull(np.array(xy, dtype=float).reshape(-1, 2))) == 0


@pytest.mark.parametrize("n", [3, 10, 500])
def test_hull_agrees_with_shapely_far_from_the_origin(n):
    xy = np.random.default_rng(n).normal(1e6, 50, (n, 2))
    assert polygon_area(convex_hull(xy)) == pytest.approx(shapely.multipoints(xy).convex_hull.area)


def test_ellipse_of_a_tilted_cross():
    # Variances along the diagonals are 16/3 and 4/3, and χ² is 2 at this level.
    xy = np.array([(2, 2), (-2, -2), (1, -1), (-1, 1)], dtype=float)
    assert semi_axes(xy, 1 - math.exp(-1)) == pytest.approx(np.sqrt([32 / 3, 8 / 3]))
