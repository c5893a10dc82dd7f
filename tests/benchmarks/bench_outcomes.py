"""Tests of outcomes.

The cohorts are drawn with replacement from 200 simulated patients.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Row, cpu_seconds, r_seconds
from tests.outcome_cohorts import analysed, follow_up, measured_tables
from tilscape.features.registry import METHODS
from tilscape.io.clinical import ClinicalTable
from tilscape.simulate.cohort import cohort_config, simulate_patient
from tilscape.stats.cox import fit_cox, proportional_hazards

MEASURED, FITS = 200, 200


def enlarged(tables, clinical, size):
    """A cohort drawn with replacement from the measured patients, with times made distinct."""
    rng = np.random.default_rng(0)
    drawn = pd.DataFrame({"patient": rng.choice(clinical["patient"], size)})
    drawn["copy"] = [f"{i:05d}" for i in range(size)]

    def copied(table):
        if "patient" not in table:
            return table
        rows = drawn.merge(table, on="patient")
        return rows.drop(columns="patient").rename(columns={"copy": "patient"})

    frame = copied(clinical.mask(clinical == "nd"))
    frame["years"] *= rng.uniform(0.8, 1.2, size)
    return {name: copied(table) for name, table in tables.items()}, ClinicalTable.from_frame(frame)


def outcome_seconds(outcome, tables, clinical):
    config = cohort_config(outcomes={outcome: cohort_config().outcomes[outcome]})
    start = time.process_time()
    analysed(config, tables, clinical)
    return time.process_time() - start


def cox_row():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(931, 10))
    columns = follow_up(x[:, 0] / 2, rng)

    def work():
        for _ in range(FITS):
            fit = fit_cox(x, *columns.values())
            proportional_hazards(fit, x, *columns.values()).test([0])

    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(x).assign(**columns).to_csv(path := Path(folder) / "cox.csv", index=False)
        peer = r_seconds("cox.R", path, FITS)
    what = f"{FITS} Cox fits with their proportional-hazards checks, 931 patients, 10 terms"
    return Row(what, cpu_seconds(work), "R's coxph and cox.zph", peer)


def run(data):
    yield cox_row()
    patients = [simulate_patient(number, 0) for number in range(1, MEASURED + 1)]
    every = measured_tables([roi for p in patients for roi in p.rois()], cohort_config(), METHODS)
    clinical = pd.DataFrame([patient.clinical for patient in patients])
    tipc = every | {"features": every["features"].query("method == 'tipc'")}
    features = f"{len(every['feature_dictionary'])} features"
    for outcome in ("css", "response"):  # the first run also loads compiled code and libraries
        outcome_seconds(outcome, *enlarged(tipc, clinical, 100))
    for outcome, tables, what, size, target in [
        ("css", tipc, "TIPC alone", 931, ""),
        ("response", tipc, "TIPC alone", 931, ""),
        ("css", every, features, 931, "60 s with validation"),
        ("response", every, features, 931, "60 s with validation"),
        ("css", every, features, 10_000, "about linear"),
    ]:
        seconds = outcome_seconds(outcome, *enlarged(tables, clinical, size))
        kind = "survival" if outcome == "css" else outcome
        yield Row(f"Tests of one {kind} outcome, {what}, {size:,} patients", seconds, target=target)
