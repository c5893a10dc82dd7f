"""Starting Snakemake for `tilscape run`, and following it."""

import json
import math
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tilscape.base.files import WORKFLOW_ROOT, write_text
from tilscape.pipeline.layout import BATCHES
from tilscape.pipeline.plan import Plan
from tilscape.pipeline.workers import ONE_THREAD

# `tilscape run` passes these in the environment, which also reaches the jobs that it submits.
CONFIG_VARIABLE = "TILSCAPE_CONFIG"
LOCKED_VARIABLE = "TILSCAPE_LOCKED"  # the results folder whose lock the launcher holds
BATCH_VARIABLE = "TILSCAPE_BATCH"  # a file that lists the slides being shared out in batches

Progress = Callable[[int, int], None]  # jobs done, and jobs in all
# Snakemake looks over every waiting job to choose the next, so its cost grows with their square.
_JOBS_A_BATCH = 4000
_STEPS_DONE = re.compile(r"(\d+) of (\d+) steps")


@dataclass(frozen=True)
class Launch:
    """One `tilscape run`, which holds the lock on its results folder."""

    config_file: Path
    results: Path
    lock: IO[str]
    progress: Progress

    @property
    def environment(self) -> dict[str, str]:
        ours = {CONFIG_VARIABLE: str(self.config_file), LOCKED_VARIABLE: str(self.results)}
        return {**os.environ, **ONE_THREAD, **ours}

    @property
    def log(self) -> Path:
        return self.results / "logs" / "snakemake.log"


def snakemake_command(config_file: Path, cores: int, *arguments: str) -> list[str]:
    # The profile is named because a `profiles/default` in the user's folder would replace ours.
    return [
        *(sys.executable, "-m", "snakemake"),
        *("--snakefile", str(WORKFLOW_ROOT / "Snakefile")),
        *("--workflow-profile", str(WORKFLOW_ROOT / "profiles" / "default")),
        *("--directory", str(config_file.parent)),
        f"--cores={cores}",
        *arguments,
    ]


@contextmanager
def _snakemake(
    launch: Launch, command: Sequence[str], output: int | None, variables: Mapping[str, str]
) -> Iterator[subprocess.Popen]:
    # The child shares the lock, so the folder stays held for as long as either process lives.
    with subprocess.Popen(
        command,
        env={**launch.environment, **variables},
        pass_fds=[launch.lock.fileno()],
        stdout=output,
        stderr=output and subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            yield process
        except BaseException:
            # Outputs are whole or absent, so there is nothing to gain by waiting for a job.
            process.send_signal(signal.SIGKILL)
            raise


def run_plainly(launch: Launch, cores: int, arguments: Sequence[str]) -> int:
    """Run with the user's own Snakemake arguments and its own output. Returns its exit status."""
    command = snakemake_command(launch.config_file, cores, *arguments)
    with _snakemake(launch, command, None, {}) as process:
        return process.wait()


def batch_command(
    launch: Launch, plan: Plan, folders: Sequence[str], cores: int, batches: int
) -> tuple[list[str], dict[str, str]]:
    """The command for batch `{task}` of these slides, and what it adds to the environment.

    The slides are listed in a file, so that the batches agree on them as work finishes.
    """
    # Snakemake runs its last batch only after the others. Placeholders, which sort last, fill an
    # extra batch that is never run, so that all the real ones can run at once.
    placeholders = (f"{plan.results}/{BATCHES}/~{i}" for i in range(len(folders) // batches))
    listed = launch.results / BATCHES / f"{folders[0]}.json"
    write_text(listed, json.dumps([*map(plan.batch_output, folders), *placeholders]))
    arguments = ("slides", f"--batch=slides={{task}}/{batches + 1}")
    return snakemake_command(launch.config_file, cores, *arguments), {BATCH_VARIABLE: str(listed)}


def clear_batches(results: Path) -> None:
    shutil.rmtree(results / BATCHES, ignore_errors=True)


def _follow(
    launch: Launch, command: Sequence[str], variables: Mapping[str, str], progress: Progress
) -> bool:
    with (
        launch.log.open("a", encoding="utf-8") as log,
        _snakemake(launch, command, subprocess.PIPE, variables) as process,
    ):
        for line in process.stdout or ():
            log.write(line)
            if done := _STEPS_DONE.match(line):
                progress(int(done[1]), int(done[2]))
        return process.wait() == 0


def _run_in_batches(
    launch: Launch, plan: Plan, folders: Sequence[str], jobs: int, cores: int
) -> bool:
    batches = math.ceil(jobs / _JOBS_A_BATCH)
    (*command, last), variables = batch_command(launch, plan, folders, cores, batches)

    def run(i: int) -> bool:
        def progress(done: int, total: int) -> None:
            launch.progress(int(jobs * (i + done / total) / batches), jobs + 1)

        return _follow(launch, [*command, last.format(task=i + 1)], variables, progress)

    return all([run(i) for i in range(batches)])  # noqa: C419 (a failure must not skip the rest)


def run_locally(launch: Launch, plan: Plan, cores: int) -> bool:
    """Run on this machine, with Snakemake's output in a log. Returns whether it succeeded."""
    write_text(launch.log, "")
    folders = plan.unfinished_slides()
    jobs = sum(len(plan.slides[folder].keys) for folder in folders)
    if jobs > 2 * _JOBS_A_BATCH:
        clear_batches(launch.results)
        finished = _run_in_batches(launch, plan, folders, jobs, cores)
        clear_batches(launch.results)
        if not finished:
            return False
    return _follow(launch, snakemake_command(launch.config_file, cores), {}, launch.progress)
