"""False alarms in whole runs.

Each cohort has its own seed, and goes through `tilscape simulate --null` and `tilscape run`.
"""

import tempfile
from pathlib import Path

import pandas as pd

from tests.benchmarks.check_outcomes import any_finding, share
from tests.projects import Project, tilscape

COHORTS, PATIENTS = 20, 150


def tables_of(draw):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder) / "null")
        tilscape("simulate", project.folder, "--patients", PATIENTS, "--seed", 500 + draw, "--null")
        project.run()
        return [project.table(n).assign(draw=draw) for n in ("tests", "added_value", "validation")]


def run(data):
    tests, added, models = map(pd.concat, zip(*map(tables_of, range(COHORTS)), strict=True))
    tests = tests[tests["outcome"].isin(models["outcome"])].dropna(subset="p")
    where = f"{COHORTS} null cohorts of {PATIENTS} patients"
    yield f"P under 0.05, every test of an outcome, {where}", share(tests), "about 5%"
    yield "The tests that can be findings", share(tests[tests["decisive"]]), "about 5%"
    yield "The tests of added value", share(added.dropna(subset="p")), "about 5%"
    for model, rows in tests[tests["decisive"]].groupby("model"):
        yield f"Outcomes with any finding, model `{model}`", any_finding(rows), "about 5%"
    by_cohort = models.groupby("draw")["concordance"].mean()
    mean = f"{by_cohort.mean():.3f} ± {by_cohort.sem():.3f}"
    yield "Mean cross-validated concordance", mean, "0.5 ± 0.03"
