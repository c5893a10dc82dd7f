"""Which ROI, settings and typical values a section shows."""

import pandas as pd

from tilscape.features.tipc.categories import variant
from tilscape.report.results import Results
from tilscape.report.style import number_text
from tilscape.slide.roi import RoiKey


def typical_roi(values: pd.DataFrame, feature: str) -> RoiKey | None:
    """Of the ROIs with the most values, the one in the middle by a feature. None if none has it.

    `values` has a row for each ROI and feature, as a method's `value_table` gives.
    """
    ids, known = list(RoiKey._fields), values.dropna(subset="value")
    known = known.assign(count=known.groupby(ids)["value"].transform("size"))
    rois = known[known["feature"] == feature]
    if rois.empty:
        return None
    complete = rois[rois["count"] == rois["count"].max()].sort_values(["value", *ids])
    return RoiKey(*complete[ids].iloc[len(complete) // 2])


def rows_of(table: pd.DataFrame, key: RoiKey) -> pd.DataFrame:
    return table[(table[list(RoiKey._fields)] == list(key)).all(axis=1)]


def across_patients(values: pd.Series, unit: str) -> str:
    """A lone patient's value, or the median and range. There must be one that is not missing."""
    low, median, high = (number_text(value) for value in values.quantile([0, 0.5, 1]))
    if values.count() == 1:
        return f"{median} {unit}"
    return f"a median of {median} {unit} over {values.count():,} patients ({low} to {high})"


def chosen_variants(results: Results) -> dict[str, list[str]]:
    """By cell type, the settings that the cohort chose, of those that were scanned."""
    if not results.has("subtype_choices"):
        return {}
    return {
        str(name): [variant(row.partner, row.hex_um) for row in rows.itertuples()]
        for name, rows in results.tables["subtype_choices"].groupby("cell_type")
    }


def roi_name(key: RoiKey) -> str:
    """An ROI as a caption names it."""
    parts = zip(("patient", "slide", "ROI"), (key.patient, key.slide, key.roi), strict=True)
    return ", ".join(f"{kind} {name}" for kind, name in parts if name)
