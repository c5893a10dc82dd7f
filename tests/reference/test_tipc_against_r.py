"""TIPC against the authors' R package and ConsensusClusterPlus, on their example cohort."""

import numpy as np
import pandas as pd
import pytest

from tests.tipc_cohorts import counts_of, crc_rois
from tilscape.cohort.subtypes.clustering import Scaling
from tilscape.cohort.subtypes.sizes import choose_size, size_criteria
from tilscape.config.tipc import TipcSettings
from tilscape.features.tipc.categories import CATEGORIES, SHIFTS
from tilscape.features.tipc.fractions import patient_fractions
from tilscape.simulate.cohort import cohort_config
from tilscape.stats.consensus.choice import paper_k
from tilscape.stats.consensus.clustering import consensus_cluster

SIZES_UM = (30, 35, 40, 45, 50)


@pytest.fixture(scope="module")
def r(data):
    return {path.stem: pd.read_csv(path) for path in (data / "expected/tipc").glob("*.csv")}


@pytest.fixture(scope="module")
def fractions(r):
    (only,) = patient_fractions(r["counts"].assign(cell_type="cd3", partner="stroma", n_tumor=1))
    return only


def at(table, hex_um):
    return table[table["hex_um"] == hex_um]


def r_profiles(r, hex_um):
    rows = at(r["fractions"], hex_um).set_index(["patient", "shift"])[list(CATEGORIES)]
    patients = rows.index.levels[0]
    ordered = rows.reindex(pd.MultiIndex.from_product([patients, list(SHIFTS)]))
    return patients, ordered.to_numpy().reshape(-1, 30)


def r_labels(r, hex_um):
    """By k and patient, numbered from 0 in order of first appearance."""
    table = at(r["subtypes"], hex_um).pivot(index="k", columns="patient", values="subtype")
    return np.array([pd.factorize(row)[0] for row in table.to_numpy()])


def test_counts(data, r):
    ids, columns = ["patient", "roi", "hex_um", "shift"], [*CATEGORIES, "occupied"]
    ours = counts_of(crc_rois(data), cohort_config()).set_index(ids)[columns]
    theirs = r["counts"].astype({"hex_um": float}).set_index(ids)[columns]
    off = (ours - theirs).abs().max(axis=1, skipna=False)
    assert len(ours) == len(theirs) == off.count()
    assert (off == 0).mean() >= 0.99
    assert off.max() <= 2


@pytest.mark.parametrize("hex_um", SIZES_UM)
def test_fractions(r, fractions, hex_um):
    assert fractions.profiles(hex_um) == pytest.approx(r_profiles(r, hex_um)[1], abs=1e-12)


@pytest.mark.parametrize("hex_um", SIZES_UM)
def test_consensus(r, hex_um):
    patients, profiles = r_profiles(r, hex_um)
    drawn = at(r["resamples"], hex_um).groupby("resample")["patient"]
    resamples = np.sort([patients.get_indexer(ids) for _, ids in drawn])
    found = consensus_cluster(Scaling.of(profiles).apply(profiles), resamples, 10)
    assert (found.labels == r_labels(r, hex_um)).all()
    assert found.delta == pytest.approx(at(r["delta_area"], hex_um)["delta_area"].values, abs=1e-9)


def test_size(r, fractions):
    criteria = size_criteria(fractions.mean_percent())
    for name in ("category_iqr_percent", "shift_sd_percent"):
        assert getattr(criteria, name) == pytest.approx(r["choices"][name].values, abs=1e-9)
    assert choose_size(fractions, np.ones(50, dtype=bool), TipcSettings()) == 30


def test_the_papers_rule_for_k(r):
    ours = [paper_k(at(r["delta_area"], s)["delta_area"].values, r_labels(r, s)) for s in SIZES_UM]
    assert ours == r["choices"]["optimal_k"].tolist()
