"""Cox's proportional-hazards model, with Efron's treatment of tied times.

`x` has a row a patient and a column a term (it may have none); `event` is true for an event.
"""

from dataclasses import dataclass, replace

import numpy as np

from tilscape.base.arrays import Bools, Floats
from tilscape.base.jit import kernel
from tilscape.stats import regression
from tilscape.stats.ranks import midranks
from tilscape.stats.regression import ChiSquare, Fit

CoxFit = Fit


@kernel
def _efron(
    x: Floats, eta: Floats, time: Floats, event: Floats
) -> tuple[float, Floats, Floats, Floats]:
    """One pass from the last time to the first, over rows in rising order of time.

    Returns the log-likelihood; the risk set's weighted mean of x at each event; and at each event
    the hazard's step for a patient who stays at risk, and for one who dies at that time.
    """
    n, p = x.shape
    means, stays, dies = np.zeros((n, p)), np.zeros(n), np.zeros(n)
    at_risk_x, dead_x = np.zeros(p), np.zeros(p)
    value = at_risk = dead = 0.0
    deaths, last = 0, n - 1
    for i in range(n - 1, -1, -1):
        risk = np.exp(eta[i])
        at_risk += risk
        for j in range(p):
            at_risk_x[j] += risk * x[i, j]
        if event[i]:
            value += eta[i]
            dead += risk
            deaths += 1
            for j in range(p):
                dead_x[j] += risk * x[i, j]
        if i > 0 and time[i - 1] == time[i]:
            continue
        gone = 0
        for row in range(i, last + 1):
            if event[row]:
                share = gone / deaths
                total = at_risk - share * dead
                value -= np.log(total)
                stays[row], dies[row] = 1 / total, (1 - share) / total
                for j in range(p):
                    means[row, j] = (at_risk_x[j] - share * dead_x[j]) / total
                gone += 1
        for j in range(p):
            dead_x[j] = 0.0
        dead, deaths, last = 0.0, 0, i - 1
    return value, means, stays, dies


@kernel
def _hazard_borne(stays: Floats, dies: Floats, time: Floats, event: Floats) -> Floats:
    """Each patient's cumulative baseline hazard, from the steps that `_efron` gives."""
    borne = np.zeros(len(time))
    total = tied = 0.0
    first = 0
    for i in range(len(time)):
        total += stays[i]
        tied += dies[i]
        if i + 1 == len(time) or time[i + 1] != time[i]:
            for row in range(first, i + 1):
                borne[row] = tied if event[row] else total
            tied, first = total, i + 1
    return borne


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    """The objective of a Cox model, on rows in rising order of time."""

    x: Floats
    time: Floats
    event: Floats

    @classmethod
    def of(cls, x: Floats, time: Floats, event: Bools) -> "PartialLikelihood":
        time = np.asarray(time, dtype=float)
        order = np.argsort(time, kind="stable")
        x = np.ascontiguousarray(np.asarray(x, dtype=float)[order])
        return cls(x, time[order], np.asarray(event, dtype=float)[order])

    def on(self, x: Floats) -> "PartialLikelihood":
        return PartialLikelihood(np.ascontiguousarray(x), self.time, self.event)

    def __call__(self, beta: Floats, g: Floats | float = 1.0) -> tuple[float, Floats, Floats]:
        """The log-likelihood, and its derivatives with each event's part weighted by `g`."""
        eta = self.x @ beta
        eta -= eta.max()
        value, means, stays, dies = _efron(self.x, eta, self.time, self.event)
        if not stays.max() < 1e300:  # a risk set has underflowed: the step was too long
            return -np.inf, beta, np.eye(len(beta))
        expected = np.exp(eta) * _hazard_borne(stays * g, dies * g, self.time, self.event)
        observed = self.event * g
        information = (self.x.T * expected) @ self.x - (means.T * observed) @ means
        return value, (observed - expected) @ self.x, information


