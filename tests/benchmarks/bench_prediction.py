"""Validation and associations.

For one survival outcome, on copies of 133 simulated patients.
"""

import time

import pandas as pd

from tests.benchmarks.harness import Row, cpu_seconds
from tests.risk_cohorts import cohort_of, draw_clinical, simulate, with_fold_subtypes
from tilscape.cohort.associations import associate
from tilscape.cohort.validation import fit_and_validate
from tilscape.features.registry import METHODS
from tilscape.simulate.cohort import cohort_config

MEASURED = 133  # simulated patients, copied under new ids and given outcomes of their own


def copied(tables, copies):
    def copy(table):
        parts = (table.assign(patient=f"{i:03d}" + table["patient"]) for i in range(copies))
        return pd.concat(parts, ignore_index=True)

    tables = {name: copy(table) if "patient" in table else table for name, table in tables.items()}
    planted = pd.factorize(tables["truth"]["pattern"])[0]
    subtypes = with_fold_subtypes({"slide_qc": tables["truth"]}, planted, planted)
    return subtypes | tables


def only(tables, method):
    names = ("features", "feature_dictionary")
    return tables | {name: tables[name][tables[name]["method"] == method] for name in names}


def layer(tables, config):
    cohort = cohort_of(tables, draw_clinical(tables, "patterns", 0), config)
    return lambda: (fit_and_validate(cohort)[2].text(), associate(cohort))


def run(data):
    config = cohort_config()
    config = config.model_copy(update={"outcomes": {"css": config.outcomes["css"]}})
    measured, work = simulate(MEASURED, 1, config, METHODS), "Validation and associations"
    tables = copied(measured, 7)
    seconds = cpu_seconds(layer(only(tables, "tipc"), config), repeats=1)
    yield Row(f"{work}: 931 simulated patients, TIPC alone", seconds)
    seconds = cpu_seconds(layer(tables, config), repeats=1)
    yield Row(f"{work}: 931 simulated patients, six methods", seconds, target="60 s with the tests")
    large = layer(copied(measured, 75), config)
    start = time.process_time()
    large()
    seconds = time.process_time() - start
    yield Row(f"{work}: 9,975 simulated patients, six methods", seconds, target="about linear")
