"""Tests of outcomes.

The tissue of one cohort is measured once by every method, and its clinical table is drawn afresh.
"""

import pandas as pd

from tests.outcome_cohorts import analysed, measured_tables
from tilscape.base.seeds import stream
from tilscape.cohort.evidence.features import DENSITY_ITSELF
from tilscape.features.registry import METHODS
from tilscape.io.clinical import ClinicalTable
from tilscape.simulate.cohort import cohort_config, simulate_patient
from tilscape.simulate.outcomes import simulate_record
from tilscape.simulate.recipe import load_recipe

PATIENTS, SEED = 300, 41


def clinical_table(patients, driver, draw):
    recipe, rng = load_recipe(), stream(SEED, driver, draw)
    records = [
        simulate_record(recipe.patterns[p.pattern], p.immune_per_mm2, driver, recipe, rng)
        for p in patients
    ]
    frame = pd.DataFrame(records).assign(patient=[p.id for p in patients])
    return ClinicalTable.from_frame(frame.mask(frame == "nd"))


def ledgers(patients, tables, driver, draws):
    """The tests that gave a p-value, over several draws of the outcomes."""
    found = (
        analysed(cohort_config(), tables, clinical_table(patients, driver, draw))["tests"]
        for draw in range(draws)
    )
    return pd.concat(tests.dropna(subset="p").assign(draw=i) for i, tests in enumerate(found))


def share(tests):
    """The share of p under 0.05, with a standard error from the spread between draws."""
    by_draw = (tests["p"] < 0.05).groupby(tests["draw"]).mean()
    return f"{by_draw.mean():.1%} ± {by_draw.sem():.1%}"


def any_finding(tests):
    found = tests.groupby(["draw", "outcome"])["finding"].any()
    return f"{found.sum()} of {len(found)}"


def run(data):
    patients = [simulate_patient(number, SEED) for number in range(1, PATIENTS + 1)]
    rois = [roi for patient in patients for roi in patient.rois()]
    tables = measured_tables(rois, cohort_config(), METHODS)

    null = ledgers(patients, tables, "nothing", 20)
    where = f"20 null clinical tables for {PATIENTS} simulated patients"
    yield f"P under 0.05, every test; {where}", share(null), "about 5%"
    for outcome, tests in null[null["decisive"]].groupby("outcome"):
        yield (
            f"P under 0.05, fully adjusted tests of {outcome}; same tables",
            share(tests),
            "about 5%",
        )
    yield "Null outcomes with any finding", any_finding(null), "about 5%"

    dense = ledgers(patients, tables, "density", 6)
    spatial = dense[dense["decisive"] & ~dense["note"].str.contains(DENSITY_ITSELF)]
    yield (
        "P under 0.05, fully adjusted, where only density matters; 6 tables",
        share(spatial),
        "about 5%",
    )

    planted = ledgers(patients, tables, "patterns", 3)
    yield "Outcomes with planted effects that have a finding", any_finding(planted), "all"
    subtypes = planted[planted["decisive"] & (planted["feature"] == "subtype")]
    yield "Those where the subtypes are a finding, beyond density", any_finding(subtypes), "most"
