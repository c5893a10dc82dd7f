import itertools

import numpy as np
import pytest

from tilscape.geometry.matching import match_points


def on_a_line(*x):
    return np.column_stack([x, np.zeros(len(x))])


def test_the_closest_pair_is_given_up_to_match_more():
    first, second = match_points(on_a_line(0, 4), on_a_line(3, 7), 3)
    assert (first.tolist(), second.tolist()) == ([0, 1], [0, 1])


def test_a_point_takes_only_its_nearer_suitor():
    first, second = match_points(on_a_line(0, 50), on_a_line(2, 0, 100), 5)
    assert (first.tolist(), second.tolist()) == ([0], [1])


@pytest.mark.parametrize("sizes", [(0, 0), (0, 2), (2, 0)])
def test_nothing_to_match(sizes):
    assert match_points(np.zeros((sizes[0], 2)), np.zeros((sizes[1], 2)), 5)[0].size == 0


@pytest.mark.parametrize("seed", range(10))
def test_no_assignment_is_better(seed):
    a, b = np.random.default_rng(seed).uniform(0, 10, (2, 5, 2))
    distance = np.linalg.norm(a[:, None] - b, axis=2)
    options = [distance[range(5), order] for order in itertools.permutations(range(5))]
    best = min((-(d <= 4).sum(), d[d <= 4].sum()) for d in options)
    found = distance[match_points(a, b, 4)]
    assert (-len(found), found.sum()) == pytest.approx(best)
