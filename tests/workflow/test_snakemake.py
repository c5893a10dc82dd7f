"""The workflow under plain `snakemake`, as from a clone."""

import re
import subprocess
import sys

from tests.projects import assert_same_results
from tilscape.base.files import WORKFLOW_ROOT
from tilscape.config.load import load_config
from tilscape.pipeline import launch
from tilscape.pipeline.lock import lock
from tilscape.pipeline.plan import Plan


def snakemake(project, *arguments, check=True):
    command = [sys.executable, "-m", "snakemake", "--configfile", project.config, *arguments]
    done = subprocess.run(command, cwd=WORKFLOW_ROOT, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout + done.stderr


def test_it_gives_the_same_results_in_batches(fresh, small):
    snakemake(fresh, "--cores=2", "slides", "--batch=slides=1/2")
    assert len(list(fresh.results.glob("slides/*"))) == 4
    assert f"Report: {fresh.results / 'report.html'}" in snakemake(fresh, "--cores=2")
    assert_same_results(fresh, small)
    assert "Nothing to be done" in snakemake(fresh, "--cores=2")


def test_a_forced_rule_runs_for_every_slide(finished):
    assert re.search(r"^tipc +8$", snakemake(finished, "--dry-run", "--forcerun", "tipc"), re.M)


def test_snakemakes_own_report_carries_ours(finished, tmp_path):
    snakemake(finished, "--report", tmp_path / "archive.html")
    assert "provenance.json" in (tmp_path / "archive.html").read_text()


def test_lint_finds_only_what_the_docs_explain(finished):
    findings = set(re.findall(r"^ +\* (.+?):?$", snakemake(finished, "--lint", check=False), re.M))
    explained = (WORKFLOW_ROOT / "docs" / "cluster.md").read_text()
    assert findings and [finding for finding in findings if finding not in explained] == []


def test_a_large_run_goes_in_batches_with_the_same_results(fresh, small, monkeypatch):
    monkeypatch.setattr(launch, "_JOBS_A_BATCH", 8)
    plan = Plan(load_config(fresh.config))
    with lock(fresh.results) as held:
        run = launch.Launch(fresh.config, fresh.results, held, lambda done, total: None)
        assert launch.run_locally(run, plan, cores=2)
    assert run.log.read_text().count("Considering only batch") == 3
    assert_same_results(fresh, small)
