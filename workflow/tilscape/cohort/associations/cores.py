"""How well a patient's ROIs agree. Each is pooled by its method as if it were a patient."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats, Ints
from tilscape.base.seeds import stream
from tilscape.cohort.associations.rows import AMONG_CORES, CORES, CoreAgreement, with_agreement
from tilscape.cohort.data import Cohort
from tilscape.cohort.ledger import Test
from tilscape.cohort.subtypes import assign_subtypes
from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.features.apply import pool_patients
from tilscape.features.registry import METHODS, Method
from tilscape.stats.agreement import Agreement, intraclass_correlation, pairwise_kappa
from tilscape.stats.ranks import midranks
from tilscape.stats.regression import OK

_ROI = ["slide", "patient", "roi"]


def compare_cores(cohort: Cohort, subtype_models: Sequence[SubtypeModel]) -> Iterator:
    """A ledger row and a row of `core_agreement` for each feature and each set of subtypes."""
    rois = _sampled_rois(cohort)
    if rois.empty:
        return
    owner = pd.Series(pd.factorize(rois["patient"])[0], index=rois["alias"])
    if subtype_models and "tipc_counts" in cohort.tables:
        counts = _as_patients(cohort.tables["tipc_counts"], rois)
        assigned = assign_subtypes(
            counts, cohort.tables["densities"][:0], subtype_models, cohort.config
        )
        for (cell_type, partner), rows in assigned["subtypes"].groupby(["cell_type", "partner"]):
            table = pd.crosstab(owner[rows["patient"]].to_numpy(), rows["subtype"].to_numpy())
            yield from _subtype_rows(cell_type, partner, table.to_numpy())
    for name in cohort.catalogue["method"].unique():
        yield from _feature_rows(cohort, METHODS[name], rois, owner)


def _sampled_rois(cohort: Cohort) -> pd.DataFrame:
    """The usable ROIs of patients who have several, each with an `alias`."""
    qc, config = cohort.tables["slide_qc"], cohort.config
    rois = qc.loc[qc["status"] == OK, _ROI].sort_values(["patient", "slide", "roi"])
    several = rois.loc[rois["patient"].duplicated(), "patient"].unique()
    order = stream(config.seed, "core agreement").permutation(len(several))
    rois = rois[rois["patient"].isin(several[order[: config.associations.core_patients]])]
    return rois.assign(alias=pd.array([f"{i:08d}" for i in range(len(rois))], dtype=str))


def _as_patients(table: pd.DataFrame, rois: pd.DataFrame) -> pd.DataFrame:
    rows = table.merge(rois, on=_ROI)
    return rows.assign(patient=rows["alias"]).drop(columns="alias")


def _feature_rows(cohort: Cohort, method: Method, rois: pd.DataFrame, owner: pd.Series) -> Iterator:
    tables = {name: _as_patients(cohort.tables[name], rois) for name in method.tables}
    pooled = pool_patients(method, tables, rois["alias"].tolist(), cohort.config)
    values = pooled.pivot(index="patient", columns=["cell_type", "feature"], values="value")
    rows = cohort.catalogue
    for row in rows[(rows["method"] == method.name) & ~rows["scan"]].itertuples():
        own = values[row.cell_type, row.feature].to_numpy()
        key = row.cell_type, method.name, row.feature, ""
        yield from _icc_rows(key, own[~np.isnan(own)], owner.to_numpy()[~np.isnan(own)])


def _icc_rows(key: tuple[str, str, str, str], values: Floats, owner: Ints) -> Iterator:
    sizes = np.bincount(owner)
    repeated = sizes[owner] > 1
    by_rank = intraclass_correlation(midranks(values[repeated]), owner[repeated]).estimate
    found = intraclass_correlation(values, owner)
    yield from _rows(key, "icc", "intraclass correlation", sizes[sizes > 1], found, by_rank)


def _subtype_rows(cell_type: str, partner: str, counts: Ints) -> Iterator:
    counts = counts[counts.sum(axis=1) > 1]
    key = cell_type, "tipc", "tipc subtypes", partner
    yield from _rows(key, "kappa", "Fleiss's κ", counts.sum(axis=1), pairwise_kappa(counts), np.nan)


def _rows(
    key: tuple[str, str, str, str],
    test: str,
    measure: str,
    sizes: Ints,
    found: Agreement,
    by_rank: float,
) -> Iterator:
    row = Test(
        outcome=CORES,
        cell_type=key[0],
        method=key[1],
        feature=key[2],
        variant=key[3],
        test=test,
        model=AMONG_CORES,
        n=len(sizes),
    )
    yield with_agreement(row, test, measure, found)
    numbers = found.estimate, found.lower, found.upper, by_rank
    yield CoreAgreement(*key, measure, len(sizes), int(sizes.sum()), *numbers, found.status)