def fit_cox(x: Floats, time: Floats, event: Bools) -> Fit:
    """Maximise the partial likelihood. Of collinear terms, the later ones are left out.

    The fit fails with no events, or with as many terms as events.
    """
    terms, events = np.shape(x)[1], np.count_nonzero(event)
    if not events:
        return regression.failed(regression.NO_EVENTS, terms)
    raw = PartialLikelihood.of(x, time, event)
    z, _, scale = regression.standardise(raw.x)
    keep, basis = regression.whitening(raw.on(z)(np.zeros(terms))[2] / events)
    if keep.sum() >= events:
        return regression.failed(regression.TOO_MANY_TERMS, terms)
    optimum = regression.maximise(raw.on(z @ basis), np.zeros(keep.sum()))
    if optimum is None:
        return regression.failed(regression.NO_CONVERGENCE, terms)
    return regression.in_original_units(optimum, scale, keep, basis)


def adjusted_likelihood_ratio(full: Fit, reduced: Fit, patients: int) -> ChiSquare:
    """The test of further terms, with p corrected for the k terms that both models estimate.

    In null simulations the statistic's mean is about 1 + 2k/n times its degrees of freedom, so p
    is taken from the statistic over that factor, as in a Bartlett correction.
    """
    test = regression.likelihood_ratio(full, reduced)
    return replace(test, inflation=1 + 2 * reduced.df / patients)


def global_tests(fit: Fit, x: Floats, time: Floats, event: Bools) -> dict[str, ChiSquare]:
    """The likelihood-ratio, Wald and score tests that every estimated coefficient is zero."""
    keep = fit.estimated
    z = regression.standardise(np.asarray(x, dtype=float)[:, keep])[0]
    null, gradient, information = PartialLikelihood.of(z, time, event)(np.zeros(keep.sum()))
    wald = fit.weights[keep] @ np.linalg.solve(fit.covariance[keep][:, keep], fit.weights[keep])
    score = gradient @ np.linalg.solve(information, gradient)
    return {
        "likelihood_ratio": ChiSquare(2 * (fit.log_likelihood - null), fit.df),
        "wald": ChiSquare(float(wald), int(keep.sum())),
        "score": ChiSquare(float(score), int(keep.sum())),
    }


@dataclass(frozen=True, eq=False)
class TimeTrend:
    """The score for adding each term × ranked time to a fitted model, and its variance."""

    score: Floats
    variance: Floats

    def test(self, terms: list[int]) -> ChiSquare:
        """That these terms' hazard ratios are constant over time; missing if it cannot be told."""
        known = [term for term in terms if self.variance[term, term] > 1e-9]
        score, variance = self.score[known], self.variance[np.ix_(known, known)]
        return ChiSquare(float(score @ np.linalg.pinv(variance) @ score), len(known))


def proportional_hazards(fit: Fit, x: Floats, time: Floats, event: Bools) -> TimeTrend:
    """The check that R's `cox.zph(transform = "rank")` makes, for a usable fit."""
    raw = PartialLikelihood.of(x, time, event)
    z, _, scale = regression.standardise(raw.x)
    likelihood, beta, keep = raw.on(z), fit.weights * scale, fit.estimated
    g = midranks(raw.time) / len(z)
    g -= g[raw.event > 0].mean()
    _, score, mixed = likelihood(beta, g)
    inverse = fit.covariance[keep][:, keep] * np.outer(scale[keep], scale[keep])
    variance = likelihood(beta, g * g)[2] - mixed[:, keep] @ inverse @ mixed[keep]
    return TimeTrend(score, variance * np.outer(keep, keep))


def baseline_survival(predictor: Floats, time: Floats, event: Bools) -> tuple[Floats, Floats]:
    """The event times, and the survival just after each of a patient whose predictor is zero.

    Another patient's is this to the power exp(predictor), so centre the predictor first.
    """
    rows = PartialLikelihood.of(np.asarray(predictor, dtype=float)[:, None], time, event)
    hazard = np.cumsum(_efron(rows.x, rows.x[:, 0].copy(), rows.time, rows.event)[2])
    times = np.unique(rows.time[rows.event > 0])
    return times, np.exp(-hazard[np.searchsorted(rows.time, times, side="right") - 1])
