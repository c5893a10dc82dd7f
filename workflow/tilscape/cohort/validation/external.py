"""A frozen model on another cohort. Each patient's score depends on that patient's data alone."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tilscape.base.errors import InputError, listing
from tilscape.cohort import added_value
from tilscape.cohort.data import Cohort
from tilscape.cohort.design import Categorical
from tilscape.cohort.endpoints import DAYS_IN
from tilscape.cohort.evidence.models import build_models
from tilscape.cohort.frozen import FrozenModel, FrozenOutcome, FrozenRisk
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.cohort.risk.models import predict
from tilscape.cohort.risk.regression import Design, Regression
from tilscape.cohort.risk.subjects import Inputs, Subject, inputs_of, reference_of
from tilscape.cohort.validation.assessment import Assessment, model_key
from tilscape.cohort.validation.metrics import EXTERNAL
from tilscape.cohort.validation.tables import Performance, Row, collect
from tilscape.features.tipc.categories import CATEGORIES
from tilscape.stats.regression import OK

SAME_TIME = 0.01  # so that 1,825 days are five years
SAME_PROFILE = 1e-4  # well over the rounding of the stored z-scores


def apply_model(cohort: Cohort, model: FrozenModel) -> tuple[list[Test], dict[str, pd.DataFrame]]:
    """Risk scores, and their validation for each outcome that has the model's name for it."""
    return collect(row for frozen in model.outcomes for row in _rows(cohort, model, frozen))


def _rows(cohort: Cohort, model: FrozenModel, frozen: FrozenOutcome) -> Iterator[Row]:
    methods = {"density", *cohort.tables["feature_dictionary"]["method"]}
    risks = [risk for risk in frozen.models if risk.subject.method in methods]
    predictions = {risk.subject: _predictions(cohort, risk) for risk in risks}
    outcome, seen = (
        _outcome(cohort, model, frozen),
        cohort.patients.isin(_training_patients(cohort)),
    )
    outcome = outcome and outcome.among(cohort.patients[~seen])
    for risk in risks:
        key = model_key(frozen.name, risk.subject, EXTERNAL)
        yield predictions[risk.subject].reset_index().assign(**key, in_training=seen)
        unjudged = Performance(**key, status=f"the config has no outcome {frozen.name!r}")
        for row in _validate(cohort, outcome, risk, predictions) if outcome else [unjudged]:
            if isinstance(row, Performance) and risk.concordance is not None:
                row = replace(row, training_concordance=risk.concordance)
            yield row


def _training_patients(cohort: Cohort) -> pd.Index:
    """Those whom the model was made from, as in a cohort that has grown since.

    The model has no ids, but their TIPC profiles are in it. A profile that is the same on every
    grid, such as one of tumor alone, could be anyone's.
    """
    if "tipc_fractions" not in cohort.tables:
        return cohort.patients[:0]
    keys = ["patient", "cell_type", "partner"]
    varies = (
        cohort.tables["tipc_fractions"].groupby(keys)[list(CATEGORIES)].nunique().max(axis=1) > 1
    )
    distance = cohort.tables["subtypes"].set_index(keys)["distance"].reindex(varies.index)
    return varies.index[varies & (distance < SAME_PROFILE)].get_level_values("patient")


def _validate(
    cohort: Cohort,
    outcome: KnownOutcome,
    risk: FrozenRisk,
    predictions: dict[Subject, pd.DataFrame],
) -> Iterator[Row]:
    subject, usable = risk.subject, _usable(predictions[risk.subject])
    assessment = Assessment(outcome, subject, EXTERNAL)
    models = build_models(cohort, outcome, subject.cell_type, None)
    if risk.fit is None or isinstance(usable, str):
        yield assessment.failure(usable)
    else:
        yield from assessment.rows(risk.fit, usable, models)
    if subject.adds_to_reference:
        test = added_value.test_frozen_terms(risk, _inputs(cohort, subject), models)
        reference = predictions.get(reference_of(cohort, subject))
        compared = "no density" if reference is None else _usable(reference)
        yield from (test, assessment.added_value(test, models, usable, compared))


