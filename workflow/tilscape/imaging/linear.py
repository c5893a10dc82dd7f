"""A linear classifier as plain arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from tilscape.base.arrays import Floats, Ints


class Linear(NamedTuple):
    weights: Floats  # (features, classes), for features in their own units
    intercepts: Floats

    def probabilities(self, x: NDArray) -> Floats:
        return softmax(x @ self.weights + self.intercepts, axis=1)

    def is_sound(self, features: int, classes: int) -> bool:
        shapes = (self.weights.shape, self.intercepts.shape) == ((features, classes), (classes,))
        return shapes and all(np.isfinite(array).all() for array in self)


def fit_linear(x: Floats, labels: Ints) -> Linear:
    """Ridge-penalised multinomial logistic regression on z-scores.

    `labels` hold each of 0, 1, … at least once.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    if not labels.any():
        return Linear(np.zeros((x.shape[1], 1)), np.zeros(1))
    scaler = StandardScaler().fit(x)
    fitted = LogisticRegression(max_iter=1000)
    fitted.fit(scaler.transform(x), labels)
    weights, intercepts = (fitted.coef_ / scaler.scale_).T, fitted.intercept_
    if len(intercepts) == 1:  # of two classes, only the second's odds are given
        weights, intercepts = np.pad(weights, ((0, 0), (1, 0))), np.pad(intercepts, (1, 0))
    return Linear(weights, intercepts - scaler.mean_ @ weights)
