"""What the Cox and logistic fits share: the result, the screening of terms and Newton's method."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from tilscape.base.arrays import Bools, Floats
from tilscape.base.jit import kernel

OK = "ok"
NO_EVENTS = "no events"
TOO_MANY_TERMS = "too many terms for the events"
NO_CONVERGENCE = "did not converge"
CONSTANT = "constant"
COLLINEAR = "collinear with other terms"
SEPARATION = "separation: the estimate is infinite"

Z_95 = 1.959963984540054

# From coefficients to the log-likelihood, its gradient and the information matrix.
Objective = Callable[[Floats], tuple[float, Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Fit:
    """A regression. A term that cannot be estimated has a reason and a missing coefficient.

    `status` is `ok` only if every term is. A constant, collinear or separated term leaves the
    other terms, the likelihood and `predictor` valid: `usable` says whether that much holds.
    """

    status: str
    term_status: tuple[str, ...]
    weights: Floats  # the coefficients as fitted: 0 if left out, large but finite if separated
    covariance: Floats
    log_likelihood: float
    intercept: float = 0.0

    @property
    def usable(self) -> bool:
        return math.isfinite(self.log_likelihood)

    @property
    def estimated(self) -> Bools:
        return np.array([status == OK for status in self.term_status], dtype=bool)

    @property
    def df(self) -> int:
        """The number of terms that were fitted."""
        return sum(status in (OK, SEPARATION) for status in self.term_status)

    @property
    def coef(self) -> Floats:
        return np.where(self.estimated, self.weights, np.nan)

    @property
    def se(self) -> Floats:
        return np.sqrt(np.where(self.estimated, np.diag(self.covariance), np.nan))

    @property
    def p(self) -> Floats:
        """Wald's two-sided p-value for each term."""
        return normal_p(self.coef / self.se)

    def ratios(self) -> Floats:
        """A row a term: the hazard or odds ratio and the ends of its 95% Wald interval."""
        with np.errstate(over="ignore"):
            return np.exp(self.coef[:, None] + np.outer(self.se, [0.0, -Z_95, Z_95]))

    def predictor(self, x: Floats) -> Floats:
        """The linear predictor: a log hazard ratio against x = 0, or the log odds."""
        return self.intercept + np.asarray(x, dtype=float) @ self.weights


@dataclass(frozen=True)
class ChiSquare:
    """A test whose statistic is χ² under the null hypothesis."""

    statistic: float
    df: int

    @property
    def p(self) -> float:
        if self.df < 1 or math.isnan(self.statistic):
            return math.nan
        return float(special.chdtrc(self.df, max(self.statistic, 0.0)))


@dataclass(frozen=True, eq=False)
class Optimum:
    beta: Floats
    log_likelihood: float
    covariance: Floats
    step: Floats  # the Newton step not taken, which stays large for an infinite coefficient


def normal_p(z: Floats | float) -> Floats:
    """The two-sided tail area of the standard normal distribution."""
    return 2 * special.ndtr(-np.abs(z))


def likelihood_ratio(full: Fit, reduced: Fit) -> ChiSquare:
    """The test of nested Cox models on the same patients; missing if either is not usable."""
    return ChiSquare(2 * (full.log_likelihood - reduced.log_likelihood), full.df - reduced.df)


def failed(status: str, terms: int) -> Fit:
    """A fit with no estimates."""
    unknown = np.full((terms, terms), np.nan)
    return Fit(status, (status,) * terms, np.full(terms, np.nan), unknown, math.nan)


def standardise(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Z-scores, means and scales of the columns. A constant column becomes zeros, with scale 0."""
    if not np.isfinite(x).all():
        raise ValueError("A model's terms must be finite; leave out or fill missing values first.")
    mean = x.mean(axis=0)
    centred = x - mean
    scale = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(x))
    scale[scale <= 1e-10 * np.abs(mean)] = 0.0
    return centred / np.where(scale > 0, scale, np.inf), mean, scale


@kernel
def independent(gram: Floats, tolerance: float) -> Bools:
    """Which columns add to those before them, by Gaussian elimination of their Gram matrix."""
    rest = gram.copy()
    size = len(rest)
    keep = np.zeros(size, np.bool_)
    for j in range(size):
        if rest[j, j] > tolerance:
            keep[j] = True
            for row in range(j + 1, size):
                for column in range(j + 1, size):
                    rest[row, column] -= rest[row, j] * rest[j, column] / rest[j, j]
    return keep


def maximise(objective: Objective, beta: Floats, iterations: int = 200) -> Optimum | None:
    """Newton's method with step halving, until a step would gain nothing; None if it fails."""
    value, gradient, information = objective(beta)
    for _ in range(iterations):
        try:
            covariance = np.linalg.inv(information)
        except np.linalg.LinAlgError:
            return None
        step = covariance @ gradient
        if abs(gradient @ step) < 1e-10:
            return Optimum(beta, value, covariance, step)
        step = step * min(1.0, 5.0 / np.abs(step).max())
        for _ in range(30):
            trial = objective(beta + step)
            if trial[0] >= value - 1e-12 * abs(value):
                break
            step = step / 2
        else:
            return None
        beta = beta + step
        value, gradient, information = trial
    return None


def in_original_units(optimum: Optimum, scale: Floats, keep: Bools, infinite: Bools) -> Fit:
    """The fit of all the terms, from the optimum over the z-scores of those kept."""
    weights, covariance = np.zeros(len(keep)), np.full((len(keep), len(keep)), np.nan)
    weights[keep] = optimum.beta / scale[keep]
    covariance[np.ix_(keep, keep)] = optimum.covariance / np.outer(scale[keep], scale[keep])
    statuses = np.where(scale > 0, COLLINEAR, CONSTANT).astype(object)
    statuses[keep] = np.where(infinite, SEPARATION, OK).astype(object)
    status = next((status for status in statuses if status != OK), OK)
    return Fit(status, tuple(statuses), weights, covariance, optimum.log_likelihood)
