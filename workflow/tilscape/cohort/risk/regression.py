"""Cox and Firth logistic risk models of covariates, density and spatial terms."""

from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.special import expit

from tilscape.base.arrays import Bools, Floats
from tilscape.cohort.design import CovariateEncoder, DensityEncoder
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.cohort.risk.subjects import Inputs, Subject
from tilscape.cohort.risk.terms import Components, NoModelError, Stored, Subtypes, require
from tilscape.config.root import Config
from tilscape.stats.cox import baseline_survival
from tilscape.stats.regression import SEPARATION, Fit

# Baseline survival is kept at these multiples of `predict_at` alone. A step at every event would
# publish each patient's time of death.
GRID = (0.5, 1.0, 1.5, 2.0)
DECIMALS = 9  # of scores, so that equal patients tie and none crosses a cut-off by rounding error

Spatial = Annotated[Components | Subtypes, Field(discriminator="kind")]


class Design(Stored):
    """The terms of a regression: covariates, then density, then spatial terms."""

    covariates: CovariateEncoder
    density: DensityEncoder | None
    spatial: Spatial | None = None

    @classmethod
    def fit(cls, subject: Subject, inputs: Inputs, config: Config) -> Self:
        spatial: Spatial | None = None
        if subject.model == "subtypes":
            spatial = Subtypes.fit(inputs.values)
        elif subject.model == "components":
            spatial = Components.fit(inputs.values, config.prediction.components)
        density, settings = inputs.density, config.evidence
        return cls(
            covariates=CovariateEncoder.fit(inputs.covariates, settings.missing_covariates),
            density=None if density is None else DensityEncoder.fit(density, settings.density),
            spatial=spatial,
        )

    @property
    def added(self) -> int:
        """The number of spatial terms."""
        return len(self.spatial.terms) if self.spatial else 0

    @property
    def terms(self) -> list[str]:
        density = self.density.apply(pd.Series([0.0])).columns if self.density else []
        return [*self.covariates.terms, *density, *(self.spatial.terms if self.spatial else [])]

    def apply(self, inputs: Inputs) -> Floats:
        parts = [self.covariates.apply(inputs.covariates)]
        parts += [self.density.apply(inputs.density)] if self.density else []
        parts += [self.spatial.apply(inputs.values)] if self.spatial else []
        return np.hstack([part.to_numpy() for part in parts])


class Coefficient(Stored):
    term: str
    value: float
    separated: bool = False  # its estimate is infinite, so it was left out and `value` is 0


class SurvivalAt(Stored):
    time: float = Field(ge=0)
    survival: float = Field(ge=0, le=1)


class Regression(Stored):
    """Its score is the log odds, or the log hazard ratio against the mean training patient."""

    kind: Literal["cox", "logistic"]
    design: Design
    coefficients: tuple[Coefficient, ...]
    intercept: float
    cut_off: float  # the training patients' median score
    predict_at: float | None = None
    baseline_survival: tuple[SurvivalAt, ...] = ()  # at a score of 0
    events_per_term: float

    @model_validator(mode="after")
    def _has_a_coefficient_a_term(self) -> Self:
        named = [coefficient.term for coefficient in self.coefficients]
        require(named == self.design.terms, "the coefficients are not those of the design's terms")
        return self

    @classmethod
    def fit(cls, design: Design, inputs: Inputs, outcome: KnownOutcome) -> Self:
        x = design.apply(inputs)
        complete = np.flatnonzero(~np.isnan(x).any(axis=1))
        if not len(complete):
            raise NoModelError("no patient has every term")
        x, outcome = x[complete], outcome.take(complete)
        fit, separated = _finite_fit(x, outcome)
        timed = outcome if isinstance(outcome, Survival) else None
        intercept = -(x @ fit.weights).mean() if timed else fit.intercept
        score = x @ fit.weights + intercept
        return cls(
            kind="cox" if timed else "logistic",
            design=design,
            coefficients=tuple(
                Coefficient(term=term, value=value, separated=bool(left_out))
                for term, value, left_out in zip(design.terms, fit.weights, separated, strict=True)
            ),
            intercept=intercept,
            cut_off=np.median(score.round(DECIMALS)),
            predict_at=timed and timed.predict_at,
            baseline_survival=_on_grid(score, timed) if timed else (),
            events_per_term=outcome.limiting_events / max(fit.df, 1),
        )

    @property
    def weights(self) -> Floats:
        return np.array([coefficient.value for coefficient in self.coefficients])

    def score(self, inputs: Inputs) -> Floats:
        return self.design.apply(inputs) @ self.weights + self.intercept

    def probability(self, score: Floats) -> Floats:
        """Of a response, or of the event by `predict_at` if training patients were seen so long."""
        if self.kind == "logistic":
            return expit(score)
        known = {point.time: point.survival for point in self.baseline_survival}
        hazard_ratio = np.exp(np.minimum(score, 700))
        return np.where(
            np.isnan(score), np.nan, 1 - known.get(self.predict_at or 0.0, np.nan) ** hazard_ratio
        )


def _finite_fit(x: Floats, outcome: KnownOutcome) -> tuple[Fit, Bools]:
    """The fit without terms whose estimate is infinite, which would promise risks of 0 or 1."""
    separated = np.zeros(x.shape[1], dtype=bool)
    while True:
        fit = outcome.fit(x * ~separated)
        if not fit.usable:
            raise NoModelError(fit.status)
        if SEPARATION not in fit.term_status:
            return fit, separated
        separated |= np.array(fit.term_status) == SEPARATION


def _on_grid(score: Floats, outcome: Survival) -> tuple[SurvivalAt, ...]:
    times, survival = baseline_survival(score, outcome.time, outcome.event)
    grid = np.multiply(GRID, outcome.predict_at or np.nan)
    grid = grid[grid <= outcome.time.max()]
    values = np.append(1.0, survival)[np.searchsorted(times, grid, side="right")]
    return tuple(SurvivalAt(time=t, survival=s) for t, s in zip(grid, values, strict=True))
