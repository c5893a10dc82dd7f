import numpy as np
import pytest
from scipy.stats import multivariate_normal

from tilscape.stats.mrmr import mutual_information, select_mrmr
from tilscape.stats.qda import fit_qda
from tilscape.stats.roc import area_under_roc, sensitivity_at


def test_mutual_information_of_a_gaussian_pair():
    assert mutual_information(np.array([0, 0.75])) == pytest.approx([0, np.log(2)])


def test_mrmr_prefers_a_new_weak_feature_to_an_echo_of_a_strong_one():
    strong, weak, noise = np.random.default_rng(0).normal(size=(3, 500))
    x = np.column_stack([strong + 0.3 * noise, strong, weak])
    assert select_mrmr(x, 2 * strong + weak > 0, 2).tolist() == [1, 2]


def test_mrmr_skips_constants_and_copies():
    signal = np.arange(10.0)
    x = np.column_stack([np.full(10, 0.1), signal, 3 - 2 * signal])
    assert select_mrmr(x, signal > 4, 3).tolist() == [1]


def test_mrmr_does_not_take_classes_to_be_ordered():
    labels, noise = np.tile([0, 1, 2], 50), np.random.default_rng(0).normal(size=(2, 150))
    x = np.column_stack([labels + 3 * noise[0], (labels == 1) + 0.1 * noise[1]])
    assert select_mrmr(x, labels, 1).tolist() == [1]


def test_qda_shrinks_each_class_as_stated():
    x, positive = np.array([[0.0], [2], [4], [10], [11], [12]]), np.arange(6) > 2
    low, high = fit_qda(x, positive, shrinkage=0.2)
    assert (low.mean[0], high.mean[0]) == (2, 11)
    assert low.covariance[0, 0] == pytest.approx(0.6 * 4 + 0.4)


def test_qda_density_is_the_gaussians():
    x = np.random.default_rng(0).normal(size=(40, 3)) @ np.triu(np.ones((3, 3)))
    gaussian = fit_qda(x, np.arange(40) < 20, 0.1)[0]
    exact = multivariate_normal(gaussian.mean, gaussian.covariance).logpdf(x)
    assert gaussian.log_density(x) == pytest.approx(exact + 1.5 * np.log(2 * np.pi))


def test_qda_copes_with_more_columns_than_rows_and_with_copies():
    positive = np.arange(6) < 3
    x = np.tile(np.column_stack([positive, np.arange(6) % 2]), 5).astype(float)
    low, high = fit_qda(x, positive, 0.001)
    assert ((high.log_density(x) > low.log_density(x)) == positive).all()


def test_area_counts_ties_as_half():
    score, positive = np.array([1.0, 2, 2, 3]), np.array([False, False, True, True])
    area = area_under_roc(score, positive)
    assert area.value == 3.5 / 4
    assert area.se == pytest.approx(np.sqrt(2 * np.var([0.75, 1], ddof=1) / 2))
    assert sensitivity_at(np.array([0, 0.25, 0.5, 1]), score, positive).tolist() == [
        0.5,
        0.75,
        1,
        1,
    ]
