import numpy as np
import pytest
import shapely
from shapely.affinity import translate

from tilscape.geometry.edges import edges_of, isotropic_weights, look_around, make_outline
from tilscape.geometry.edges_translation import overlap_table, translation_weight
from tilscape.geometry.scatter import uniform_points
from tilscape.simulate.whole_slides import ragged_tissue

SQUARE = shapely.box(0, 0, 100, 100)
HOLED = shapely.box(-200, -200, 300, 300) - SQUARE
RAGGED = ragged_tissue(0.5, np.random.default_rng(3)).tissue - shapely.box(400, 0, 410, 2000)


def weight_and_depth(shape, x, y, r):
    outline, weight = make_outline(edges_of([shape], 60.0)[0], 60.0), np.empty(1)
    near, depth, angle = look_around(outline, float(x), float(y))
    isotropic_weights(outline.near, near, angle, np.array([1 / r]), 1, weight)
    return weight[0], depth


@pytest.mark.parametrize(
    ("shape", "x", "y", "r", "share"),
    [
        (SQUARE, 50, 50, 40, 1),
        (SQUARE, 10, 50, 20, 2 / 3),  # the edge cuts off 120°
        (SQUARE, 10, 10, 20, 5 / 12),  # two such arcs, which share 30°
        (SQUARE, 0, 50, 20, 1 / 2),
        (SQUARE, 100, 100, 20, 1 / 4),
        (SQUARE, 0, 0, 20, 1 / 4),
        (HOLED, -10, 50, 20, 2 / 3),
        (HOLED, 0, 0, 20, 3 / 4),
        (SQUARE | shapely.box(-100, -100, 0, 0), 0, 0, 20, 1 / 2),  # pieces that touch at a point
        (shapely.box(0, 0, 1, 1), 0.5, 0.5, 20, 1 / 100),  # the cap
    ],
)
def test_isotropic_weights_worked_on_paper(shape, x, y, r, share):
    assert weight_and_depth(shape, x, y, r)[0] == pytest.approx(1 / share, rel=1e-6)


def test_isotropic_weights_and_depths_in_ragged_tissue_with_holes():
    rng = np.random.default_rng(0)
    rim = RAGGED - RAGGED.buffer(-50)
    for x, y in np.r_[uniform_points(rim, 60, rng), shapely.get_coordinates(RAGGED)[::7]]:
        r, point = rng.uniform(5, 60), shapely.Point(x, y)
        circle = point.buffer(r, quad_segs=512).exterior
        weight, depth = weight_and_depth(RAGGED, x, y, r)
        share = max((circle & RAGGED).length / circle.length, 0.01)
        assert 1 / weight == pytest.approx(share, abs=1e-4)
        assert depth == pytest.approx(point.distance(RAGGED.boundary), abs=1e-6)


@pytest.mark.parametrize("shape", [SQUARE, HOLED, RAGGED, shapely.box(0, 0, 30, 900)])
def test_translation_weights_are_area_over_overlap(shape):
    table = overlap_table(edges_of([shape], 20.0)[0], shape.area, 20.0)
    for dx, dy in [(0.0, 0.0), (-20.0, 0.0), *np.random.default_rng(0).uniform(-14, 14, (20, 2))]:
        expected = shape.area / (shape & translate(shape, dx, dy)).area
        assert translation_weight(table, 20.0, dx, dy) == pytest.approx(expected, rel=0.005)


def test_each_shape_keeps_its_own_edges_with_the_inside_on_the_left():
    shapes = [HOLED, shapely.Polygon(), SQUARE.reverse(), RAGGED]
    areas = [(e[:, 0] * e[:, 3] - e[:, 2] * e[:, 1]).sum() / 2 for e in edges_of(shapes, 10.0)]
    assert areas == pytest.approx(shapely.area(shapes))
