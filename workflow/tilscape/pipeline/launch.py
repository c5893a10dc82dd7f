"""Starting Snakemake for `tilscape run`, and following it."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tilscape.base.files import WORKFLOW_ROOT
from tilscape.pipeline.session import CONFIG_VARIABLE, LOCKED_VARIABLE
from tilscape.pipeline.workers import ONE_THREAD

Progress = Callable[[int, int], None]  # jobs done, and jobs in all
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
    launch: Launch, command: Sequence[str], output: int | None
) -> Iterator[subprocess.Popen]:
    # The child shares the lock, so the folder stays held for as long as either process lives.
    with subprocess.Popen(
        command,
        env=launch.environment,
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
    with _snakemake(launch, command, None) as process:
        return process.wait()


def run_locally(launch: Launch, cores: int) -> bool:
    """Run on this machine, with Snakemake's output in a log. Returns whether it succeeded."""
    launch.log.parent.mkdir(exist_ok=True)
    command = snakemake_command(launch.config_file, cores)
    with (
        launch.log.open("w", encoding="utf-8") as log,
        _snakemake(launch, command, subprocess.PIPE) as process,
    ):
        for line in process.stdout or ():
            log.write(line)
            if done := _STEPS_DONE.match(line):
                launch.progress(int(done[1]), int(done[2]))
        return process.wait() == 0
