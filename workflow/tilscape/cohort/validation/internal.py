"""Fitting a cohort's risk models: within folds to judge them, and on everyone to freeze them."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from tilscape.cohort import added_value
from tilscape.cohort.data import Cohort
from tilscape.cohort.evidence.models import build_models
from tilscape.cohort.frozen import FrozenModel, FrozenOutcome, FrozenRisk, freeze
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.cohort.risk.models import fit_model
from tilscape.cohort.risk.subjects import Subject, inputs_of, reference_of, subjects_of
from tilscape.cohort.risk.target import with_predict_at
from tilscape.cohort.risk.terms import NoModelError
from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.cohort.validation.assessment import Assessment
from tilscape.cohort.validation.folds import CrossValidation, Split, splits_of
from tilscape.cohort.validation.metrics import CROSS_VALIDATED
from tilscape.cohort.validation.tables import Performance, Row, collect
from tilscape.stats.regression import OK


def fit_and_validate(
    cohort: Cohort, subtype_models: Sequence[SubtypeModel] = ()
) -> tuple[list[Test], dict[str, pd.DataFrame], FrozenModel]:
    """The ledger's rows, the tables about risk models, and the model to freeze."""
    subjects = subjects_of(cohort) if cohort.outcomes else []
    splits = {subject: splits_of(cohort, subject) for subject in subjects}
    rows: list[Row] = []
    frozen = []
    for outcome in cohort.outcomes.values():
        study = _Study(cohort, with_predict_at(outcome))
        fits = []
        for subject in subjects:
            fit = study.fit(subject)
            own = list(study.rows(fit, splits[subject]))
            fits.append(_with_concordance(fit, own))
            rows += own
        frozen.append(study.frozen(fits))
    return *collect(rows), freeze(cohort, subtype_models, frozen)


def _with_concordance(fit: FrozenRisk, rows: Sequence[Row]) -> FrozenRisk:
    """So that whoever applies the model can see how good it ever was."""
    (value,) = (row.concordance for row in rows if isinstance(row, Performance))
    return fit if np.isnan(value) else fit.model_copy(update={"concordance": float(value)})


class _Study:
    """One outcome's models."""

    def __init__(self, cohort: Cohort, outcome: KnownOutcome) -> None:
        self.cohort, self.outcome = cohort, outcome
        self.folds = CrossValidation(cohort, outcome)
        self.models = cache(partial(build_models, cohort, outcome, selected=None))

    def fit(self, subject: Subject) -> FrozenRisk:
        inputs = inputs_of(self.cohort, subject)
        try:
            fit = fit_model(subject, inputs, self.outcome, self.cohort.config)
        except NoModelError as error:
            return FrozenRisk(subject=subject, status=str(error))
        return FrozenRisk(subject=subject, status=OK, fit=fit)

    def frozen(self, fits: Sequence[FrozenRisk]) -> FrozenOutcome:
        outcome = self.outcome
        return FrozenOutcome(
            name=outcome.name,
            patients=len(outcome.patients),
            events=outcome.events,
            predict_at=outcome.predict_at if isinstance(outcome, Survival) else None,
            models=tuple(fits),
        )

    def rows(self, whole: FrozenRisk, splits: list[Split]) -> Iterator[Row]:
        subject, models = whole.subject, self.models(whole.subject.cell_type)
        assessment = Assessment(self.outcome, subject, CROSS_VALIDATED)
        predicted = self._predictions(subject, splits) if whole.fit else whole.status
        if whole.fit is None or isinstance(predicted, str):
            yield assessment.failure(predicted)
        else:
            yield from assessment.rows(whole.fit, predicted, models)
            yield self._risk_scores(predicted).assign(**assessment.key)
        if subject.adds_to_reference:
            inputs = inputs_of(self.cohort, subject)
            test = added_value.test_terms(subject, inputs, models, self.cohort.config)
            reference = self._predictions(reference_of(self.cohort, subject), splits)
            yield from (test, assessment.added_value(test, models, predicted, reference))
        if subject.model == "subtypes":
            yield from added_value.test_with_baselines(self.cohort, self.outcome, subject)

    def _predictions(self, subject: Subject, splits: list[Split]) -> pd.DataFrame | str:
        try:
            return self.folds.predictions(subject, splits)
        except NoModelError as error:
            return str(error)

    def _risk_scores(self, predicted: pd.DataFrame) -> pd.DataFrame:
        """The first repeat's, with a row for every patient."""
        first = predicted[predicted["repeat"] == 0].reindex(self.cohort.patients)
        unscored = np.where(first["fold"].isna(), "no subtype", "a term is missing")
        first = first.assign(
            in_training=False, status=np.where(first["score"].notna(), OK, unscored)
        )
        return first.fillna({"fold": -1, "group": ""}).reset_index()
