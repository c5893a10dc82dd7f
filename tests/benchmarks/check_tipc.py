"""TIPC subtypes."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from tests.tipc_cohorts import simulated
from tilscape.cohort.subtypes import assign_subtypes, find_subtypes
from tilscape.cohort.subtypes.clustering import cluster
from tilscape.cohort.subtypes.support import find_support
from tilscape.simulate.cohort import cohort_config
from tilscape.simulate.recipe import load_recipe

CONFIG = cohort_config()
SEEDS = range(2000, 2030)  # the recipe was tuned on seeds 100 to 113
BLOBS = 200


def spread(values, form):
    return f"median {np.median(values):{form}}, lowest {min(values):{form}}"


def blob_is_supported(seed):
    rng = np.random.default_rng(seed)
    blob = np.tile(rng.normal(size=(100, 6)) @ rng.normal(size=(6, 6)), 5)
    blob += rng.normal(0, 0.3, blob.shape)
    return find_support(cluster(blob, CONFIG.tipc, rng), CONFIG.tipc, rng).supported


def run(data):
    patients = load_recipe().demo_patients
    cohorts = [simulated(patients, seed) for seed in SEEDS]
    tables, models = zip(*(find_subtypes(*cohort[:2], CONFIG) for cohort in cohorts), strict=True)
    rand, right, named = [], [], []
    for i, (counts, densities, patterns) in enumerate(cohorts):
        rand.append(adjusted_rand_score(patterns, tables[i]["subtypes"]["subtype"]))
        assigned = assign_subtypes(counts, densities, models[i - 1], CONFIG)["subtypes"]
        trained = cohorts[i - 1][2].groupby(tables[i - 1]["subtypes"]["name"].to_numpy())
        commonest = assigned["name"].map(trained.agg(lambda group: group.mode()[0]))
        right.append(np.mean(commonest.to_numpy() == patterns.to_numpy()))
        named.append(np.mean(assigned["name"].to_numpy() == patterns.to_numpy()))
    supported = sum(found["subtype_choices"]["supported"].all() for found in tables)
    on = f"{len(SEEDS)} simulated cohorts of {patients}"
    yield f"TIPC: adjusted Rand index, {on}", spread(rand, ".2f"), "at least 0.8"
    what = f"TIPC: patients whom another cohort's model puts in their pattern's subtype, {on}"
    yield what, spread(right, ".0%"), "at least 85%"
    yield "TIPC: the same, where the subtype's name must match too", spread(named, ".0%"), ""
    yield f"TIPC: subtypes supported, {on}", f"{supported} of {len(SEEDS)}", "all"
    false = sum(map(blob_is_supported, range(BLOBS)))
    what = "TIPC: subtypes supported in Gaussian cohorts of 100 with no groups"
    yield what, f"{false} of {BLOBS}", "about 5% or fewer"
