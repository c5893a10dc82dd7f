"""Every feature and subtype against every outcome."""

import math
from collections.abc import Iterator
from dataclasses import astuple
from functools import cache, partial

import pandas as pd

from tilscape.cohort.data import Cohort
from tilscape.cohort.evidence import checks, features, groups, scan, selection, subjects, subtypes
from tilscape.cohort.evidence.models import ALONE, build_models
from tilscape.cohort.flow import describe_patients
from tilscape.cohort.folds import assign_folds
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import KnownOutcome
from tilscape.cohort.rows import by_type, table_of

TABLES = {
    "outcome_summary": checks.OutcomeSummary,
    "model_checks": checks.ModelCheck,
    "lasso_covariates": selection.LassoTerm,
    "subtype_outcomes": subtypes.SubtypeOutcome,
    "morisita_horn_scan": scan.ScanPoint,
    "feature_scales": subjects.FeatureScale,
    "leading_features": subjects.LeadingValue,
}


def test_outcomes(cohort: Cohort) -> tuple[list[Test], dict[str, pd.DataFrame]]:
    """The ledger's rows, and the tables that describe the patients and the models."""
    rows = by_type(_rows(cohort) if cohort.outcomes else ())
    tables = {name: table_of(kind, rows[kind]) for name, kind in TABLES.items()}
    return rows[Test], describe_patients(cohort) | tables


def _rows(cohort: Cohort) -> Iterator:
    tested, solutions = subjects.subjects(cohort), subtypes.solutions(cohort)
    for outcome in cohort.outcomes.values():
        yield from _OutcomeStudy(cohort, outcome).run(tested, solutions)


class _OutcomeStudy:
    """Yields one outcome's rows, for the ledger and for `TABLES`."""

    def __init__(self, cohort: Cohort, outcome: KnownOutcome) -> None:
        self.outcome, self.settings = outcome, cohort.config.evidence
        self.immune = list(cohort.densities)
        self.positions = cohort.patients.get_indexer(outcome.patients)
        self.discovery = assign_folds(cohort.patients, cohort.config.seed, 2)[self.positions] == 0
        self.lasso = selection.select_covariates(cohort, outcome)
        kept = selection.kept(self.lasso)
        self.models = cache(partial(build_models, cohort, outcome, selected=kept))

    def run(self, tested: list[subjects.Subject], solutions: list[subtypes.Solution]) -> Iterator:
        rows = [row for solution in solutions for row in self._solution(solution)]
        rows += [row for subject in tested for row in self._subject(subject)]
        tests = [row for row in rows if isinstance(row, Test)]
        yield from (*rows, *self.lasso, *checks.test_covariates(self.models("")))
        for cell_type in self.immune or [""]:
            yield from checks.check_models(cell_type, self.models(cell_type))
        for subject in subjects.leading(tested, tests, self.settings.primary):
            yield from subjects.leading_values(subject, self.outcome, self.positions)
        chances = sum(test.decisive and not math.isnan(test.p) for test in tests)
        yield checks.summarise(self.outcome, self.models("").full, chances, self.settings)

    def _solution(self, solution: subtypes.Solution) -> Iterator:
        arguments = solution, solution.among(self.positions), self.models(solution.cell_type)
        yield from subtypes.test_solution(*arguments)
        yield from subtypes.describe(*arguments)

    def _subject(self, subject: subjects.Subject) -> Iterator:
        row, models = subject.row(self.outcome), self.models(subject.cell_type)
        if subject.levels is not None:
            yield from groups.test_categories(row, subject.groups(self.positions), models)
            return
        values = subject.values[self.positions]
        spread = features.Spread.of(values)
        yield subjects.FeatureScale(self.outcome.name, *subject.key, *astuple(spread))
        yield from features.test_feature(row, values, spread, models)
        if scan.is_scanned(row):
            for part in scan.scan(
                row, values, self.discovery, models.by_name[ALONE], self.settings
            ):
                yield from part
