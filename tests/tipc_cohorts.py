"""Hexagon counts of simulated and real cohorts, without the cost of finding tissue."""

import numpy as np
import pandas as pd
import shapely

from tilscape.features.apply import measure_rois, stack
from tilscape.features.registry import METHODS
from tilscape.simulate.cohort import cohort_config, core_cells, simulate_patient
from tilscape.slide.roi import Cells, Roi, RoiKey


def bare_roi(key, cells):
    return Roi(RoiKey(*key), cells, shapely.Polygon(), "none")


def counts_of(rois, config):
    return stack(measure_rois(METHODS["tipc"], rois, config), "tipc_counts").to_pandas()


def simulated(patients, seed):
    """(counts, densities, each patient's planted pattern) of a simulated cohort."""
    config, counts, truth = cohort_config(), [], []
    for start in range(1, patients + 1, 500):
        batch = [simulate_patient(n, seed) for n in range(start, min(start + 500, patients + 1))]
        cores = ((p.id, name, core) for p in batch for name, core in p.cores.items())
        rois = (bare_roi((id, id, name), core_cells(core)) for id, name, core in cores)
        counts.append(counts_of(rois, config))
        truth += [(p.id, "cd8", p.immune_per_mm2, p.pattern) for p in batch]
    table = pd.DataFrame(truth, columns=["patient", "cell_type", "density_per_mm2", "pattern"])
    patterns = table.set_index("patient")["pattern"]
    return pd.concat(counts, ignore_index=True), table.drop(columns="pattern"), patterns


def crc_rois(data):
    """The cores of `crc_tipc` at 0.5 µm a unit, with its immune cells as `cd8`."""
    table = pd.read_parquet(data / "cohorts/crc_tipc/cells.parquet").sort_values(["X", "Y"])
    for (patient, core), rows in table.groupby(["tumor_ids", "core_ids"], observed=True):
        label = rows["Phenotype"].to_numpy()
        types = {"tumor": label == "tumor", "stroma": label == "stroma", "cd8": label == "immune"}
        cells = Cells(0.5 * rows[["X", "Y"]].to_numpy(float), types, np.ones(len(rows), bool))
        yield bare_roi(("crc", patient, core), cells)
