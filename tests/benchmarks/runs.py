"""Whole runs to time."""

import shutil
import sys

import numpy as np
import pandas as pd

from tests.benchmarks.harness import process_cost
from tests.projects import TILSCAPE, Project
from tilscape.base.files import WORKFLOW_ROOT

CRC_CONFIG = """
cells: {x: X, y: Y, type: Phenotype, roi: core_ids, microns_per_unit: 0.5}
cell_types: {tumor: [tumor], stroma: [stroma], cd3: [immune]}
immune: [cd3]
clinical: {file: clinical.csv, patient: tumor_ids, time_unit: years}
outcomes: {css: {time: time, event: cens, event_values: [1], horizon: 10, predict_at: 5}}
covariates: {covariate_2: categorical, covariate_3: continuous, covariate_4: continuous}
"""


def repeated_crc(data, folder, patients):
    """The real colorectal patients in turn, with each cell moved a little, in a CSV file each."""
    source = data / "cohorts" / "crc_tipc"
    real = dict(list(pd.read_parquet(source / "cells.parquet").groupby("tumor_ids")))
    clinical = pd.read_csv(source / "clinical.csv")
    clinical = clinical.iloc[np.arange(patients) % len(clinical)]
    ids, rng = [f"P{i:04d}" for i in range(patients)], np.random.default_rng(0)
    folder.mkdir()
    for new, old in zip(ids, clinical["tumor_ids"], strict=True):
        cells = real[old].drop(columns="tumor_ids")
        cells[["X", "Y"]] += rng.normal(0, 2, (len(cells), 2)).round(1)
        cells.round(1).to_csv(folder / f"{new}.csv", index=False)
    times = clinical["time"] * rng.uniform(0.9, 1.1, patients)
    clinical.assign(tumor_ids=ids, time=times).to_csv(folder / "clinical.csv", index=False)
    project = Project(folder)
    project.config.write_text(CRC_CONFIG)
    project.write_sheet(
        pd.DataFrame({"slide": ids, "patient": ids, "cells": [f"{i}.csv" for i in ids]})
    )
    return project


def cost(project, interface="tilscape", *arguments, fresh=True, **options):
    """(CPU seconds, peak MB) of a run on two cores."""
    if fresh:
        for name in ("results", ".snakemake"):
            shutil.rmtree(project.folder / name, ignore_errors=True)
    command = {
        "tilscape": [*TILSCAPE, "run"],
        "snakemake": [sys.executable, "-m", "snakemake", "--configfile"],
    }[interface]
    command += [project.config, "--cores=2", *arguments]
    return process_cost(*command, cwd=WORKFLOW_ROOT, **options)


def warm_up(folder):
    """Compile every kernel that a run uses."""
    cost(Project.simulated(folder / "warm", 40))
