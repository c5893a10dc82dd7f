import numpy as np
import pytest

from tilscape.stats.survival import concordance, cumulative_incidence, kaplan_meier, log_rank


def test_kaplan_meier_keeps_time_zero_and_counts_the_censored_at_risk():
    curve = kaplan_meier([0, 2, 2, 3, 5], [True, True, False, True, False])
    np.testing.assert_allclose(curve.at([0, 1, 2, 3, 9]), [0.8, 0.8, 0.6, 0.3, 0.3])
    assert list(curve.at_risk_at([0, 2, 2.5, 6])) == [5, 4, 2, 0]
    assert curve.median == 3


def test_median_is_midway_on_a_plateau_and_missing_if_never_reached():
    assert kaplan_meier([1, 2, 4, 8], [True] * 4).median == 3
    assert np.isnan(kaplan_meier([1, 2, 4], [True, False, False]).median)


def test_cumulative_incidence_is_a_plain_share_without_censoring():
    event = np.array([True, False, True, False])
    _, risk = cumulative_incidence([1, 2, 3, 4], event, ~event)
    np.testing.assert_allclose(risk, [0.25, 0.25, 0.5, 0.5])


def test_cumulative_incidence_passes_on_the_weight_of_the_censored():
    _, risk = cumulative_incidence([1, 2, 3, 4], [0, 0, 1, 0], [1, 0, 0, 0])
    np.testing.assert_allclose(risk, [0, 0, 0.75 / 2, 0.75 / 2])


def test_log_rank_worked_by_hand():
    # Group a has 2 deaths against 1/2 + 1/3 expected, with variance 1/4 + 2/9.
    test = log_rank([1, 2, 3, 4], [True] * 4, np.array(list("aabb")))
    assert (test.statistic, test.df) == pytest.approx(((7 / 6) ** 2 / (17 / 36), 1))


@pytest.mark.parametrize(("event", "group"), [([0, 0], [0, 1]), ([1, 1], [0, 0]), ([], [])])
def test_log_rank_with_nothing_to_compare_has_no_p(event, group):
    assert np.isnan(log_rank(np.arange(len(event)), event, np.array(group)).p)


@pytest.mark.parametrize("seed", range(4))
def test_concordance_is_that_of_every_pair(seed):
    rng = np.random.default_rng(seed)
    time, event, risk = rng.integers(0, 8, 60), rng.random(60) < 0.6, rng.integers(0, 5, 60)
    first = event[:, None] & ((time[:, None] < time) | ((time[:, None] == time) & ~event))
    right = (np.sign(risk[:, None] - risk) + 1) / 2
    assert concordance(time, event, risk).value == pytest.approx(right[first].mean())


def test_concordance_without_pairs_is_missing():
    assert np.isnan(concordance([1, 2], [False, False], np.array([1.0, 2.0])).value)
