"""Whole runs.

The cohort is the 50 patients of `crc_tipc`, repeated with jitter, in a CSV file each. A run takes
in reading the files, the outcome models and the report. R's time is from scripts that make the TIPC
package's two costly sets of calls: its counts, and consensus clustering at five sizes.
"""

import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from tests.benchmarks.bench_tipc import EVERY, r_seconds_a_core
from tests.benchmarks.harness import Row, r_seconds
from tests.benchmarks.runs import cost, repeated_crc, warm_up
from tests.tipc_cohorts import crc_rois
from tests.workflow.test_report_page import CHROMIUM
from tilscape.cohort.subtypes.clustering import Scaling
from tilscape.features.tipc.fractions import patient_fractions


def r_whole_run(data, project):
    profiles = next(patient_fractions(project.table("tipc_counts"))).profiles(35)
    z = project.folder / "z.csv"
    pd.DataFrame(Scaling.of(profiles).apply(profiles)).to_csv(z, index=False)
    counts_s = r_seconds_a_core(list(crc_rois(data)), project.folder) * len(
        project.table("slide_qc")
    )
    return counts_s + 5 * r_seconds("tipc_consensus.R", z)


def seconds_to_open(report):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.screenshot()
        return time.perf_counter() - start


def cohort_rows(data, folder):
    project = repeated_crc(data, folder / "crc", 931)
    project.configure(analyses=["tipc"])
    plain_s, plain_mb = cost(project, "snakemake")
    tipc_s, tipc_mb = cost(project)
    r_s = r_whole_run(data, project)
    peer = f"R, on one in {EVERY} of the 137 real cores and on one size, scaled up"
    yield Row("TIPC on 931 patients, `tilscape run`", tipc_s, peer, r_s, "100×, 1 GB", tipc_mb)
    yield Row("The same, `snakemake`", plain_s, "the same", r_s, "100×", plain_mb)
    project.configure(analyses=None)
    all_s, all_mb = cost(project)
    work = f"All six methods on 931 patients ({all_s / tipc_s:.1f} times TIPC alone)"
    yield Row(work, all_s, target="5 times TIPC alone", peak_mb=all_mb)
    opened_s = seconds_to_open(project.results / "report.html")
    yield Row("Opening that report in Chromium (elapsed seconds)", opened_s, target="3 s")


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        warm_up(Path(folder))
        yield from cohort_rows(data, Path(folder))
