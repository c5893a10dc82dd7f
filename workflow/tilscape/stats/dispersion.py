"""How much a measure varies within a patient and between patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

FEWEST_FOR_QCOD = 4  # quartiles of fewer values would pass for little variation


def qcod(values: ArrayLike) -> float:
    """Quartile coefficient of dispersion, (Q3 − Q1) / (Q3 + Q1): 0 to 1 for values that are ≥ 0.

    Missing values are skipped. NaN with fewer than four values, or where both quartiles are 0.
    """
    rows = pd.DataFrame({"all": 0, "value": np.asarray(values, dtype=float)})
    return float(_spread(rows, ["all"], "value")["qcod"].max())


def spread_by_patient(rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """`patient, cell_type, metric, n, median, qcod` from a table of windows or clusters.

    `n` counts the values that are not missing. Every patient in `rows` gets every metric.
    """
    long = rows.melt(["patient", "cell_type"], list(metrics), "metric", "value")
    return _spread(long.astype({"value": float}), ["patient", "cell_type", "metric"], "value")


def _spread(rows: pd.DataFrame, by: list[str], column: str) -> pd.DataFrame:
    groups = rows.groupby(by, sort=False)[column]
    n, lower, upper = groups.count(), groups.quantile(0.25), groups.quantile(0.75)
    ratio = ((upper - lower) / (upper + lower)).where(n >= FEWEST_FOR_QCOD)
    return pd.DataFrame({"n": n, "median": groups.median(), "qcod": ratio}).reset_index()


def heterogeneity(spread: pd.DataFrame) -> pd.DataFrame:
    """QCoD within and between patients, a row a cell type and metric, from `spread_by_patient`.

    `within_*` describe the patients' own QCoDs, and `between` is the QCoD of their medians.
    """
    by = ["cell_type", "metric"]
    between = _spread(spread, by, "median").rename(columns={"n": "patients", "qcod": "between"})
    within = spread.groupby(by, sort=False)["qcod"].agg(
        within_patients="count", within_min="min", within_median="median", within_max="max"
    )
    return between.join(within, on=by)