def _usable(predicted: pd.DataFrame) -> pd.DataFrame | str:
    """The predictions, or else the commonest reason that there are none."""
    if predicted["score"].notna().any():
        return predicted
    return next(iter(predicted["status"].mode()), "no patients")


def _outcome(cohort: Cohort, model: FrozenModel, frozen: FrozenOutcome) -> KnownOutcome | None:
    """The cohort's outcome of this name, with the model's `predict_at` in the cohort's unit."""
    outcome, clinical = cohort.outcomes.get(frozen.name), cohort.config.clinical
    if not isinstance(outcome, Survival) or not frozen.predict_at:
        return outcome
    unit = (clinical and clinical.time_unit) or "days"
    predict_at = frozen.predict_at * DAYS_IN[model.time_unit or "days"] / DAYS_IN[unit]
    if outcome.predict_at and not math.isclose(outcome.predict_at, predict_at, rel_tol=SAME_TIME):
        raise InputError(
            f"outcomes.{frozen.name}.predict_at: is {outcome.predict_at:g} {unit}, but the model "
            f"{cohort.config.model} predicts at {predict_at:g}. Remove the key."
        )
    if outcome.horizon and math.isclose(outcome.horizon, predict_at, rel_tol=SAME_TIME):
        predict_at = min(predict_at, outcome.horizon)
    return replace(outcome, predict_at=outcome.predict_at or float(f"{predict_at:.12g}"))


def _inputs(cohort: Cohort, subject: Subject) -> Inputs:
    """A classifier or components find their features by name, whether or not they are a scan's."""
    inputs = inputs_of(cohort, subject)
    if subject.model in ("reference", "subtypes"):
        return inputs
    rows = cohort.catalogue
    own = (rows["cell_type"] == subject.cell_type) & (rows["method"] == subject.method)
    return replace(inputs, values=cohort.values.loc[:, own.to_numpy()].droplevel([0, 1], axis=1))


def _predictions(cohort: Cohort, risk: FrozenRisk) -> pd.DataFrame:
    """A row for every patient, with a `status` where there is no score."""
    inputs, fit = _inputs(cohort, risk.subject), risk.fit
    status = pd.Series(OK if fit else f"not fitted: {risk.status}", cohort.patients, dtype=str)
    if isinstance(fit, Regression):
        status = _obstacles(cohort, fit.design, inputs)
    scores = pd.DataFrame({"score": np.nan, "probability": np.nan, "group": ""}, cohort.patients)
    if fit and (status == OK).any():
        scores.loc[status == OK] = predict(fit, inputs.among(cohort.patients[status == OK]))
    lacking = "no subtype" if risk.subject.model == "subtypes" else "most features are missing"
    status = status.mask((status == OK) & scores["score"].isna(), lacking)
    return scores.assign(repeat=0, fold=-1, status=status)


def _obstacles(cohort: Cohort, design: Design, inputs: Inputs) -> pd.Series:
    """Why a patient's covariates or density cannot enter the model; else `ok`."""
    status = pd.Series(OK, cohort.patients, dtype=str)
    if design.density:
        status[pd.Series(inputs.density, cohort.patients).isna()] = "no density"
    columns = [part.column for part in design.covariates.parts]
    if lacking := [column for column in columns if column not in inputs.covariates]:
        return pd.Series(f"needs the covariates {listing(lacking)}", cohort.patients, dtype=str)
    absent = inputs.covariates[columns].isna()
    if columns:
        dropped = absent.any(axis=1) if design.covariates.missing == "drop" else absent.all(axis=1)
        status[dropped] = "covariates are missing"
    for part in design.covariates.parts:
        if isinstance(part, Categorical):
            unseen = ~inputs.covariates[part.column].isin(part.levels) & ~absent[part.column]
            status[unseen] = f"{part.column} is none of the model's levels: {listing(part.levels)}"
    return status
