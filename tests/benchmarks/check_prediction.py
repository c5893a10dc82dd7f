"""Added value and risk models.

The tissue of 300 patients is measured once with all six methods, and outcomes are drawn again.
"""

import numpy as np
import pandas as pd

from tests.risk_cohorts import assign, cohort_of, discover, draw_clinical, simulate
from tilscape.cohort import added_value
from tilscape.cohort.evidence.models import build_models
from tilscape.cohort.risk.subjects import inputs_of, subjects_of
from tilscape.cohort.validation import apply_model, fit_and_validate
from tilscape.features.registry import METHODS
from tilscape.simulate.cohort import cohort_config

PATIENTS, DRAWS, TEST_DRAWS, FROZEN_DRAWS = 300, 20, 100, 8


def added_value_p(tables, config, driver, draws):
    """Each draw's p for every set of terms, without the cost of folds."""
    rows = []
    for seed in range(draws):
        cohort = cohort_of(tables, draw_clinical(tables, driver, seed), config)
        subjects = [subject for subject in subjects_of(cohort) if subject.adds_to_reference]
        for outcome in cohort.outcomes.values():
            models = build_models(cohort, outcome, "cd8", None)
            rows += [
                vars(added_value.test_terms(subject, inputs_of(cohort, subject), models, config))
                for subject in subjects
            ]
    return pd.DataFrame(rows)


def null_rows(tables, config):
    runs = [
        fit_and_validate(cohort_of(tables, draw_clinical(tables, "nothing", seed), config))
        for seed in range(DRAWS)
    ]
    tests = pd.DataFrame(vars(test) for run in runs for test in run[0])
    models, added = (pd.concat(run[1][n] for run in runs) for n in ("validation", "added_value"))
    null = f"{DRAWS} null draws of outcomes for {PATIENTS} simulated patients"
    for kind, rows in models.groupby("model"):
        yield (
            f"Mean cross-validated concordance, {kind}, {null}",
            f"{rows.concordance.mean():.3f}",
            "0.5 ± 0.03",
        )
    covered = (models["lower"] <= 0.5) & (models["upper"] >= 0.5)
    yield f"Intervals of concordance that hold 0.5, {null}", f"{covered.mean():.1%}", "95%"
    covered = (added["lower"] <= 0) & (added["upper"] >= 0)
    yield f"Intervals of added concordance that hold 0, {null}", f"{covered.mean():.1%}", "95%"
    groups = tests.loc[tests["model"].str.startswith("risk groups"), "p"].dropna()
    yield f"Tests of predicted groups with p < 0.05, {null}", f"{(groups < 0.05).mean():.1%}", "5%"
    yield f"Added value with p < 0.05, {null}", f"{(added['p'] < 0.05).mean():.1%}", "about 5%"


def density_rows(tables, config):
    tests = added_value_p(tables, config, "density", TEST_DRAWS)
    for outcome, rows in tests.assign(hit=tests["p"] < 0.05).groupby("outcome"):
        each = rows.groupby(["feature", "cell_type"])["hit"].mean()
        measured = f"{rows['hit'].mean():.1%} (methods: {each.min():.0%} to {each.max():.0%})"
        what = f"Added value with p < 0.05 where only density drives {outcome}, {TEST_DRAWS} draws"
        yield what, measured, "about 5%"


def planted_rows(tables, config):
    tests = added_value_p(tables, config, "patterns", DRAWS).query("feature == 'tipc subtypes'")
    for outcome, rows in tests.groupby("outcome"):
        what = f"Planted patterns found as added value of TIPC subtypes for {outcome}, p < 0.05"
        yield what, f"{(rows['p'] < 0.05).sum()} of {DRAWS} draws", "most"


def external_rows(tables, subtypes, config):
    """How well cross-validation foretells the frozen model's concordance in new patients."""
    new, pairs = simulate(PATIENTS, 2, config, METHODS), []
    for seed in range(FROZEN_DRAWS):
        cohort = cohort_of(tables, draw_clinical(tables, "patterns", seed), config)
        _, inside, model = fit_and_validate(cohort, subtypes)
        clinical = draw_clinical(new, "patterns", FROZEN_DRAWS + seed)
        outside = apply_model(cohort_of(assign(new, model, config), clinical, config), model)[1]
        pairs.append([t["validation"]["concordance"].mean() for t in (inside, outside)])
    what = f"Mean concordance, cross-validated and then frozen on new tissue, {FROZEN_DRAWS} draws"
    yield what, "{:.3f} and {:.3f}".format(*np.mean(pairs, axis=0)), "alike"


def run(data):
    config = cohort_config()
    tables, subtypes = discover(simulate(PATIENTS, 1, config, METHODS), config)
    yield from null_rows(tables, config)
    yield from density_rows(tables, config)
    yield from planted_rows(tables, config)
    yield from external_rows(tables, subtypes, config)
