import math

import numpy as np
import pytest
import shapely

from tilscape.geometry.alpha import single_ring
from tilscape.geometry.hull import polygon_area


@pytest.mark.parametrize(("scale", "alpha"), [(1, 10), (10, 25), (10.1, 26)])
def test_a_right_triangle_needs_half_its_hypotenuse(scale, alpha):
    found, ring = single_ring(scale * np.array([(0, 0), (4, 0), (0, 3), (0, 3)], dtype=float), 10)
    assert (found, polygon_area(ring)) == (alpha, pytest.approx(6 * scale**2))


def test_a_ring_of_cells_must_be_filled():
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    circle = np.column_stack((np.cos(angles), np.sin(angles)))
    assert single_ring(np.concatenate((50.5 * circle, 58 * circle)), 10)[0] == 51


def test_a_bay_stays_open():
    xy = 5.0 * np.mgrid[:21, :21].reshape(2, -1).T
    alpha, ring = single_ring(xy[(xy[:, 0] <= 50) | (xy[:, 1] <= 50)], 4)
    assert (alpha, polygon_area(ring)) == (4, 7500 + 12.5)


@pytest.mark.parametrize("xy", [[(i, 2 * i) for i in range(30)], [(7, 7)] * 30])
def test_no_shape_for_cells_on_a_line(xy):
    alpha, ring = single_ring(np.array(xy, dtype=float), 10)
    assert math.isnan(alpha)
    assert len(ring) == 0


def test_the_ring_is_simple_and_holds_every_cell():
    for seed in range(30):
        xy = np.random.default_rng(seed).normal(0, (60, 25), (80, 2)).round()
        outline = shapely.Polygon(single_ring(xy, 10)[1])
        assert outline.is_valid
        assert shapely.intersects_xy(outline, xy).all()
