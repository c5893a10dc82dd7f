"""On a real SLURM, which `.ci/slurm start` provides."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys

import pytest

from tests.projects import assert_same_results, wait_until
from tilscape.base.files import WORKFLOW_ROOT

pytestmark = [
    # Asked for by name, so that the tests never submit to a user's real cluster.
    pytest.mark.skipif(not os.environ.get("TILSCAPE_SLURM"), reason="TILSCAPE_SLURM is not set"),
]


def jobs(project, states="all"):
    """The project's jobs in SLURM's queue, or lately so."""
    command = ["squeue", "--noheader", "--array", f"--states={states}", "--format=%i %Z"]
    rows = (line.split(" ", 1) for line in subprocess.check_output(command, text=True).splitlines())
    return [job for job, folder in rows if folder.startswith(str(project.folder))]


def test_batches_give_the_local_tables_though_a_job_is_cancelled(demo, tmp_path):
    project = demo.copy(tmp_path / "50% of a {run}", fresh=True)
    with project.start("--slurm", "--partition=tests") as run:
        wait_until(lambda: list(project.results.glob("slides/*/tipc.*.arrow")))
        subprocess.run(["scancel", jobs(project, "running")[0]], check=True)
        assert run.wait() == 0, run.stderr.read()
    assert len(jobs(project, "cancelled")) == 1
    assert (
        len(jobs(project)) == 2 + 2 + 1
    )  # two batches, two more for the cancelled one, the cohort
    assert_same_results(project, demo)


@pytest.mark.skipif(
    not importlib.util.find_spec("snakemake_executor_plugin_slurm"), reason="needs the slurm extra"
)
def test_snakemakes_executor_gives_the_local_tables(demo, tmp_path):
    # A job for each step of each slide would take hours, so one slide and the cohort are redone.
    project = demo.copy(tmp_path)
    shutil.rmtree(project.results / "slides" / project.sheet["slide"][0])
    for path in (*project.results.glob("tables/*"), *project.results.glob("work/*.*.json")):
        path.unlink()
    profile = ["--workflow-profile=profiles/slurm", "--seconds-between-status-checks=1"]
    command = [sys.executable, "-m", "snakemake", "--configfile", project.config, *profile]
    done = subprocess.run(command, cwd=WORKFLOW_ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("has been submitted with SLURM jobid") > 7
    assert_same_results(project, demo)


def test_an_interrupted_run_cancels_its_jobs(fresh):
    with fresh.start("--slurm") as run:
        wait_until(lambda: (fresh.results / "work" / "slurm_jobs").exists())
        run.send_signal(signal.SIGINT)
        assert run.wait() != 0
    wait_until(lambda: not jobs(fresh, "pending,running,completing"), seconds=60)
    assert jobs(fresh, "cancelled")
    assert not (fresh.results / "report.html").exists()


def test_slurms_refusal_is_passed_on(fresh):
    assert "invalid partition" in fresh.fail("--slurm", "--partition=nowhere").lower()
