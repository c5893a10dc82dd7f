import numpy as np
import pytest

from tilscape.stats.logistic import ONE_CLASS, fit_firth, penalised_likelihood_ratio


def test_a_two_by_two_table_gains_a_half_in_each_cell():
    counts = [6, 2, 0, 5]
    fit = fit_firth(np.repeat([0.0, 0, 1, 1], counts)[:, None], np.repeat([0, 1, 0, 1], counts))
    assert fit.ratios()[0, 0] == pytest.approx((5.5 / 0.5) / (2.5 / 6.5), rel=1e-4)
    assert fit.intercept == pytest.approx(np.log(2.5 / 6.5), rel=1e-4)


def test_separated_classes_give_the_estimates_and_test_of_logistf_in_r():
    x = np.column_stack([[3.0, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8], np.arange(1, 13)])
    y = np.arange(12) >= 6
    fit = fit_firth(x, y)
    np.testing.assert_allclose(
        [fit.intercept, *fit.coef], [-4.516019, -0.252225, 0.896782], atol=1e-4
    )
    assert penalised_likelihood_ratio(fit, x, y, 1).p == pytest.approx(0.00193229582, rel=1e-6)


def test_standard_error_is_near_woolfs_in_a_large_table():
    counts = np.array([600, 200, 300, 500])
    fit = fit_firth(np.repeat([0.0, 0, 1, 1], counts)[:, None], np.repeat([0, 1, 0, 1], counts))
    assert fit.se[0] == pytest.approx(np.sqrt((1 / counts).sum()), rel=1e-3)


def test_a_duplicated_term_has_no_test():
    x, y = np.arange(20.0)[:, None] * [1, 2], np.arange(20) % 3 == 0
    assert np.isnan(penalised_likelihood_ratio(fit_firth(x, y), x, y, 1).p)


def test_one_class_fails():
    assert fit_firth(np.arange(5.0)[:, None], np.ones(5, dtype=bool)).status == ONE_CLASS
