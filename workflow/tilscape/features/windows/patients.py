"""A patient's features from their windows, and the cohort's heterogeneity table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tilscape.config.windows import WindowSettings
from tilscape.features.seam import FEATURE_COLUMNS, Feature, Tables
from tilscape.features.windows.analysis import NOT_CLUSTERED, TOO_FEW
from tilscape.stats.dispersion import FEWEST_FOR_QCOD, heterogeneity, spread_by_patient

IDS = ["patient", "cell_type"]
# These say nothing that σ does not, so they are neither modelled nor further chances of a finding.
FROM_SIGMA = "σ rescaled"


class Metric(NamedTuple):
    column: str
    unit: str
    meaning: str
    qcod_name: str = ""  # none where the values can be negative, or the QCoD is another's
    variant: str = ""


OF_WINDOWS = (
    Metric("density_per_mm2", "cells/mm²", "immune density", "qcod_density"),
    Metric("clark_evans_r", "ratio", "Clark-Evans R, below 1 if clustered", "qcod_clark_evans_r"),
    Metric("l_excess_um", "µm", "L(r) − r averaged over the radii, above 0 if clustered"),
)
OF_FITS = (
    Metric("kappa_per_um2", "clusters/µm²", "Thomas κ, the density of clusters", "qcod_kappa"),
    Metric("sigma_um", "µm", "Thomas σ, the spread of a cluster", "qcod_sigma"),
    Metric("mu", "cells", "Thomas μ, the cells in a cluster", "qcod_mu"),
    Metric("mean_distance_um", "µm", "mean distance to a cluster's centre", "", FROM_SIGMA),
    Metric("radius_95_um", "µm", "radius that holds 95% of a cluster", "", FROM_SIGMA),
    Metric("area_95_um2", "µm²", "area that holds 95% of a cluster", "qcod_area_95", FROM_SIGMA),
)
METRICS = (*OF_WINDOWS, *OF_FITS)
SHARES = (
    Feature("clustered_share", "share", "Share of the tested windows that are clustered"),
    Feature("unidentifiable_share", "share", "Share of the Thomas fits that are not identifiable"),
)


def features(settings: WindowSettings) -> Sequence[Feature]:
    medians = [
        Feature(f"median_{m.column}", m.unit, f"Median over windows of {m.meaning}", "", m.variant)
        for m in METRICS
    ]
    spreads = [
        Feature(m.qcod_name, "ratio", f"QCoD over windows of {m.meaning}", "", m.variant)
        for m in METRICS
        if m.qcod_name
    ]
    return [*medians, *spreads, *SHARES]


def summarised(windows: pd.DataFrame, settings: WindowSettings) -> pd.DataFrame:
    """The windows as summaries see them: unidentifiable fits are blank unless all are kept."""
    usable = (windows["status"] == "ok") | settings.keep_all_fits
    return windows.assign(**{m.column: windows[m.column].where(usable) for m in OF_FITS})


def stage_counts(windows: pd.DataFrame, settings: WindowSettings) -> pd.DataFrame:
    """Each patient's windows at each stage, and the first stage that none reached."""
    status = windows["status"]
    stages = windows[IDS].assign(
        tested=status != TOO_FEW,
        clustered=~status.isin([TOO_FEW, NOT_CLUSTERED]),
        identifiable=status == "ok",
    )
    counts = stages.groupby(IDS, sort=False).sum()
    reasons = [f"no window with {settings.min_cells} cells", "no clustered window"]
    empty = [counts["tested"] == 0, counts["clustered"] == 0]
    return counts.assign(reason=np.select(empty, reasons, "no identifiable fit"))


def pool(tables: Tables, settings: WindowSettings) -> pd.DataFrame:
    """Medians and QCoDs over all of a patient's windows, whichever ROI they are in."""
    windows = tables["windows"]
    counts = stage_counts(windows, settings)
    spread = spread_by_patient(summarised(windows, settings), [m.column for m in METRICS])
    spread = spread.join(counts["reason"], on=IDS)
    too_few = f"fewer than {FEWEST_FOR_QCOD} windows with a value"
    why = [spread["n"] == 0, spread["n"] < FEWEST_FOR_QCOD]
    medians = spread.assign(
        feature="median_" + spread["metric"].astype(str), value=spread["median"]
    )
    qcods = spread.assign(
        feature=spread["metric"].map({m.column: m.qcod_name for m in METRICS if m.qcod_name}),
        value=spread["qcod"],
        reason=np.select(why, [spread["reason"], too_few], "no cells in most windows"),
    ).dropna(subset="feature")
    shares = counts.assign(
        clustered_share=counts["clustered"] / counts["tested"],
        unidentifiable_share=1 - counts["identifiable"] / counts["clustered"],
    ).reset_index()
    shares = shares.melt([*IDS, "reason"], [share.name for share in SHARES], "feature")
    pooled = pd.concat([part[FEATURE_COLUMNS] for part in (medians, qcods, shares)])
    return pooled.assign(reason=pooled["reason"].where(pooled["value"].isna(), ""))


def summarise(
    features: pd.DataFrame, tables: Tables, settings: WindowSettings
) -> dict[str, pd.DataFrame]:
    """QCoD within and between patients, as in the paper's first table."""
    columns = [m.column for m in METRICS if m.column != "l_excess_um"]
    spread = spread_by_patient(summarised(tables["windows"], settings), columns)
    return {"windows_heterogeneity": heterogeneity(spread)}
