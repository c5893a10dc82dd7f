"""Multiplicity, power, splines and the lasso."""

import numpy as np
import pytest

from tests.outcome_cohorts import follow_up
from tilscape.stats import cox, lasso, logistic, multiplicity, power, splines


def test_corrections_skip_missing_values():
    p = np.array([0.04, np.nan, 0.01, 0.03, 0.5])
    stepped = [0.16 / 3, np.nan, 0.04, 0.16 / 3, 0.5]
    np.testing.assert_allclose(multiplicity.benjamini_hochberg(p), stepped)
    np.testing.assert_allclose(multiplicity.bonferroni(p), [0.16, np.nan, 0.04, 0.12, 1])


def test_the_detectable_ratio_is_detected_as_often_as_stated():
    rng, found = np.random.default_rng(0), []
    for _ in range(400):
        x = rng.normal(size=(150, 1))
        time = rng.exponential(power.detectable_per_sd(150, 0.05, 0.8) ** -x[:, 0])
        found.append(cox.fit_cox(x, time, np.ones(150, dtype=bool)).p[0] < 0.05)
    assert np.mean(found) == pytest.approx(0.8, abs=0.07)


def test_nothing_is_detectable_between_halves_with_five_events():
    assert np.isnan(power.detectable_between_halves(5, 0.05, 0.8))


def test_a_spline_is_curved_only_between_its_outer_knots():
    x = np.linspace(-5, 10, 151)
    bend = np.abs(np.diff(splines.spline_basis(x, [0, 1, 3, 5]), 2, axis=0)).max(axis=1)
    inside = (x[1:-1] > -0.05) & (x[1:-1] < 5.05)
    assert bend[~inside].max() < 1e-12 < bend[inside].min()


def test_lasso_meets_the_conditions_for_an_optimum():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(200, 6))
    objective = logistic.Likelihood.of(z, rng.logistic(size=200) < 1 + z[:, 0] - z[:, 1])
    beta = lasso.lasso_path(objective, 200, np.arange(7) > 0, [0.06])[0]
    slope = objective(beta)[1] / 200
    assert list(np.flatnonzero(beta)) == [0, 1, 2]
    np.testing.assert_allclose(slope[:3], [0, 0.06, -0.06], atol=1e-5)
    assert np.abs(slope[3:]).max() < 0.06


def test_cross_validation_keeps_the_signal_and_shrinks_the_noise():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(300, 8))
    time, dead = follow_up(z[:, 0], rng).values()
    _, beta = lasso.cross_validated_lasso(
        lambda rows: cox.PartialLikelihood.of(z[rows], time[rows], dead[rows]),
        np.ones(8, dtype=bool),
        np.arange(300) % 5,
    )
    assert beta[0] > 0.7
    assert np.abs(beta[1:]).sum() < np.abs(cox.fit_cox(z, time, dead).coef[1:]).sum() / 2
