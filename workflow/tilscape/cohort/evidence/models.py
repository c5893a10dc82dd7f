"""What each model of an outcome adjusts for, and the test of further terms in one of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from tilscape.base.arrays import Bools, Floats
from tilscape.cohort.data import Cohort
from tilscape.cohort.design import CovariateEncoder, DensityEncoder
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.stats import cox
from tilscape.stats.regression import OK, ChiSquare, Fit

ALONE, COVARIATES, DENSITY, LASSO = "alone", "covariates", "density", "lasso"
BOTH = "covariates+density"


@dataclass(frozen=True, eq=False)
class Model:
    """Terms to adjust for, with a row for each of the outcome's patients."""

    outcome: KnownOutcome
    terms: Sequence[str]
    x: Floats
    complete: Bools  # the patients who have every term
    _fits: dict[bytes, Fit] = field(default_factory=dict)

    @classmethod
    def of(cls, outcome: KnownOutcome, *blocks: pd.DataFrame) -> "Model":
        x = np.column_stack([np.empty((len(outcome.patients), 0)), *blocks])
        terms = [term for block in blocks for term in block.columns]
        return cls(outcome, terms, x, ~np.isnan(x).any(axis=1))

    def fit(self, rows: Bools) -> Fit:
        """The fit with nothing added, which most features share."""
        key = np.packbits(rows).tobytes()
        if key not in self._fits:
            self._fits[key] = self.outcome.take(rows).fit(self.x[rows])
        return self._fits[key]

    def faults(self, fit: Fit) -> str:
        """Those of these terms that a usable fit could not estimate, and why."""
        own = zip(self.terms, fit.term_status, strict=False)
        return "; ".join(
            f"{term} ({status})" for term, status in own if fit.usable and status != OK
        )

    def add(self, rows: Bools, added: Floats) -> "Extended":
        """The fit to some complete rows with further columns, which are given for those rows."""
        outcome, x = self.outcome.take(rows), np.column_stack([self.x[rows], added])
        fit = outcome.fit(x)
        if not fit.usable or not isinstance(outcome, Survival):
            return Extended(self, rows, outcome, x, fit, None)
        trend = cox.proportional_hazards(fit, x, outcome.time, outcome.event)
        return Extended(self, rows, outcome, x, fit, trend)


@dataclass(frozen=True, eq=False)
class Extended:
    """A model fitted with further terms after its own."""

    base: Model
    rows: Bools
    outcome: KnownOutcome
    x: Floats
    fit: Fit
    trend: cox.TimeTrend | None

    @property
    def added(self) -> list[int]:
        return list(range(len(self.base.terms), self.x.shape[1]))

    def whole(self, subject: Test, status: str) -> Test:
        """The likelihood-ratio test of all the added terms."""
        row = replace(subject, **self._checks(self.added), status=status)
        if status != OK:
            return row
        reduced = self.base.fit(self.rows) if self.trend else None
        test = self.outcome.test_last(self.fit, self.x, len(self.added), reduced)
        return with_result(row, test, "the model without it has no fit")

    def estimate(self, subject: Test) -> Test:
        """The ratio for a single added term, with the likelihood-ratio test."""
        (term,) = self.added
        return replace(self.whole(subject, self.fit.term_status[term]), **self._ratio(term))

    def contrast(self, subject: Test, term: int, status: str) -> Test:
        """The ratio for one of several terms, with Wald's test."""
        ratio = self._ratio(term)
        return replace(subject, **self._checks([term]), **ratio, p=ratio["wald_p"], status=status)

    def _ratio(self, term: int) -> dict[str, Any]:
        estimate, lower, upper = self.fit.ratios()[term]
        ratio = {"estimate": estimate, "lower": lower, "upper": upper, "wald_p": self.fit.p[term]}
        return ratio | {"measure": self.outcome.measure}

    def _checks(self, terms: list[int]) -> dict[str, Any]:
        df = self.fit.df if self.fit.usable else self.x.shape[1]
        return {
            "test": self.outcome.regression,
            "n": len(self.x),
            "events": self.outcome.events,
            "events_per_term": self.outcome.limiting_events / max(df, 1),
            "ph_p": self.trend.test(terms).p if self.trend else math.nan,
            "note": self.base.faults(self.fit),
        }


def with_result(row: Test, test: ChiSquare, why_not: str) -> Test:
    """The row with a χ² test's result, or with the reason that it has none."""
    if math.isnan(test.p):
        return replace(row, status=why_not)
    return replace(row, statistic=test.statistic, df=test.df, p=test.p)


@dataclass(frozen=True, eq=False)
class Models:
    """The models of one outcome and cell type, by name."""

    outcome: KnownOutcome
    by_name: Mapping[str, Model]
    without_density: Mapping[str, Model]  # the same names, for testing density itself
    full: str  # the fully adjusted one
    density: Floats | None

    def for_density(self) -> "Models":
        return replace(self, by_name=self.without_density)

    def each(self, subject: Test, *, every: bool = True) -> Iterator[tuple[Test, Model]]:
        """The subject's row for each model, or just for the least and the most adjusted.

        An exploratory subject is decisive in the fully adjusted model. The lasso's model checks
        that test alone.
        """
        leads = subject.role == "exploratory"
        for name, model in self.by_name.items():
            if name == LASSO:
                if leads:
                    yield replace(subject, model=name, role="sensitivity"), model
            elif every or name in (ALONE, self.full):
                yield replace(subject, model=name, decisive=leads and name == self.full), model


def covariate_terms(cohort: Cohort, outcome: KnownOutcome, columns: Sequence[str]) -> pd.DataFrame:
    rows = cohort.covariates.loc[outcome.patients, list(columns)]
    return CovariateEncoder.fit(rows, cohort.config.evidence.missing_covariates).apply(rows)


def build_models(
    cohort: Cohort, outcome: KnownOutcome, cell_type: str, selected: Sequence[str] | None
) -> Models:
    """The four models as far as the cohort allows, and one with the covariates `selected`."""
    clinical = {ALONE: covariate_terms(cohort, outcome, [])}
    if len(cohort.covariates.columns):
        clinical[COVARIATES] = covariate_terms(cohort, outcome, cohort.covariates.columns)
    blocks = {name: [terms] for name, terms in clinical.items()}
    density, spline = cohort.density(cell_type), []
    if density is not None:
        density = density.loc[outcome.patients]
        spline = [DensityEncoder.fit(density, cohort.config.evidence.density).apply(density)]
        names = {ALONE: DENSITY, COVARIATES: BOTH}
        blocks |= {names[name]: [terms, *spline] for name, terms in clinical.items()}
    full = list(blocks)[-1]
    if selected is not None:
        blocks[LASSO] = [covariate_terms(cohort, outcome, selected), *spline]
    return Models(
        outcome,
        {name: Model.of(outcome, *parts) for name, parts in blocks.items()},
        {name: Model.of(outcome, parts[0]) for name, parts in blocks.items()},
        full,
        None if density is None else density.to_numpy(),
    )
