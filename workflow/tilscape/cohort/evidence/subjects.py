"""What is tested: every method's features, immune density, and clinical columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats, Ints
from tilscape.cohort.data import Cohort
from tilscape.cohort.evidence.features import Spread, halves, is_density
from tilscape.cohort.evidence.groups import Groups
from tilscape.cohort.evidence.models import ALONE
from tilscape.cohort.ledger import Test, is_thin
from tilscape.cohort.outcomes import KnownOutcome
from tilscape.config.outcomes import PrimaryTest

LEADING = 4  # features an outcome whose patients are kept for the report's pictures


@dataclass(frozen=True, eq=False)
class Subject:
    cell_type: str
    method: str
    feature: str
    values: Floats  # over the cohort's patients; for a categorical one, positions in `levels`
    variant: str = ""
    scan: bool = False
    levels: Sequence[str] | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.cell_type, self.method, self.feature

    def row(self, outcome: KnownOutcome) -> Test:
        return Test(
            outcome=outcome.name,
            cell_type=self.cell_type,
            method=self.method,
            feature=self.feature,
            variant=self.variant,
            test="",
            role="sensitivity" if self.scan else "exploratory",
        )

    def groups(self, positions: Ints) -> Groups:
        """These patients by level, or else by their median."""
        values = self.values[positions]
        if self.levels is None:
            return halves(values, Spread.of(values).median)
        return Groups(self.levels, np.nan_to_num(values, nan=-1).astype(int))


@dataclass(frozen=True)
class FeatureScale:
    """A row of `feature_scales`."""

    outcome: str
    cell_type: str
    method: str
    feature: str
    sd: float
    q1: float
    median: float
    q3: float
    lower_limit: float
    upper_limit: float
    limited: int


@dataclass(frozen=True)
class LeadingValue:
    """A row of `leading_features`."""

    outcome: str
    cell_type: str
    method: str
    feature: str
    patient: str
    value: float
    group: str
    group_order: int


def subjects(cohort: Cohort) -> list[Subject]:
    """Density is tested even where no method has it among its features."""
    found = [
        Subject(row.cell_type, row.method, row.feature, values, row.variant, row.scan)
        for row, values in zip(
            cohort.catalogue.itertuples(), cohort.values.to_numpy().T, strict=True
        )
    ]
    for cell_type, density in cohort.densities.items():
        own = (s.values for s in found if s.cell_type == cell_type and not s.scan)
        if not any(is_density(values, density.to_numpy()) for values in own):
            found.append(Subject(cell_type, "density", "density_per_mm2", density.to_numpy()))
    return found + [_clinical(name, values) for name, values in cohort.biomarkers.items()]


def _clinical(name: str, values: pd.Series) -> Subject:
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return Subject("", "clinical", name, values.to_numpy(float))
    codes = values.cat.codes.where(values.notna()).to_numpy(float)
    return Subject("", "clinical", name, codes, levels=list(values.cat.categories))


def leading(
    candidates: Sequence[Subject], tests: Sequence[Test], primary: Sequence[PrimaryTest]
) -> list[Subject]:
    """Features named in advance, then those of least p: fully adjusted, or else alone.

    Models with too few events for a finding come after those that have enough.
    Of features with the same p, which are one measure under two names, the first is taken.
    """
    named = {(test.outcome, test.feature) for test in primary}
    by_key = {subject.key: subject for subject in candidates}
    usable = [
        test
        for test in tests
        if (test.decisive or (test.role == "exploratory" and test.model == ALONE))
        and not math.isnan(test.p)
    ]
    usable.sort(
        key=lambda t: ((t.outcome, t.feature) not in named, not t.decisive, is_thin(t), t.p)
    )
    distinct = (next(same) for _, same in groupby(usable, lambda test: f"{test.p:.6g}"))
    keys = dict.fromkeys((test.cell_type, test.method, test.feature) for test in distinct)
    return [by_key[key] for key in keys if key in by_key][:LEADING]


def leading_values(subject: Subject, outcome: KnownOutcome, at: Ints) -> Iterator[LeadingValue]:
    groups = subject.groups(at)
    values = subject.values[at] if subject.levels is None else np.full(len(at), np.nan)
    for patient, value, code in zip(outcome.patients.tolist(), values, groups.code, strict=True):
        if code >= 0:
            yield LeadingValue(outcome.name, *subject.key, patient, value, groups.names[code], code)
