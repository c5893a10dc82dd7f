"""Who is in the cohort and who is not, their outcomes, and the baseline table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from tilscape.base.errors import listing
from tilscape.cohort.covariates import as_codes, parse_covariate
from tilscape.cohort.data import Cohort
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.cohort.rows import table_of
from tilscape.config.outcomes import Outcome
from tilscape.io.clinical import ClinicalTable
from tilscape.stats.regression import OK


@dataclass(frozen=True)
class Step:
    """A row of `patient_flow`. With no outcome it is about entering the cohort."""

    outcome: str
    patient: str
    status: str
    note: str = ""


@dataclass(frozen=True)
class PatientOutcome:
    """A row of `patient_outcomes`."""

    outcome: str
    patient: str
    event: bool  # or response
    time: float = math.nan
    competing: bool = False
    level: str = ""


@dataclass(frozen=True)
class ValueCount:
    """A row of `outcome_values`."""

    outcome: str
    column: str
    value: str
    meaning: str
    patients: int


@dataclass(frozen=True)
class Characteristic:
    """A row of `baseline_table`."""

    group: str
    variable: str
    level: str  # empty for a number
    patients: int
    missing: int
    share: float = math.nan  # of those with a value
    median: float = math.nan
    q1: float = math.nan
    q3: float = math.nan


def describe_patients(cohort: Cohort) -> dict[str, pd.DataFrame]:
    outcomes, flow = cohort.outcomes.values(), list(_entry(cohort))
    values: list[ValueCount] = []
    if cohort.clinical is not None:
        for outcome in outcomes:
            flow += _outcome_flow(cohort, outcome, cohort.clinical)
            values += _value_counts(cohort, outcome, cohort.clinical)
    return {
        "patient_flow": table_of(Step, flow),
        "patient_outcomes": table_of(PatientOutcome, (r for o in outcomes for r in _patients(o))),
        "outcome_values": table_of(ValueCount, values),
        "baseline_table": table_of(Characteristic, _baseline(cohort)),
    }


def _entry(cohort: Cohort) -> Iterator[Step]:
    qc, clinical, measured = cohort.tables["slide_qc"], cohort.clinical, {*cohort.patients.tolist()}
    imaged = {*qc["patient"].tolist()} - {""}
    reasons = qc[~qc["patient"].isin(cohort.patients)].groupby("patient")["status"].unique()
    listed, repeated = ({*clinical.patients}, {*clinical.repeated}) if clinical else (None, set())
    for patient in sorted(imaged | measured | (listed or set())):
        if patient not in imaged and patient not in measured:
            yield Step("", patient, "no slide")
        elif patient not in measured:
            yield Step("", patient, "no usable ROI", listing(sorted({*reasons[patient]} - {OK}), 3))
        elif listed is not None and patient not in listed:
            yield Step("", patient, "not in the clinical table", "features are still measured")
        else:
            note = "several clinical rows, which agree" if patient in repeated else ""
            yield Step("", patient, OK, note)


def _outcome_flow(cohort: Cohort, outcome: KnownOutcome, clinical: ClinicalTable) -> Iterator[Step]:
    filled = cohort.config.evidence.missing_covariates == "fill"
    fate = "filled in" if filled else "so left out of models with covariates"
    listed = cohort.patients.isin(clinical.patients)
    known = cohort.patients.isin(outcome.patients)[listed]
    incomplete = cohort.covariates.isna().any(axis=1)[listed]
    for (patient, lacking), has_outcome in zip(incomplete.items(), known, strict=True):
        note = f"a covariate is missing, {fate}" if lacking and has_outcome else ""
        yield Step(outcome.name, patient, OK if has_outcome else "outcome missing", note)


def _patients(outcome: KnownOutcome) -> Iterator[PatientOutcome]:
    for i, patient in enumerate(outcome.patients.tolist()):
        known = outcome.name, patient, outcome.event[i]
        if isinstance(outcome, Survival):
            yield PatientOutcome(*known, outcome.time[i], outcome.competing[i])
        else:
            yield PatientOutcome(*known, level=outcome.levels[outcome.level[i]])


def _value_counts(
    cohort: Cohort, outcome: KnownOutcome, clinical: ClinicalTable
) -> Iterator[ValueCount]:
    """How each value of the event or response column was read, before any horizon."""
    settings = cohort.config.outcomes[outcome.name]
    if not (column := settings.event or settings.column):
        return
    text = clinical.text(column)
    text = text[text.index.isin(cohort.patients)]
    meaning = _meanings(as_codes(text), settings, outcome)
    meaning = meaning.where(text.index.isin(outcome.patients), "missing")
    for (value, read_as), n in text.groupby([text.fillna(""), meaning]).size().items():
        yield ValueCount(outcome.name, column, value, read_as, n)


def _meanings(codes: pd.Series, settings: Outcome, outcome: KnownOutcome) -> pd.Series:
    if not isinstance(outcome, Survival):
        responded = codes.index.isin(outcome.patients[outcome.event])
        return pd.Series("no response", codes.index).mask(responded, "response")
    meaning = pd.Series("censored", codes.index)
    meaning = meaning.mask(codes.isin(as_codes(settings.competing_values)), "competing event")
    return meaning.mask(codes.isin(as_codes(settings.event_values)), "event")


def _baseline(cohort: Cohort) -> Iterator[Characteristic]:
    """The patients who were analysed, beside those in the clinical table who were not."""
    if (clinical := cohort.clinical) is None:
        return
    kinds = cohort.config.covariates | cohort.config.evidence.biomarkers
    for column, kind in kinds.items():
        values = parse_covariate(column, kind, clinical)
        analysed = values.index.isin(cohort.patients)
        yield from _characteristics("analysed", column, values[analysed])
        if not analysed.all():
            yield from _characteristics("left out", column, values[~analysed])
    for cell_type, density in cohort.densities.items():
        listed = density[density.index.isin(clinical.patients)]
        yield from _characteristics("analysed", f"{cell_type} cells per mm²", listed)


def _characteristics(group: str, variable: str, values: pd.Series) -> Iterator[Characteristic]:
    known, missing = int(values.notna().sum()), int(values.isna().sum())
    if isinstance(values.dtype, pd.CategoricalDtype):
        for level, n in values.value_counts(sort=False).items():
            yield Characteristic(
                group, variable, level, n, missing, n / known if known else math.nan
            )
    else:
        quartiles = values.quantile([0.5, 0.25, 0.75])
        yield Characteristic(group, variable, "", known, missing, math.nan, *quartiles)
