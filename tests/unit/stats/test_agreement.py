import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from tilscape.stats import contingency
from tilscape.stats.agreement import cohen_kappa, intraclass_correlation, pairwise_kappa, spearman
from tilscape.stats.means import welch_t


def test_kappa_of_a_small_table():
    found = cohen_kappa(np.array([[20, 5], [10, 15]]))
    assert found.estimate == pytest.approx((0.7 - 0.5) / 0.5)
    # With two grades, the test of κ is Pearson's.
    assert found.p == pytest.approx(stats.chi2_contingency([[20, 5], [10, 15]], False).pvalue)


@pytest.mark.parametrize("weights", [None, "quadratic"])
def test_kappa_and_its_interval_agree_with_resampling(weights):
    rng = np.random.default_rng(0)
    counts = np.array([[60, 20, 4], [25, 70, 22], [3, 18, 50]])
    a, b = np.repeat(np.indices((3, 3)).reshape(2, -1), counts.ravel(), axis=1)
    found = cohen_kappa(counts, bool(weights))
    assert found.estimate == pytest.approx(cohen_kappa_score(a, b, weights=weights))
    tables = rng.multinomial(counts.sum(), counts.ravel() / counts.sum(), 1000).reshape(-1, 3, 3)
    spread = np.std([cohen_kappa(table, bool(weights)).estimate for table in tables])
    assert (found.upper - found.lower) / 3.92 == pytest.approx(spread, rel=0.07)


def test_a_reader_who_gives_one_grade_has_no_kappa():
    assert cohen_kappa(np.array([[5, 5], [0, 0]])).status == "no variation"


def test_spearman_and_welch_match_scipy():
    a, b = np.random.default_rng(0).integers(0, 5, (2, 40)).astype(float)
    found = spearman(a, a + b)
    assert (found.estimate, found.p) == pytest.approx(tuple(stats.spearmanr(a, a + b)))
    ours, theirs = welch_t(a[:9], 3 * b), stats.ttest_ind(a[:9], 3 * b, equal_var=False)
    assert (ours.p, ours.lower, ours.upper) == pytest.approx(
        (theirs.pvalue, *theirs.confidence_interval())
    )


def test_intraclass_correlation_on_paper():
    # Mean squares are 32 between and 2 within. The lone last value is left out.
    values, group = np.array([1.0, 3, 5, 7, 9, 11, 99]), np.array([0, 0, 1, 1, 2, 2, 3])
    found = intraclass_correlation(values, group)
    assert found.estimate == pytest.approx(30 / 34)
    assert found.p == pytest.approx(stats.f.sf(16, 2, 3))
    assert found.lower < found.estimate < found.upper


def test_pairwise_kappa_on_paper():
    found = pairwise_kappa(np.array([[2, 0], [0, 2], [1, 1], [2, 0], [0, 3]]))
    assert found.estimate == pytest.approx((0.8 - 0.5) / 0.5)


def test_trend_is_pearsons_with_two_columns_and_blind_to_a_u_shape():
    two = np.array([[10, 3], [4, 9], [6, 6]])
    pearson = stats.chi2_contingency(two).statistic
    assert contingency.cochran_armitage(two) == pytest.approx(pearson)
    assert contingency.pearson(two) == pytest.approx(pearson)
    assert contingency.cochran_armitage(np.array([[9, 0, 9], [0, 18, 0]])) == pytest.approx(0)


def test_shuffled_p_is_the_exact_one():
    counts = np.array([[3, 0, 0], [0, 0, 3]])
    p = contingency.shuffled_p(contingency.cochran_armitage, counts, np.random.default_rng(0))
    assert contingency.is_sparse(counts)
    assert p == pytest.approx(2 / 20, abs=0.01)
