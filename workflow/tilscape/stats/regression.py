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
    def fitted(self) -> Bools:
        return np.array([status in (OK, SEPARATION) for status in self.term_status], dtype=bool)

    @property
    def df(self) -> int:
        return int(self.fitted.sum())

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
    inflation: float = 1.0  # its mean under the null hypothesis over df, in a small sample

    @property
    def p(self) -> float:
        if self.df < 1 or math.isnan(self.statistic):
            return math.nan
        return float(special.chdtrc(self.df, max(self.statistic, 0.0) / self.inflation))


@dataclass(frozen=True, eq=False)
class Optimum:
    beta: Floats
    log_likelihood: float
    covariance: Floats
    step: Floats  # the last Newton step, which stays large for an infinite coefficient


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
def _orthonormal(gram: Floats) -> Floats:
    """Gram-Schmidt's weights, a column each; zeros for a column that those before it span."""
    size = len(gram)
    basis, reach = np.zeros((size, size)), np.zeros((size, size))  # reach is gram @ basis
    for j in range(size):
        rest = gram[j, j]
        for earlier in range(j):
            rest -= reach[j, earlier] ** 2
        if rest < 1e-9:
            continue
        for row in range(size):
            weight, overlap = 1.0 if row == j else 0.0, gram[row, j]
            for earlier in range(j):
                weight -= reach[j, earlier] * basis[row, earlier]
                overlap -= reach[j, earlier] * reach[row, earlier]
            basis[row, j], reach[row, j] = weight / np.sqrt(rest), overlap / np.sqrt(rest)
    return basis


def whitening(correlation: Floats) -> tuple[Bools, Floats]:
    """Which z-scored columns add to those before them, and the map to uncorrelated ones.

    Fitting on those keeps Newton's method exact where terms are nearly collinear. The map is
    triangular, so holding the last new columns at zero drops the last terms.
    """
    basis = _orthonormal(correlation)
    keep = np.diag(basis) > 0
    return keep, basis[:, keep]


def maximise(objective: Objective, beta: Floats, iterations: int = 200) -> Optimum | None:
    """Newton's method with step halving, until a step would gain nothing; None if it fails."""
    value, gradient, information = objective(beta)
    for _ in range(iterations):
        try:
            covariance = np.asarray(np.linalg.inv(information), dtype=float)
        except np.linalg.LinAlgError:
            return None
        step = covariance @ gradient
        if abs(gradient @ step) < 1e-10:
            return Optimum(beta + step, value, covariance, step)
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


def in_original_units(optimum: Optimum, scale: Floats, keep: Bools, basis: Floats) -> Fit:
    """The fit of all the terms, from the optimum over their whitened z-scores.

    A term is infinite if the likelihood still rises along it or has gone flat. At a true maximum
    the last step is under 1e-5 standard errors.
    """
    back = basis / np.where(keep, scale, np.inf)[:, None]
    covariance, usual = back @ optimum.covariance @ back.T, (back**2).sum(axis=1)
    variance = np.diag(covariance)
    infinite = (
        ((back @ optimum.step) ** 2 > 1e-4 * usual) | (variance > 1e6 * usual) | (variance <= 0)
    )
    statuses = tuple(
        (SEPARATION if endless else OK) if kept else (COLLINEAR if varies else CONSTANT)
        for kept, endless, varies in zip(keep, infinite, scale > 0, strict=True)
    )
    status = next((status for status in statuses if status != OK), OK)
    return Fit(status, statuses, back @ optimum.beta, covariance, optimum.log_likelihood)
