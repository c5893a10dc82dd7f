"""The rows of the tables about risk models."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import nan
from typing import TypeAlias

import pandas as pd

from tilscape.cohort.ledger import Test
from tilscape.cohort.rows import by_type, table_of
from tilscape.stats.regression import OK


@dataclass(frozen=True, kw_only=True)
class ModelRow:
    """What names a risk model in every table."""

    outcome: str
    cell_type: str
    method: str
    family: str
    variant: str
    model: str
    scheme: str


@dataclass(frozen=True, kw_only=True)
class Performance(ModelRow):
    n: int = 0
    events: int = 0
    concordance: float = nan
    lower: float = nan
    upper: float = nan
    predict_at: float = nan
    classified: int = 0  # patients whose class is known
    auc: float = nan
    auc_lower: float = nan
    auc_upper: float = nan
    accuracy: float = nan
    sensitivity: float = nan
    specificity: float = nan
    predicted_risk: float = nan
    observed_risk: float = nan
    calibration_slope: float = nan
    events_per_term: float = nan
    training_concordance: float = nan  # of a frozen model, cross-validated
    selected: str = ""
    status: str = OK


@dataclass(frozen=True, kw_only=True)
class AddedValue(ModelRow):
    adjusted_for: str
    n: int
    events: int
    events_per_term: float
    chi_square: float
    df: float
    p: float
    status: str
    reference_concordance: float = nan
    concordance: float = nan
    change: float = nan
    lower: float = nan
    upper: float = nan
    change_status: str = OK


@dataclass(frozen=True, kw_only=True)
class RocPoint(ModelRow):
    false_positive_rate: float
    sensitivity: float


@dataclass(frozen=True, kw_only=True)
class CalibrationGroup(ModelRow):
    group: int
    n: int
    predicted: float
    observed: float
    lower: float
    upper: float


@dataclass(frozen=True, kw_only=True)
class RiskScore(ModelRow):
    """There is one for each patient and model, so they are made as frames of these columns."""

    patient: str
    fold: int
    score: float
    probability: float
    group: str
    in_training: bool  # the frozen model was made from this patient
    status: str


TABLES = {
    "validation": Performance,
    "added_value": AddedValue,
    "roc_curves": RocPoint,
    "calibration": CalibrationGroup,
}
Row: TypeAlias = Test | ModelRow | pd.DataFrame


def collect(rows: Iterable[Row]) -> tuple[list[Test], dict[str, pd.DataFrame]]:
    """The ledger's rows, and every table with its columns even if it is empty."""
    by_kind = by_type(rows)
    empty = table_of(RiskScore, [])
    scores = pd.concat([empty, *by_kind[pd.DataFrame]], ignore_index=True).astype(empty.dtypes)
    tables = {name: table_of(kind, by_kind[kind]) for name, kind in TABLES.items()}
    return by_kind[Test], tables | {"risk_scores": scores[empty.columns]}
