"""Cohorts for tests of outcomes: from given feature values, or measured on simulated tissue."""

import numpy as np
import pandas as pd

from tilscape.cohort import evidence
from tilscape.cohort.data import assemble
from tilscape.cohort.ledger import correct
from tilscape.cohort.subtypes import find_subtypes
from tilscape.config.root import Config
from tilscape.features.apply import analyse
from tilscape.features.density import density_tables
from tilscape.features.registry import METHODS
from tilscape.io.clinical import ClinicalTable
from tilscape.slide.density import count_cells

SURVIVAL = {"time": "time", "event": "dead", "event_values": [1]}


def ids(n):
    return [f"{i:05d}" for i in range(n)]


def config_of(**keys):
    usual = {
        "cell_types": {"cd8": "all"},
        "immune": ["cd8"],
        "clinical": {"file": "clinical.csv", "time_unit": "years"},
        "outcomes": {"os": SURVIVAL},
    }
    return Config.model_validate(usual | keys)


def clinical_of(**columns):
    frame = pd.DataFrame(columns)
    return ClinicalTable.from_frame(
        frame if "patient" in frame else frame.assign(patient=ids(len(frame)))
    )


def tables_of(features, density=None, method="m", variants=None):
    """The pipeline's tables for patients with these features, by name, and immune densities."""
    wide = pd.DataFrame(features, dtype=float)
    patients = ids(len(wide))
    long = wide.assign(patient=patients).melt("patient", var_name="feature")
    dictionary = pd.DataFrame({"method": method, "feature": wide.columns, "family": method})
    densities = pd.DataFrame({"patient": patients, "cell_type": "cd8", "density_per_mm2": density})
    return {
        "slide_qc": pd.DataFrame({"patient": patients, "status": "ok"}),
        "features": long.assign(cell_type="cd8", method=method, reason=""),
        "feature_dictionary": dictionary.assign(
            meaning="", variant=[(variants or {}).get(name, "") for name in wide]
        ),
        "densities": densities[: 0 if density is None else None],
    }


def with_subtypes(tables, names, reference, outliers=()):
    """The tables with one TIPC solution, which is also the whole grid."""
    key = {"cell_type": "cd8", "partner": "stroma", "hex_um": 35.0, "k": len(set(names))}
    rows = pd.DataFrame({"patient": ids(len(names)), "name": names, **key})
    rows = rows.assign(outlier=rows["name"].isin(outliers), reference=rows["name"] == reference)
    choices = pd.DataFrame([key | {"k_stable": key["k"], "k_paper": key["k"]}])
    return tables | {"subtypes": rows, "subtype_grid": rows, "subtype_choices": choices}


def follow_up(log_hazard, rng):
    """Columns `time` and `dead`, with about a third censored."""
    death, end = rng.exponential(np.exp(-log_hazard)), rng.uniform(0, 3, len(log_hazard))
    return {"time": np.minimum(death, end), "dead": (death <= end).astype(int)}


def measured_tables(rois, config, methods):
    """What the pipeline would give the cohort layer for these ROIs."""
    parts = [analyse(METHODS[name], rois, config) for name in methods]
    tables = density_tables(pd.DataFrame(count_cells(rois, config.immune)))
    tables["slide_qc"] = pd.DataFrame([roi.key for roi in rois]).assign(status="ok")
    for name in ("features", "feature_dictionary"):
        tables[name] = pd.concat([part[name] for part in parts], ignore_index=True)
    counts = parts[list(methods).index("tipc")]["tipc_counts"]
    return tables | find_subtypes(counts, tables["densities"], config)[0]


def analysed(config, tables, clinical):
    """All the tables, `tests` among them."""
    tests, further = evidence.test_outcomes(assemble(config, tables, clinical))
    return tables | further | {"tests": correct(tests, config.evidence)}
