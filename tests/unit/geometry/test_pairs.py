import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tilscape.geometry.neighbours import mean_neighbour_distance, nearest_distances
from tilscape.geometry.pairs import close_pairs

RNG = np.random.default_rng(0)
LAYOUTS = {
    "uniform": RNG.uniform(-200, 200, (400, 2)),
    "lattice with duplicates": RNG.integers(0, 20, (300, 2)) * 5.0,
    "vertical line": np.c_[np.zeros(80), RNG.uniform(0, 500, 80)],
    "horizontal line": np.c_[RNG.uniform(0, 500, 80), np.ones(80)],
    "far apart": np.r_[RNG.normal(0, 20, (100, 2)), RNG.normal(1e9, 20, (100, 2))],
    "one place": np.ones((5, 2)),
    "two points": np.array([(0.0, 0.0), (9.0, 12.0)]),
}
every_layout = pytest.mark.parametrize("xy", LAYOUTS.values(), ids=LAYOUTS)


@every_layout
def test_close_pairs_are_those_of_a_full_comparison(xy):
    distance = cdist(xy, xy)
    i, j, found = close_pairs(xy, 15)
    expected = np.argwhere(np.triu(distance <= 15, 1)).tolist()
    assert sorted(map(sorted, np.c_[i, j].tolist())) == expected
    assert found == pytest.approx(distance[i, j])


def test_no_points_have_no_pairs_and_no_nearest():
    assert len(close_pairs(np.empty((0, 2)), 5)[0]) == 0
    assert nearest_distances(np.zeros((1, 2)), np.empty((0, 2))) == [np.inf]


@every_layout
def test_mean_neighbour_distance_is_that_of_a_full_comparison(xy):
    xy = xy[np.argsort(xy[:, 0])]
    expected = np.sort(cdist(xy, xy))[:, 1].mean()
    assert mean_neighbour_distance(*xy.T.copy()) == pytest.approx(expected, rel=1e-12)


@every_layout
def test_nearest_target_is_found_from_near_and_far(xy):
    queries = np.r_[np.random.default_rng(1).normal(0, 1000, (200, 2)), xy + 1.5]
    assert nearest_distances(queries, xy) == pytest.approx(cdist(queries, xy).min(axis=1))
