"""What a method hands to the rest of tilscape.

A method's module defines:

- `features(settings) -> Sequence[Feature]`
- `measure(roi, cell_type, settings, rng) -> Measurement`
- `pool(tables, settings) -> DataFrame` of `FEATURE_COLUMNS`, from the whole cohort's tables. A
  patient's values may depend on that patient's rows alone.
- optionally `example(roi, cell_type, settings, rng)`: what a picture in the report needs and is
  too costly to keep for every ROI
- optionally `summarise(features, tables, settings) -> dict[str, DataFrame]`: cohort tables
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tilscape.slide.layers import Layer

ROI_COLUMNS = ["slide", "patient", "roi", "cell_type"]
FEATURE_COLUMNS = ["patient", "cell_type", "feature", "value", "reason"]

# Plain columns, since a DataFrame costs more to make than a small core costs to measure.
Columns = Mapping[str, np.ndarray | Sequence]
Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Feature:
    name: str
    unit: str
    meaning: str
    family: str = ""  # a set modelled on its own within the method, such as "dentil"
    variant: str = ""  # one setting of a scan, such as a square's size


@dataclass(frozen=True)
class Missing:
    """In place of a value that cannot be measured."""

    reason: str


NO_AREA = Missing("no cells that span an area of tissue")  # also of a label map alone


@dataclass(frozen=True)
class Measurement:
    """One ROI and cell type. The pipeline puts `ROI_COLUMNS` in front of each table.

    Every call returns every table with every column, even with no rows. Numbers are arrays, whose
    type an empty table keeps; text is a list of `str`.
    """

    tables: Mapping[str, Columns]
    layers: Sequence[Layer] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)  # by ending, such as ".geojson"


def value_table(values: Mapping[str, float | Missing], weight: float = 1.0) -> Columns:
    """An ROI's values in the form that `mean_over_rois` pools."""
    return {
        "feature": list(values),
        "value": np.array([math.nan if isinstance(v, Missing) else v for v in values.values()]),
        "reason": [v.reason if isinstance(v, Missing) else "" for v in values.values()],
        "weight": np.full(len(values), weight, dtype=float),
    }


def mean_over_rois(values: pd.DataFrame) -> pd.DataFrame:
    """Each patient's weighted mean over the ROIs that have a value; else the ROIs' reasons."""
    weight = values["weight"].where(values["value"].notna(), 0.0)
    sums = (
        values.assign(total=values["value"] * weight, weight=weight)
        .groupby(FEATURE_COLUMNS[:3], sort=False)[["total", "weight"]]
        .sum()
    )
    value = sums["total"] / sums["weight"].where(sums["weight"] > 0)
    reason = _reasons(values[values["value"].isna()]).reindex(value.index)
    return pd.DataFrame({"value": value, "reason": reason.where(value.isna(), "")}).reset_index()


def _reasons(missing: pd.DataFrame) -> pd.Series:
    """One ROI's reason need not hold for the patient, so those that differ are all given."""
    ids = FEATURE_COLUMNS[:3]
    distinct = missing.drop_duplicates([*ids, "reason"]).set_index(ids)["reason"].astype(str)
    phrases = (distinct.sort_values() + ", or ").astype(object)
    return phrases.groupby(ids, sort=False).sum().astype(str).str.removesuffix(", or ")
