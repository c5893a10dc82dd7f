"""Quadratic discriminant analysis of two classes."""

from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Gaussian:
    mean: Floats
    covariance: Floats

    def log_density(self, x: Floats) -> Floats:
        """At each row of `x`, less the constant that all Gaussians of this dimension share."""
        root = np.linalg.cholesky(self.covariance)
        whitened = np.einsum("ij,kj->ik", x - self.mean, np.linalg.inv(root))
        return -0.5 * (whitened**2).sum(axis=1) - np.log(np.diag(root)).sum()


def fit_qda(x: Floats, positive: Bools, shrinkage: float) -> tuple[Gaussian, Gaussian]:
    """The negative and the positive class, each of two rows or more, from columns of unit scale.

    A class of m rows and p columns has the covariance (1 − w)·S + w·I, where S is its own and
    w = shrinkage + (1 − shrinkage)·p / (m + p). So it can be inverted with few rows, collinear
    columns or a column that is constant within the class.
    """

    def gaussian(rows: Floats) -> Gaussian:
        own = (1 - shrinkage) * len(rows) / sum(rows.shape)
        return Gaussian(rows.mean(axis=0), own * np.cov(rows.T) + (1 - own) * np.eye(x.shape[1]))

    return gaussian(x[~positive]), gaussian(x[positive])
