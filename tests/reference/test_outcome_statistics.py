"""Against R's survival, glmnet, clinfun and powerSurvEpi, on the colon trial."""

import json

import numpy as np
import pandas as pd
import pytest

from tilscape.cohort.design import CovariateEncoder
from tilscape.stats import cox, lasso, power, ranks, regression, survival


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "expected/outcomes/expected.json").read_text())


@pytest.fixture(scope="module")
def colon(data):
    colon = pd.read_csv(data / "expected/outcomes/colon.csv")
    return colon.assign(rx=pd.Categorical(colon["rx"], ["Obs", "Lev", "Lev+5FU"]))


def model(colon, name):
    """(x, time, event) of one of R's models."""
    columns = ["rx"] if "rx" in name else ["rx", "sex", "age", "nodes", "differ", "extent"]
    differ = colon["differ"].map("{:g}".format, na_action="ignore").astype("category")
    frame = colon.assign(differ=differ)[columns]
    x = CovariateEncoder.fit(frame, "drop" if "complete" in name else "fill").apply(frame).dropna()
    time, event = colon.loc[x.index, "time"].to_numpy(), colon.loc[x.index, "status"].to_numpy() > 0
    if "capped" in name:
        time, event = np.minimum(time, 1826), event & (time <= 1826)
    return x.to_numpy(), time, event


@pytest.mark.parametrize(
    "name", ["cox_rx", "cox_rx_capped_at_1826_days", "cox_complete_cases", "cox_missing_filled"]
)
def test_cox_models(colon, expected, name):
    x, time, event = model(colon, name)
    wanted, terms = expected[name], pd.DataFrame(expected[name]["terms"])
    fit = cox.fit_cox(x, time, event)
    assert (fit.status, len(x), event.sum()) == ("ok", wanted["n"], wanted["events"])
    assert fit.log_likelihood == pytest.approx(wanted["log_likelihood"], abs=1e-6)
    np.testing.assert_allclose(fit.coef, terms["coef"], atol=1e-6)
    np.testing.assert_allclose(fit.se, terms["se"], atol=1e-6)
    np.testing.assert_allclose(fit.p, terms["p"], rtol=1e-4)
    for kind, test in cox.global_tests(fit, x, time, event).items():
        assert test.statistic == pytest.approx(wanted[kind], abs=1e-4)
    trend = cox.proportional_hazards(fit, x, time, event)
    np.testing.assert_allclose([trend.test([j]).p for j in terms.index], terms["ph_p"], rtol=1e-4)
    c = survival.concordance(time, event, fit.predictor(x))
    assert (c.value, c.se) == pytest.approx((wanted["concordance"], wanted["concordance_se"]))


def test_added_value(colon, expected):
    x, time, event = model(colon, "cox_complete_cases")
    fits = cox.fit_cox(x, time, event), cox.fit_cox(x[:, 2:], time, event)
    test, wanted = regression.likelihood_ratio(*fits), expected["added_value_of_rx"]
    assert (test.statistic, test.df) == pytest.approx((wanted["chi2"], wanted["df"]))


def test_log_rank(colon, expected):
    test = survival.log_rank(colon["time"], colon["status"], colon["rx"].cat.codes)
    assert (test.statistic, test.df) == pytest.approx((expected["log_rank_rx"]["chi2"], 2))


def test_kaplan_meier(colon, expected):
    for row in expected["kaplan_meier_log_log"]:
        arm = colon[colon["rx"] == row["rx"]]
        curve = survival.kaplan_meier(arm["time"], arm["status"])
        last = np.flatnonzero(curve.time <= row["time"])[-1]
        assert curve.at_risk_at(row["time"]) == row["at_risk"]
        found = curve.at(row["time"]), curve.lower[last], curve.upper[last]
        assert found == pytest.approx((row["survival"], row["lower"], row["upper"]))


def test_lasso(colon, expected):
    wanted, rows = expected["lasso_standardized_lambda_0.04"], colon.dropna()
    z = regression.standardise(rows[list(wanted)].to_numpy())[0]
    likelihood = cox.PartialLikelihood.of(z, rows["time"], rows["status"])
    beta = lasso.lasso_path(likelihood, len(z), np.ones(len(wanted), dtype=bool), [0.04])[0]
    np.testing.assert_allclose(beta, list(wanted.values()), atol=0.001)
    assert list(beta == 0) == [value == 0 for value in wanted.values()]


def test_jonckheere(colon, expected):
    rows = colon.dropna()
    test = ranks.jonckheere((rows["age"] + rows["id"] / 1000).to_numpy(), rows["differ"].to_numpy())
    wanted = expected["jonckheere_age_plus_id_over_1000_by_differ_complete_cases"]
    assert (test.statistic, test.p) == pytest.approx((wanted["statistic"], wanted["p_two_sided"]))


def test_freedman_power(expected):
    case = expected["freedman_power"]
    events = case["n_per_group"] * sum(case["event_share"])
    found = power.freedman_power(events, case["hazard_ratio"], case["alpha"])
    assert found == pytest.approx(case["power"])
    ratio = power.detectable_between_halves(events, case["alpha"], case["power"])
    assert 1 / ratio == pytest.approx(case["hazard_ratio"])
