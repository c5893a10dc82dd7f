import numpy as np
import pandas as pd
import pytest

from tilscape.stats import regression
from tilscape.stats.cox import baseline_survival, fit_cox, proportional_hazards


def cohort(seed, n=120):
    """Skewed terms on very different scales, and many tied times."""
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.normal(2000, 10, n), rng.random(n) < 0.3, rng.lognormal(-9, 1, n)])
    time = rng.exponential(np.exp(-(x[:, 0] - 2000) / 20 - x[:, 1])).round(1)
    return x, time, rng.random(n) < 0.7


@pytest.mark.filterwarnings("ignore:Starting with pandas")
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_lifelines(seed):
    lifelines = pytest.importorskip("lifelines")
    x, time, event = cohort(seed)
    frame = pd.DataFrame(x / x.std(axis=0), columns=list("abc")).assign(time=time, event=event)
    peer = lifelines.CoxPHFitter().fit(frame, "time", "event", fit_options={"precision": 1e-10})
    fit = fit_cox(x, time, event)
    np.testing.assert_allclose(fit.coef * x.std(axis=0), peer.params_, atol=1e-4)
    np.testing.assert_allclose(fit.se * x.std(axis=0), peer.standard_errors_, atol=1e-5)
    assert fit.log_likelihood == pytest.approx(peer.log_likelihood_)


def test_three_patients_worked_by_hand():
    # The likelihood is 1 / (r + 2) × r / (r + 1), which is greatest at r = √2.
    fit = fit_cox(np.array([[0.0], [1], [0]]), [1, 2, 3], [True, True, False])
    assert fit.ratios()[0, 0] == pytest.approx(np.sqrt(2), rel=1e-4)


def test_row_order_does_not_matter():
    x, time, event = cohort(0)
    order = np.random.default_rng(1).permutation(len(x))
    shuffled = fit_cox(x[order], time[order], event[order])
    np.testing.assert_allclose(shuffled.coef, fit_cox(x, time, event).coef, rtol=1e-9)


def test_constant_and_duplicated_terms_are_named_and_leave_the_rest_unchanged():
    x, time, event = cohort(0)
    fit = fit_cox(np.column_stack([np.full(len(x), 0.1), x, 3 * x[:, 0] - x[:, 1]]), time, event)
    assert fit.term_status == (regression.CONSTANT, "ok", "ok", "ok", regression.COLLINEAR)
    assert (fit.status, fit.usable, fit.df) == (regression.CONSTANT, True, 3)
    assert np.isnan(fit.ratios()[[0, 4]]).all()
    np.testing.assert_allclose(fit.coef[1:4], fit_cox(x, time, event).coef)


def test_nearly_collinear_terms_reach_the_same_likelihood():
    x, time, event = cohort(0)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    fit = fit_cox(z[:, [0]] + z * [0, 1e-4, 1e-4], time, event)
    assert fit.status == "ok"
    assert fit.log_likelihood == pytest.approx(fit_cox(x, time, event).log_likelihood)


def test_a_group_with_no_events_has_no_ratio_and_counts_as_left_out():
    x, time, event = cohort(0)
    spared = np.arange(len(x)) < 15
    fit = fit_cox(np.column_stack([x, spared]), time, event & ~spared)
    assert fit.term_status == ("ok", "ok", "ok", regression.SEPARATION)
    assert np.isnan([fit.coef[3], fit.se[3], fit.p[3]]).all()
    rest = fit_cox(x[~spared], time[~spared], event[~spared])
    np.testing.assert_allclose(fit.coef[:3], rest.coef, rtol=1e-5)


def test_a_term_that_orders_the_deaths_has_no_ratio():
    fit = fit_cox(np.arange(20.0)[:, None], np.arange(20.0), np.ones(20, dtype=bool))
    assert fit.status == regression.SEPARATION
    assert np.isnan(fit.ratios()).all()


@pytest.mark.parametrize(
    ("events", "status"), [(0, regression.NO_EVENTS), (14, regression.TOO_MANY_TERMS)]
)
def test_too_few_events_fail(events, status):
    x = np.random.default_rng(0).normal(size=(50, 14))
    fit = fit_cox(x, np.arange(50.0), np.arange(50) < events)
    assert (fit.status, fit.usable) == (status, False)
    assert np.isnan(fit.ratios()).all()


def test_the_empty_model_has_the_likelihood_of_a_random_order():
    fit = fit_cox(np.empty((4, 0)), [0, 1, 2, 3], [True] * 4)
    assert fit.log_likelihood == pytest.approx(-np.log(24))


def test_crossing_hazards_are_noticed():
    rng = np.random.default_rng(0)
    x, event = np.column_stack([np.arange(300) % 2, rng.normal(size=300)]), np.ones(300, dtype=bool)
    time = rng.weibull(np.where(x[:, 0], 2.5, 0.7))
    trend = proportional_hazards(fit_cox(x, time, event), x, time, event)
    assert trend.test([0]).p < 1e-6 < 0.01 < trend.test([1]).p


def test_baseline_survival_is_that_of_survfit_in_r():
    x = np.array([[3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]]).T
    time, event = [2, 2, 2, 5, 3, 8, 8, 1, 9, 4, 4, 7], [1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0]
    times, survival = baseline_survival(fit_cox(x, time, event).predictor(x), time, event)
    assert list(times) == [1, 2, 3, 4, 5, 8]
    in_r = [0.825109512, 0.533722291, 0.391404962, 0.185233469, 0.114066096, 0.045849809]
    np.testing.assert_allclose(survival, in_r, rtol=1e-5)
