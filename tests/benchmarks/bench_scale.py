"""Large cohorts.

Simulated patients, with all six methods and two outcomes, through `tilscape run` on two cores.
"""

import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.benchmarks.harness import Row
from tests.benchmarks.runs import cost, warm_up
from tests.projects import Project


@contextmanager
def summed_memory():
    """Samples of the MB that all this process's descendants hold together."""
    samples, done = [0], threading.Event()

    def sample():
        while not done.wait(0.5):
            with suppress(psutil.Error):
                children = psutil.Process().children(recursive=True)
                samples.append(sum(child.memory_info().rss for child in children) / 2**20)

    threading.Thread(target=sample).start()
    try:
        yield samples
    finally:
        done.set()


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        warm_up(Path(folder))
        project = Project.simulated(Path(folder) / "cohort", 10_000, seed=5)
        sheet = project.sheet
        project.write_sheet(sheet[:1000])
        small_s, small_mb = cost(project)
        yield Row("1,000 patients", small_s, peak_mb=small_mb)
        project.write_sheet(sheet)
        with summed_memory() as samples:
            large_s, large_mb = cost(project)
        work = (
            f"10,000 patients ({large_s / small_s:.1f} times 1,000; "
            f"{max(samples):,.0f} MB in all processes together)"
        )
        yield Row(work, large_s, target="15 times, 8 GB", peak_mb=large_mb)
