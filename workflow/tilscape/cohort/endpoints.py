"""Outcomes from the columns of the clinical table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tilscape.base.errors import InputError, listing
from tilscape.cohort.covariates import as_codes, counted, refuse_unlisted
from tilscape.cohort.outcomes import KnownOutcome, Response, Survival
from tilscape.config.outcomes import Outcome, horizon_of
from tilscape.io.clinical import ClinicalTable

DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}


def parse_outcome(
    name: str, outcomes: Mapping[str, Outcome], clinical: ClinicalTable, time_unit: str
) -> KnownOutcome:
    """The named outcome of every patient for whom it is known."""
    outcome = outcomes[name]
    if outcome.column:
        return _response(name, outcome, outcome.column, clinical)
    parts = [_survival(name, outcomes[p], clinical, time_unit) for p in outcome.first_of or [name]]
    whole = replace(_first_of(parts), predict_at=outcome.predict_at)
    horizon = horizon_of(outcome, outcomes)
    return whole if horizon is None else _cut(whole, horizon)


def _survival(name: str, outcome: Outcome, clinical: ClinicalTable, time_unit: str) -> Survival:
    time = _follow_up(outcome, clinical, time_unit)
    codes = as_codes(clinical.text(str(outcome.event)))
    event = _matches(codes, outcome.event_values, "event_values", str(outcome.event))
    competing = codes.isin(as_codes(outcome.competing_values))
    _refuse_near_misses(codes, outcome.competing_values, "competing_values", str(outcome.event))
    every = Survival(name, time.index, event.to_numpy(), time.to_numpy(), competing.to_numpy())
    return every.take((time.notna() & codes.notna()).to_numpy())


def _follow_up(outcome: Outcome, clinical: ClinicalTable, time_unit: str) -> pd.Series:
    if outcome.time:
        time = clinical.numbers(outcome.time).astype(float)
        fault = f"column {outcome.time!r} has a negative time"
    else:
        span = clinical.dates(str(outcome.end)) - clinical.dates(str(outcome.start))
        time = span / pd.Timedelta(days=1) / DAYS_IN[time_unit]
        fault = f"{outcome.end!r} is before {outcome.start!r}"
    if (time < 0).any():
        raise InputError(
            f"{fault} for {listing(map(repr, time.index[time < 0]), 5)}. Correct it, or if it is a "
            "code for unknown, add it to clinical.missing."
        )
    return time


def _matches(codes: pd.Series, wanted: Sequence[str], key: str, column: str) -> pd.Series:
    """Who has one of the wanted values. That nobody does is believed only of a constant column."""
    found = codes.isin(as_codes(wanted))
    if not found.any() and codes.nunique() > 1:
        raise InputError(
            f"none of {key} ({listing(map(repr, wanted))}) is in column {column!r}, which has "
            f"{counted(codes)}. Write the values as the table does."
        )
    _refuse_near_misses(codes, wanted, key, column)
    return found


def _refuse_near_misses(codes: pd.Series, wanted: Sequence[str], key: str, column: str) -> None:
    listed = as_codes(wanted)
    near = codes[codes.str.lower().isin(listed.str.lower()) & ~codes.isin(listed)]
    if len(near):
        raise InputError(
            f"column {column!r} has {counted(near)}, which {key} lists only in other capitals. "
            "List each spelling, or correct the table."
        )


def _first_of(parts: Sequence[Survival]) -> Survival:
    """The earliest event; without one, censored when the first part's follow-up ends.

    Only for patients with every part known, since an unknown part may have come first.
    """
    patients = parts[0].patients
    for part in parts[1:]:
        patients = patients.intersection(part.patients)
    parts = [part.among(patients) for part in parts]
    times, events = np.array([p.time for p in parts]), np.array([p.event for p in parts])
    event = events.sum(axis=0) > 0
    time = np.where(event, np.where(events, times, np.inf).min(axis=0), times.min(axis=0))
    competing = (np.array([p.competing for p in parts]) & (times == time)).any(axis=0)
    return replace(parts[0], time=time, event=event, competing=competing & ~event)


def _cut(outcome: Survival, horizon: float) -> Survival:
    within = outcome.time <= horizon
    return replace(
        outcome,
        time=np.minimum(outcome.time, horizon),
        event=outcome.event & within,
        competing=outcome.competing & within,
        horizon=horizon,
    )


def _response(name: str, outcome: Outcome, column: str, clinical: ClinicalTable) -> Response:
    codes = as_codes(clinical.text(column))
    if outcome.levels:
        refuse_unlisted(codes, outcome.levels, column)
        responded = codes.isin(as_codes(outcome.positive))
    else:
        responded = _matches(codes, outcome.positive, "positive", column)
    known = codes.notna()
    if outcome.also_positive:
        also = _also_positive(outcome, clinical)
        known &= responded | also.notna()
        responded |= also.fillna(False).astype(bool)
    if outcome.levels:
        levels, level = outcome.levels, pd.Index(as_codes(outcome.levels)).get_indexer(codes)
    else:
        levels, level = ("no response", "response"), responded.to_numpy(np.int64)
    return Response(name, codes.index, responded.to_numpy(), level, levels).take(known.to_numpy())


def _also_positive(outcome: Outcome, clinical: ClinicalTable) -> pd.Series:
    """Whether every column matches; unknown where only a missing value could decide it."""
    every = True
    for column, wanted in outcome.also_positive.items():
        codes = as_codes(clinical.text(column))
        if column == outcome.column and set(wanted) <= set(outcome.levels):
            found = codes.isin(as_codes(wanted))  # a declared level need not occur
        else:
            found = _matches(codes, wanted, "also_positive", column)
        every = every & found.astype("boolean").mask(codes.isna())
    return every
