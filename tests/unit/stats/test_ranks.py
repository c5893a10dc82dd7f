from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from tilscape.stats.ranks import jonckheere, kruskal_wallis, wilcoxon


def test_wilcoxon_is_exact_for_small_groups():
    test = wilcoxon(np.array([4.0, 5, 6]), np.array([1.0, 2, 3]))
    assert (test.p, test.effect) == pytest.approx((2 / 20, 1))


def test_wilcoxon_effect_counts_ties_as_neither():
    test = wilcoxon(np.array([1.0, 2, 2]), np.array([2.0, 3]))
    assert test.effect == pytest.approx(-4 / 6)
    assert -1 < test.lower < test.effect < test.upper < 1


def test_wilcoxon_interval_covers_the_true_effect():
    rng, truth = np.random.default_rng(0), 2 * stats.norm.cdf(0.5**0.5) - 1
    tests = [wilcoxon(rng.normal(1, 1, 50), rng.normal(0, 1, 30)) for _ in range(300)]
    assert 0.91 < np.mean([test.lower < truth < test.upper for test in tests]) < 0.99


def test_jonckheere_with_ties_uses_the_variance_over_all_permutations():
    values, level = np.array([1.0, 1, 2, 2, 2, 3]), np.array([0, 0, 1, 2, 2, 2])
    every = [jonckheere(np.array(order), level).statistic for order in permutations(values)]
    test = jonckheere(values, level)
    z = (test.statistic - np.mean(every)) / np.std(every)
    assert (test.statistic, test.p) == pytest.approx((10, 2 * stats.norm.sf(z)))


def test_kruskal_wallis_agrees_with_scipy_under_ties():
    values, group = np.random.default_rng(0).integers(0, 4, (2, 50))
    peer = stats.kruskal(*(values[group == g] for g in range(4)))
    assert kruskal_wallis(values, group).p == pytest.approx(peer.pvalue)


def test_constant_values_have_no_p():
    values, level = np.ones(6), np.arange(6) % 3
    tests = wilcoxon(values, values), jonckheere(values, level), kruskal_wallis(values, level)
    assert np.isnan([test.p for test in tests]).all()
