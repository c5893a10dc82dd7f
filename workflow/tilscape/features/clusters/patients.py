"""A patient's features, from the clusters and regions of all their ROIs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tilscape.base.units import UM2_PER_MM2
from tilscape.config.clusters import ClusterSettings
from tilscape.features.clusters.zones import ZONES
from tilscape.features.seam import FEATURE_COLUMNS, NO_AREA, Feature, Tables
from tilscape.stats.dispersion import FEWEST_FOR_QCOD, heterogeneity, spread_by_patient

WHO = ["patient", "cell_type"]
METRICS = {  # column: (unit, what it is)
    "density_per_mm2": ("cells/mm²", "density within a cluster"),
    "n": ("cells", "size of a cluster"),
    "area_um2": ("µm²", "area of a cluster's alpha shape"),
    "ellipse_area_um2": ("µm²", "area of a cluster's ellipse"),
    "circularity": ("0 to 1", "circularity of a cluster"),
    "convexity": ("0 to 1", "convexity of a cluster"),
    "eccentricity": ("0 to 1", "eccentricity of a cluster"),
}
KINDS = {  # name: (the clusters that count, in words and as a test of the table's rows)
    "clusters": ("clusters", "n > 0"),
    "dense_clusters": ("dense clusters", "dense"),
    "circular_clusters": ("circular clusters", "shape == 'circular'"),
    "elongated_clusters": ("elongated or irregular clusters", "shape == 'elongated'"),
    "dense_circular_clusters": ("dense circular clusters", "dense and shape == 'circular'"),
    "dense_elongated_clusters": (
        "dense elongated or irregular clusters",
        "dense and shape == 'elongated'",
    ),
}
SCOPES = {  # suffix of a feature's name: (where, the reason when a patient has none of it)
    "": ("all the tissue", NO_AREA.reason),
    "_front": ("the invasive front", "no invasive front"),
    "_tumor": ("tumor beyond the front", "no tumor beyond the front"),
    "_normal": ("normal tissue beyond the front", "no normal tissue beyond the front"),
    "_analysis": ("the analysis region", "no tumor or normal region"),
}


def features(settings: ClusterSettings) -> list[Feature]:
    listed = []
    for column, (unit, what) in METRICS.items():
        name = _metric_name(column)
        listed.append(Feature(f"median_{name}", unit, f"Median {what}."))
        listed.append(Feature(f"qcod_{name}", "0 to 1", f"QCoD within the patient of the {what}."))
    return listed + [f for scope in SCOPES for f in _scope_features(scope, settings)]


def _metric_name(column: str) -> str:
    return "cells" if column == "n" else column


def _density_name(scope: str) -> str:
    """Named apart from the baselines' densities of tumor and normal, which take in the front."""
    return f"density{scope}{'_beyond_front' * (scope in ('_tumor', '_normal'))}_per_mm2"


def _scope_features(scope: str, settings: ClusterSettings) -> Iterator[Feature]:
    where, least = SCOPES[scope][0], settings.highest_density_min_cells
    if scope:
        yield Feature(_density_name(scope), "cells/mm²", f"Density of the cells in {where}.")
    meaning = f"Highest density within a cluster of {least} cells or more, in {where}."
    yield Feature(f"highest_density{scope}_per_mm2", "cells/mm²", meaning)
    for kind, (what, _) in KINDS.items():
        yield Feature(f"{kind}{scope}", "clusters", f"Number of {what} in {where}.")
        yield Feature(f"{kind}{scope}_per_mm2", "1/mm²", f"Number of {what} per mm² of {where}.")


