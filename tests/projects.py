"""Small simulated projects, and the `tilscape` command run on them as a user would."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from tilscape.base.files import WORKFLOW_ROOT
from tilscape.simulate.cohort import write_cohort

TILSCAPE = [sys.executable, "-m", "tilscape"]


def tilscape(*arguments, check=True, **options):
    command = [*TILSCAPE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


@dataclass
class Project:
    folder: Path

    @classmethod
    def simulated(cls, folder, patients, seed=0, **settings):
        write_cohort(folder, patients, seed)
        project = cls(folder)
        project.configure(**settings)
        return project

    @property
    def config(self):
        return self.folder / "config.yaml"

    @property
    def results(self):
        return self.folder / "results"

    @property
    def sheet(self):
        return pd.read_csv(self.folder / "slides.tsv", sep="\t", dtype=str, keep_default_na=False)

    def write_sheet(self, rows):
        rows.to_csv(self.folder / "slides.tsv", sep="\t", index=False)

    def configure(self, **settings):
        self.config.write_text(yaml.safe_dump(yaml.safe_load(self.config.read_text()) | settings))

    def copy(self, folder, *, fresh=False):
        ignore = shutil.ignore_patterns("results", ".snakemake") if fresh else None
        return Project(shutil.copytree(self.folder, folder / self.folder.name, ignore=ignore))

    def run(self, *arguments, **options):
        """The jobs that ran, by rule."""
        log = self.results / "logs" / "snakemake.log"
        log.unlink(missing_ok=True)
        tilscape("run", self.config, *arguments, **options)
        text = log.read_text() if log.exists() else ""
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (?!all\))(\w+)\)", text))

    def fail(self, *arguments, **options):
        """The message of a run that must fail."""
        done = tilscape("run", self.config, *arguments, check=False, **options)
        assert done.returncode
        assert "Traceback" not in done.stderr
        return done.stderr

    def planned(self, **options):
        """The jobs that a run would start, by rule."""
        done = tilscape("run", self.config, "--", "--dry-run", **options)
        counts = re.findall(r"^(?!all |total )(\w+) +(\d+)$", done.stdout + done.stderr, re.M)
        return {rule: int(count) for rule, count in counts}

    def start(self, *arguments):
        command = [*TILSCAPE, "run", self.config, *arguments]
        return subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and its children would too.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def table(self, name):
        return pd.read_parquet(self.results / "tables" / f"{name}.parquet")

    def files(self):
        """The names of the results, but for logs and working files."""
        paths = (path.relative_to(self.results) for path in self.results.rglob("*"))
        return sorted(str(path) for path in paths if path.parts[0] not in ("logs", "work"))


def assert_same_results(ours, theirs):
    assert ours.files() == theirs.files()
    for path in (theirs.results / "tables").glob("*.parquet"):
        pd.testing.assert_frame_equal(
            ours.table(path.stem), theirs.table(path.stem), check_exact=True, obj=path.stem
        )
    assert (ours.results / "model.json").read_text() == (theirs.results / "model.json").read_text()


def editable_copy(folder):
    """A copy of the code, and the environment that runs it in place of the installed one."""
    folder.mkdir()
    shutil.copy2(WORKFLOW_ROOT / "Snakefile", folder)
    for name in ("workflow", "scripts", "profiles", "resources"):
        shutil.copytree(WORKFLOW_ROOT / name, folder / name)
    return folder / "workflow" / "tilscape", os.environ | {"PYTHONPATH": str(folder / "workflow")}


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
