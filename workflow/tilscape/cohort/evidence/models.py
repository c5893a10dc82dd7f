"""What each model of an outcome adjusts for, and the test of further terms in one of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tilscape.base.arrays import Bools, Floats
from tilscape.cohort.data import Cohort
from tilscape.cohort.design import CovariateEncoder, DensityEncoder
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.config.outcomes import DensityCoding
from tilscape.stats import cox
from tilscape.stats.regression import OK, ChiSquare, Fit

ALONE, COVARIATES, DENSITY, LASSO = "alone", "covariates", "density", "lasso"
BOTH = "covariates+density"
MOST_KEPT = 4  # sets of patients whose fit a model remembers


@dataclass(frozen=True, eq=False)
class Base:
    """A model on some of its patients, with nothing added."""

    outcome: KnownOutcome
    terms: Sequence[str]
    x: Floats

    @cached_property
    def fit(self) -> Fit:
        return self.outcome.fit(self.x)

    def faults(self, fit: Fit) -> str:
        """Those of these terms that a usable fit could not estimate, and why."""
        own = zip(self.terms, fit.term_status, strict=False)
        return "; ".join(f"{term} ({why})" for term, why in own if fit.usable and why != OK)


@dataclass(frozen=True, eq=False)
class Model:
    """What to adjust for, with a row for each of the outcome's patients."""

    outcome: KnownOutcome
    terms: Sequence[str]
    x: Floats
    complete: Bools  # the patients who have every term
    density: tuple[pd.Series, DensityCoding] | None = None
    _recent: dict[bytes, Base] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, outcome: KnownOutcome, *blocks: pd.DataFrame) -> "Model":
        x = np.column_stack([np.empty((len(outcome.patients), 0)), *blocks])
        terms = [term for block in blocks for term in block.columns]
        return cls(outcome, terms, x, np.isfinite(x.sum(axis=1)))

    def with_density(self, per_mm2: pd.Series, coding: DensityCoding) -> "Model":
        complete = self.complete & per_mm2.notna().to_numpy()
        return replace(self, complete=complete, density=(per_mm2, coding))

    def on(self, rows: Bools) -> Base:
        """The model on some complete rows. Neighbouring features mostly share theirs.

        Density's knots are placed among these rows: a feature may exist only in dense tumors.
        """
        key = np.packbits(rows).tobytes()
        if key not in self._recent:
            terms, x = self.terms, self.x[rows]
            if self.density is not None:
                per_mm2, coding = self.density[0][rows], self.density[1]
                encoded = DensityEncoder.fit(per_mm2, coding).apply(per_mm2)
                terms, x = [*terms, *encoded], np.column_stack([x, encoded.to_numpy()])
            if len(self._recent) == MOST_KEPT:
                del self._recent[next(iter(self._recent))]
            self._recent[key] = Base(self.outcome.take(rows), terms, x)
        return self._recent[key]

    def add(self, rows: Bools, added: Floats) -> "Extended":
        """The fit to some complete rows with further columns, which are given for those rows."""
        base = self.on(rows)
        outcome, x = base.outcome, np.column_stack([base.x, added])
        fit = outcome.fit(x)
        if not fit.usable or not isinstance(outcome, Survival):
            return Extended(base, x, fit, None)
        return Extended(base, x, fit, cox.proportional_hazards(fit, x, outcome.time, outcome.event))


@dataclass(frozen=True, eq=False)
class Extended:
    """A model fitted with further terms after its own."""

    base: Base
    x: Floats
    fit: Fit
    trend: cox.TimeTrend | None

    @property
    def outcome(self) -> KnownOutcome:
        return self.base.outcome

    @property
    def added(self) -> list[int]:
        return list(range(len(self.base.terms), self.x.shape[1]))

    def whole(self, subject: Test, status: str) -> Test:
        """The likelihood-ratio test of all the added terms."""
        row = replace(subject, **self._checks(subject, self.added), status=status)
        if status != OK:
            return row
        reduced = self.base.fit if self.trend else None
        test = self.outcome.test_last(self.fit, self.x, len(self.added), reduced)
        return with_result(row, test, "the model without it has no fit")

    def estimate(self, subject: Test) -> Test:
        """The ratio for a single added term, with the likelihood-ratio test."""
        (term,) = self.added
        return replace(self.whole(subject, self.fit.term_status[term]), **self._ratio(term))

    def contrast(self, subject: Test, term: int, status: str) -> Test:
        """The ratio for one of several terms, with Wald's test."""
        found = self._checks(subject, [term]) | self._ratio(term)
        return replace(subject, **found, p=found["wald_p"], status=status)

    def _ratio(self, term: int) -> dict[str, Any]:
        estimate, lower, upper = self.fit.ratios()[term]
        ratio = {"estimate": estimate, "lower": lower, "upper": upper, "wald_p": self.fit.p[term]}
        return ratio | {"measure": self.outcome.measure}

    def _checks(self, subject: Test, terms: list[int]) -> dict[str, Any]:
        df = self.fit.df if self.fit.usable else self.x.shape[1]
        return {
            "test": self.outcome.regression,
            "n": len(self.x),
            "events": self.outcome.events,
            "events_per_term": self.outcome.limiting_events / max(df, 1),
            "ph_p": self.trend.test(terms).p if self.trend else math.nan,
            "note": "; ".join(filter(None, [subject.note, self.base.faults(self.fit)])),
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


def _with_covariates(cohort: Cohort, outcome: KnownOutcome, columns: Sequence[str]) -> Model:
    rows = cohort.covariates.loc[outcome.patients, list(columns)]
    encoder = CovariateEncoder.fit(rows, cohort.config.evidence.missing_covariates)
    return Model.of(outcome, encoder.apply(rows))


def build_models(
    cohort: Cohort, outcome: KnownOutcome, cell_type: str, selected: Sequence[str] | None
) -> Models:
    """The four models as far as the cohort allows, and one with the covariates `selected`."""
    plain, density = {ALONE: Model.of(outcome)}, cohort.density(cell_type)
    if len(cohort.covariates.columns):
        plain[COVARIATES] = _with_covariates(cohort, outcome, cohort.covariates.columns)
    if density is not None:
        plain |= {DENSITY if name == ALONE else BOTH: model for name, model in plain.items()}
    full = list(plain)[-1]
    if selected is not None:
        plain[LASSO] = _with_covariates(cohort, outcome, selected)
    if density is None:
        return Models(outcome, plain, plain, full, None)
    own = density.loc[outcome.patients], cohort.config.evidence.density
    dense = {n: m.with_density(*own) for n, m in plain.items() if n not in (ALONE, COVARIATES)}
    return Models(outcome, plain | dense, plain, full, own[0].to_numpy())