def pool(tables: Tables, settings: ClusterSettings) -> pd.DataFrame:
    """No cluster in a region is a count of 0; no such region is a missing value."""
    clusters, regions = tables["clusters"], tables["cluster_regions"]
    has_tissue = regions.groupby(WHO, sort=False)["area_um2"].sum() > 0
    patients = has_tissue.index[has_tissue]
    chosen = analysis_regions(regions)
    parts = list(_spread_values(clusters, patients))
    for scope in SCOPES:
        found, places = _within(clusters, scope, chosen), _within(regions, scope, chosen)
        totals = places.groupby(WHO)[["n", "area_um2"]].sum().reindex(patients)
        parts += _scope_values(found, totals, scope, settings)
    return pd.concat(parts).reset_index()[FEATURE_COLUMNS]


def analysis_regions(regions: pd.DataFrame) -> pd.Series:
    """Each patient's front if there is any, else their tumor, else their normal tissue."""
    present = regions[(regions["area_um2"] > 0) & regions["region"].isin(ZONES[:-1])]
    rank = present["region"].map(ZONES.index).groupby(present["patient"]).min()
    return rank.map(ZONES.__getitem__).astype(str).rename("analysis_region")


def _within(rows: pd.DataFrame, scope: str, chosen: pd.Series) -> pd.DataFrame:
    if not scope:
        return rows
    region = chosen.reindex(rows["patient"]).to_numpy() if scope == "_analysis" else scope[1:]
    return rows[rows["region"].to_numpy() == region]


def _rows(feature: str, value: pd.Series, reason: np.ndarray | str) -> pd.DataFrame:
    reason = np.where(value.isna(), reason, "")
    return pd.DataFrame({"feature": feature, "value": value.astype(float), "reason": reason})


def _spread_values(clusters: pd.DataFrame, patients: pd.Index) -> Iterator[pd.DataFrame]:
    spread = spread_by_patient(clusters, list(METRICS))
    for column in METRICS:
        own = spread[spread["metric"] == column].set_index(WHO).reindex(patients)
        none = np.where(own["n"].isna(), "no clusters", "no cluster with an area")
        few = np.where(own["n"] > 0, f"fewer than {FEWEST_FOR_QCOD} clusters", none)
        yield _rows(f"median_{_metric_name(column)}", own["median"], none)
        yield _rows(f"qcod_{_metric_name(column)}", own["qcod"], few)


def _scope_values(
    clusters: pd.DataFrame, totals: pd.DataFrame, scope: str, settings: ClusterSettings
) -> Iterator[pd.DataFrame]:
    (where, none), least = SCOPES[scope], settings.highest_density_min_cells
    area_mm2 = totals["area_um2"] / UM2_PER_MM2
    absent = np.where(area_mm2 > 0, f"under {settings.min_region_mm2:g} mm² of {where}", none)
    present = (area_mm2 >= settings.min_region_mm2) if scope else (area_mm2 > 0)
    area_mm2 = area_mm2.where(present)
    if scope:
        yield _rows(_density_name(scope), totals["n"] / area_mm2, absent)
    highest = clusters[clusters["n"] >= least].groupby(WHO)["density_per_mm2"].max()
    reason = np.where(present, f"no cluster of {least} cells or more", absent)
    highest = highest.reindex(totals.index).where(present)
    yield _rows(f"highest_density{scope}_per_mm2", highest, reason)
    for kind, (_, test) in KINDS.items():
        count = clusters.query(test).groupby(WHO).size().reindex(totals.index, fill_value=0)
        yield _rows(f"{kind}{scope}", count.where(present), absent)
        yield _rows(f"{kind}{scope}_per_mm2", count / area_mm2, absent)


def summarise(
    features: pd.DataFrame, tables: Tables, settings: ClusterSettings
) -> dict[str, pd.DataFrame]:
    """QCoD within and between patients, and each patient's analysis region."""
    patients = pd.Index(sorted(set(features["patient"])), name="patient", dtype=str)
    chosen = analysis_regions(tables["cluster_regions"]).reindex(patients).fillna("none")
    spread = spread_by_patient(tables["clusters"], list(METRICS))
    return {
        "clusters_heterogeneity": heterogeneity(spread),
        "analysis_regions": chosen.reset_index(),
    }
