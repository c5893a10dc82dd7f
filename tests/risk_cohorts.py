"""Measured cohorts for tests of risk models, whose outcomes can be drawn again cheaply."""

import numpy as np
import pandas as pd

from tilscape.base.seeds import stream
from tilscape.cohort.data import assemble
from tilscape.cohort.folds import assign_folds
from tilscape.cohort.subtypes import assign_subtypes, find_subtypes
from tilscape.features.apply import feature_tables, measure_rois, stack
from tilscape.features.density import density_tables
from tilscape.features.registry import METHODS
from tilscape.io.clinical import ClinicalTable
from tilscape.simulate.cohort import simulate_patient
from tilscape.simulate.outcomes import simulate_record
from tilscape.simulate.recipe import load_recipe
from tilscape.slide.density import count_cells


def measure(rois, config, methods):
    """Every table that comes before subtypes."""
    methods = [METHODS[name] for name in methods]
    tables = density_tables(pd.DataFrame(count_cells(rois, config.immune)))
    tables["slide_qc"] = pd.DataFrame([roi.key for roi in rois]).assign(status="ok")
    for method in methods:
        measured = measure_rois(method, rois, config)
        tables |= {name: stack(measured, name).to_pandas() for name in method.tables}
    patients = sorted({roi.key.patient for roi in rois})
    return tables | feature_tables(methods, tables, patients, config)


def simulate(patients, seed, config, methods):
    """The tables of a simulated cohort, with each patient's pattern and density as `truth`."""
    people = [simulate_patient(number, seed) for number in range(1, patients + 1)]
    tables = measure([roi for person in people for roi in person.rois()], config, methods)
    truth = [(person.id, person.pattern, person.immune_per_mm2) for person in people]
    return tables | {"truth": pd.DataFrame(truth, columns=["patient", "pattern", "per_mm2"])}


def draw_clinical(tables, driver, seed):
    """A clinical table for the same tissue, as a DataFrame."""
    recipe, rng = load_recipe(), stream(seed, "redrawn outcomes", driver)
    rows = [
        simulate_record(recipe.patterns[row.pattern], row.per_mm2, driver, recipe, rng)
        for row in tables["truth"].itertuples()
    ]
    frame = pd.DataFrame(rows).replace("nd", np.nan)
    return frame.assign(patient=tables["truth"]["patient"].to_numpy())


def among(tables, patients):
    """The tables of some of the patients."""
    return {n: t[t["patient"].isin(patients)] if "patient" in t else t for n, t in tables.items()}


def discover(tables, config):
    """The tables with subtypes found, and the subtypes' models."""
    found, models = find_subtypes(tables["tipc_counts"], tables["densities"], config)
    return tables | found, models


def assign(tables, model, config):
    """The tables with a frozen model's subtypes."""
    return tables | assign_subtypes(
        tables["tipc_counts"], tables["densities"], model.subtypes, config
    )


def cohort_of(tables, clinical, config):
    return assemble(
        config, tables, None if clinical is None else ClinicalTable.from_frame(clinical)
    )


def with_fold_subtypes(tables, whole, in_folds):
    """The tables with these subtypes, numbered from 0, for the whole cohort and in five folds."""
    patients, key = tables["slide_qc"]["patient"], {"cell_type": "cd8", "partner": "stroma"}
    rows = pd.DataFrame({"patient": patients, **key, "outlier": False})
    folds = assign_folds(patients, 0, 5)
    parts = [rows.assign(repeat=0, fold=k, held_out=folds == k, subtype=in_folds) for k in range(5)]
    names = [f"subtype {number}" for number in whole]
    return tables | {
        "subtypes": rows.assign(subtype=whole, name=names, reference=whole == 0),
        "subtype_choices": pd.DataFrame([key | {"hex_um": 35.0}]),
        "subtype_folds": pd.concat(parts),
    }
