"""TIPC.

The peer for counts makes the TIPC package's calls to spatstat, which tessellate a core anew for
each of its three cell types.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Row, cpu_seconds, process_cost, r_seconds
from tests.tipc_cohorts import bare_roi, crc_rois, simulated
from tilscape.cohort.subtypes import find_subtypes
from tilscape.cohort.subtypes.clustering import Scaling, cluster
from tilscape.features import tipc
from tilscape.features.tipc.categories import SHIFTS
from tilscape.features.tipc.counts import Players, tessellate
from tilscape.features.tipc.fractions import patient_fractions
from tilscape.simulate.cohort import cohort_config
from tilscape.slide.roi import Cells

CONFIG = cohort_config()
EVERY = 7  # R counts every seventh core
SUBTYPES = """
import sys, pandas as pd
from tilscape.cohort.subtypes import find_subtypes
from tilscape.config.root import Config
find_subtypes(*map(pd.read_parquet, sys.argv[1:]), Config())
"""


def count(rois):
    for roi in rois:
        players = Players.of(roi.cells, "cd8", "stroma")
        for hex_um, shift in product(CONFIG.tipc.hex_sizes_um, SHIFTS):
            tessellate(players, hex_um, shift)


def measure(rois):
    for roi in rois:
        tipc.measure(roi, "cd8", CONFIG.tipc, None)


def cell_table(rois):
    return pd.concat(
        pd.DataFrame(roi.cells.xy_um[mask], columns=["x", "y"]).assign(core=i, type=name)
        for i, roi in enumerate(rois)
        for name, mask in roi.cells.types.items()
    )


def r_seconds_a_core(rois, folder):
    cell_table(rois[::EVERY]).to_csv(folder / "cells.csv", index=False)
    return r_seconds("tipc_counts.R", folder / "cells.csv") / len(rois[::EVERY])


def hexagon_rows(data, folder):
    rois = list(crc_rois(data))
    r_s = r_seconds_a_core(rois, folder) * len(rois)
    peer = f"spatstat, on {len(rois[::EVERY])} of the {len(rois)} cores and scaled up"
    work = "Hexagon counts, crc_tipc, 5 sizes × 5 grids"
    yield Row(work, cpu_seconds(lambda: count(rois), 10), peer, r_s, "3,000×")
    yield Row(f"{work}, with tables and viewer layers", cpu_seconds(lambda: measure(rois), 10))

    rng, n = np.random.default_rng(0), 5_000_000
    xy_um, kind = rng.uniform(0, 25_000, (n, 2)), rng.random(n)
    types = {"cd8": kind < 0.1, "tumor": kind > 0.5}
    slide = bare_roi("spr", Cells(xy_um[xy_um[:, 0].argsort()], types, np.ones(n, bool), True))
    work = "Hexagon counts and layers, a simulated slide of 5 million cells"
    yield Row(work, cpu_seconds(lambda: measure([slide]), 1))


def subtype_rows(folder):
    counts, densities, patterns = simulated(10_000, seed=1)

    def first(patients):
        return counts[counts["patient"].isin(patterns.index[:patients])]

    paper = first(931)
    profiles = next(patient_fractions(paper)).profiles(35)
    pd.DataFrame(Scaling.of(profiles).apply(profiles)).to_csv(folder / "z.csv", index=False)
    yield Row(
        "Consensus, 931 simulated patients, k ≤ 10, one size",
        cpu_seconds(lambda: cluster(profiles, CONFIG.tipc, np.random.default_rng(0))),
        "ConsensusClusterPlus, with the plots that it always draws",
        r_seconds("tipc_consensus.R", folder / "z.csv"),
        "20×",
    )
    work = "Subtypes at 5 sizes, test of structure and 5 folds, {:,} simulated patients"
    yield Row(work.format(931), cpu_seconds(lambda: find_subtypes(paper, densities, CONFIG), 1))
    files = folder / "counts.parquet", folder / "densities.parquet"
    densities.to_parquet(files[1])
    for patients in (1000, 10_000):
        first(patients).to_parquet(files[0])
        cpu_s, peak_mb = process_cost(sys.executable, "-c", SUBTYPES, *files)
        yield Row(f"{work.format(patients)}, with start-up", cpu_s, peak_mb=peak_mb)


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        yield from hexagon_rows(data, Path(folder))
        yield from subtype_rows(Path(folder))
