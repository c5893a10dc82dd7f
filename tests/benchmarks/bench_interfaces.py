"""Each method through each interface.

CPU seconds from the start of Python. The library reads one file and makes the method's tables and
figures. `tilscape` and `snakemake` also test two outcomes on the cohorts, and write the report.
Cold adds compilation, which costs the same at any size. The cores are simulated, and so is the
whole slide, which has a million cells.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.harness import process_cost
from tests.benchmarks.runs import cost, warm_up
from tests.projects import Project
from tilscape.features.registry import METHODS

LIBRARY = """
import sys, tilscape
sample = tilscape.read(
    sys.argv[1],
    cells=dict(x="x", y="y", type="phenotype", roi="core", patient="patient", microns_per_unit=1),
    cell_types={"tumor": ["tumor"], "stroma": "rest", "cd8": ["CD8"]},
    immune=["cd8"],
)
for picture in sample.measure(sys.argv[2]).figures.values():
    picture._repr_svg_()
"""


def cohort(folder, patients):
    project = Project.simulated(folder, patients, seed=7)
    files = project.sheet[["patient", "cells"]].to_numpy()
    cells = pd.concat(pd.read_csv(folder / file).assign(patient=name) for name, file in files)
    cells.to_parquet(folder / "all.parquet")
    return project


def one_roi(folder, cells):
    project = Project.simulated(
        folder, 1, clinical=None, outcomes=None, covariates=None, regions=None
    )
    cells.assign(patient="P", core="1").to_parquet(folder / "all.parquet")
    project.write_sheet(pd.DataFrame({"slide": ["S"], "patient": ["P"], "cells": ["all.parquet"]}))
    return project


def whole_slide(n=1_000_000, side_um=14_000):
    """Tumor nests in stroma, and immune cells in patches."""
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, side_um, (2, n))
    tumor = np.sin(x / 300) + np.sin(y / 450) + np.sin((x + y) / 1100) > 0.2
    immune = rng.random(n) < 0.02 + 0.3 * (np.sin(x / 70) * np.sin(y / 90) > 0.6)
    return pd.DataFrame(
        {"x": x, "y": y, "phenotype": np.select([immune, tumor], ["CD8", "tumor"], "other")}
    )


def seconds(project, method, interface, **options):
    if interface == "library":
        command = [sys.executable, "-c", LIBRARY, project.folder / "all.parquet", method]
        return process_cost(*command, **options)[0]
    project.configure(analyses=[method])
    return cost(project, interface, **options)[0]


def run(data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        warm_up(folder)
        fifty = cohort(folder / "fifty", 50)
        first = pd.read_parquet(fifty.folder / "all.parquet").query(
            "patient == 'P00001' and core == 'core1'"
        )
        core = one_roi(folder / "core", first)
        sizes = [
            core,
            fifty,
            cohort(folder / "thousand", 1000),
            one_roi(folder / "slide", whole_slide()),
        ]
        yield [
            "Method",
            "Interface",
            "One core, cold",
            "One core",
            "50 patients",
            "1,000 patients",
            "Whole slide",
        ]
        for method in METHODS:
            for interface in ("library", "tilscape", "snakemake"):
                cache = {"NUMBA_CACHE_DIR": str(folder / f"kernels_{method}_{interface}")}
                times = [seconds(core, method, interface, env=os.environ | cache)]
                times += [seconds(project, method, interface) for project in sizes]
                yield [method, interface, *(f"{time:.1f}" for time in times)]
