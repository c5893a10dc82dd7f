"""Logistic regression with Firth's penalty, whose estimates stay finite under separation.

`x` has a row a patient and a column a term, without the intercept; `y` is true for a response.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tilscape.base.arrays import Bools, Floats
from tilscape.stats import regression
from tilscape.stats.regression import ChiSquare, Fit

ONE_CLASS = "all patients have the same response"


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The objective of a plain logistic model. The first column of `x` is the intercept's."""

    x: Floats
    y: Floats

    @classmethod
    def of(cls, x: Floats, y: Bools) -> "Likelihood":
        return cls(np.column_stack([np.ones(len(x)), x]), np.asarray(y, dtype=float))

    def __call__(self, beta: Floats) -> tuple[float, Floats, Floats]:
        eta = self.x @ beta
        chance = special.expit(eta)
        value = self.y @ eta - np.logaddexp(0.0, eta).sum()
        return value, (self.y - chance) @ self.x, (self.x.T * (chance * (1 - chance))) @ self.x


def _maximise_penalised(plain: Likelihood, free: int) -> regression.Optimum | None:
    """Maximise log L + ½ log |I| over the first `free` coefficients, with the rest held at zero."""
    x, held = plain.x[:, :free], np.zeros(plain.x.shape[1] - free)

    def objective(beta: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, information = plain(np.append(beta, held))
        sign, log_determinant = np.linalg.slogdet(information)
        if sign <= 0:
            return -np.inf, beta, information
        chance = special.expit(x @ beta)
        weight = chance * (1 - chance)
        leverage = weight * np.einsum("ij,ij->i", plain.x @ np.linalg.inv(information), plain.x)
        gradient = gradient[:free] + (leverage * (0.5 - chance)) @ x
        return value + log_determinant / 2, gradient, (x.T * (weight * (1 + leverage))) @ x

    return regression.maximise(objective, np.zeros(free), iterations=500)


def fit_firth(x: Floats, y: Bools) -> Fit:
    """Maximise the penalised likelihood. Of collinear terms, the later ones are left out.

    The fit fails with as many terms as there are patients in the smaller class.
    """
    terms, responders = np.shape(x)[1], int(np.count_nonzero(y))
    events = min(responders, len(y) - responders)
    if not events:
        return regression.failed(ONE_CLASS, terms)
    z, mean, scale = regression.standardise(np.asarray(x, dtype=float))
    keep, basis = regression.whitening(z.T @ z / len(z))
    if keep.sum() >= events:
        return regression.failed(regression.TOO_MANY_TERMS, terms)
    plain = Likelihood.of(z @ basis, y)
    optimum = _maximise_penalised(plain, keep.sum() + 1)
    if optimum is None:
        return regression.failed(regression.NO_CONVERGENCE, terms)
    covariance = np.linalg.inv(plain(optimum.beta)[2]).astype(float)
    slopes = regression.Optimum(
        optimum.beta[1:], optimum.log_likelihood, covariance[1:, 1:], optimum.step[1:]
    )
    fit = regression.in_original_units(slopes, scale, keep, basis)
    return replace(fit, intercept=float(optimum.beta[0] - fit.weights @ mean))


def penalised_likelihood_ratio(fit: Fit, x: Floats, y: Bools, added: int) -> ChiSquare:
    """The test of the last `added` terms of a fit to `x`.

    The reduced model keeps the full model's penalty: two separate Firth fits are not comparable.
    """
    df = int(fit.fitted[len(fit.weights) - added :].sum())
    if not df:
        return ChiSquare(math.nan, 0)
    z = regression.standardise(np.asarray(x, dtype=float)[:, fit.fitted])[0]
    plain = Likelihood.of(z @ regression.whitening(z.T @ z / len(z))[1], y)
    reduced = _maximise_penalised(plain, fit.df - df + 1)
    return ChiSquare(2 * (fit.log_likelihood - reduced.log_likelihood) if reduced else math.nan, df)
