"""Reruns.

On 1,000 simulated patients, with all six methods and two outcomes. The cost of five more slides is
smaller than the noise of a whole rerun, so it is the difference between runs that stop once the
features are pooled, each the least of three.
"""

import shutil
import tempfile
from pathlib import Path

from tests.benchmarks.harness import Row
from tests.benchmarks.runs import cost
from tests.projects import Project


def redo(project, slides=(), *arguments):
    """CPU seconds of the cohort steps, after those of these slides."""
    for slide in slides:
        shutil.rmtree(project.results / "slides" / slide)
    for receipt in project.results.glob("work/*.*.json"):
        receipt.unlink()
    return cost(project, "tilscape", *arguments, fresh=False)[0]


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        project = Project.simulated(Path(folder) / "cohort", 1005, seed=5)
        cost(project)
        for interface in ("tilscape", "snakemake"):
            idle_s, _ = cost(project, interface, fresh=False)
            yield Row(f"Nothing to do, `{interface}`", idle_s, target="5 s")
        yield Row("The cohort steps alone", redo(project))
        five, until = project.sheet["slide"][-5:], ("--", "--until", "features")
        times = [[redo(project, slides, *until) for slides in ((), five)] for _ in range(3)]
        without_s, with_s = map(min, zip(*times, strict=True))
        yield Row("Five more slides, beyond the cohort steps", with_s - without_s, target="5 s")
