"""How much a measure varies within a patient and between patients.

The quartile coefficient of dispersion, QCoD = (Q3 − Q1) / (Q3 + Q1), runs from 0 to 1 for values
that are not negative. It is missing with fewer than four values, or where both quartiles are 0.
"""

from collections.abc import Sequence

import pandas as pd
from pandas.api.typing import SeriesGroupBy

FEWEST_FOR_QCOD = 4  # quartiles of fewer values would pass for little variation


def spread_by_patient(rows: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """`patient, cell_type, metric, n, median, qcod` from a table of windows or clusters.

    `n` counts the values that are not missing. Every patient in `rows` gets every metric.
    """
    by = ["patient", "cell_type"]
    groups = rows[list(metrics)].astype(float).groupby([rows[name] for name in by], sort=False)
    spreads = {metric: _spread(groups[metric]) for metric in metrics}
    return pd.concat(spreads, names=["metric"]).reorder_levels([*by, "metric"]).reset_index()


def _spread(groups: SeriesGroupBy) -> pd.DataFrame:
    n, lower, upper = groups.count(), groups.quantile(0.25), groups.quantile(0.75)
    qcod = ((upper - lower) / (upper + lower)).where(n >= FEWEST_FOR_QCOD)
    return pd.DataFrame({"n": n, "median": groups.median(), "qcod": qcod})


def heterogeneity(spread: pd.DataFrame) -> pd.DataFrame:
    """QCoD within and between patients, a row a cell type and metric, from `spread_by_patient`.

    `within_*` describe the patients' own QCoDs, and `between` is the QCoD of their medians.
    """
    groups = spread.groupby(["cell_type", "metric"], sort=False)
    between = _spread(groups["median"]).rename(columns={"n": "patients", "qcod": "between"})
    within = groups["qcod"].agg(
        within_patients="count", within_min="min", within_median="median", within_max="max"
    )
    return between.join(within).reset_index()
