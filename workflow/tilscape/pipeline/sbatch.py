"""Handing commands to SLURM, and waiting for them."""

import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tilscape.base.errors import InputError


@dataclass(frozen=True)
class Cluster:
    """The user's choices for every job."""

    account: str | None = None
    partition: str | None = None
    qos: str | None = None
    most_jobs: int = 100  # in one array
    most_mb: int | None = None
    most_minutes: int | None = None


@dataclass(frozen=True)
class Submission:
    """A command, run once for each task of an array; `{task}` in it counts from 1."""

    command: Sequence[str]
    tasks: int
    cores: int
    mb: int
    minutes: int
    environment: Mapping[str, str]


def _options(submission: Submission, cluster: Cluster) -> list[str]:
    options = {
        "array": f"1-{submission.tasks}",
        "cpus-per-task": submission.cores,
        "mem": min(submission.mb, cluster.most_mb or submission.mb),
        "time": min(submission.minutes, cluster.most_minutes or submission.minutes),
        "account": cluster.account,
        "partition": cluster.partition,
        "qos": cluster.qos,
    }
    return [f"--{name}={value}" for name, value in options.items() if value is not None]


def submit(submission: Submission, cluster: Cluster, logs: Path) -> str:
    """Queue an array and return its job id. Its logs are named for that id."""
    *command, last = submission.command
    task = '"$SLURM_ARRAY_TASK_ID"'.join(map(shlex.quote, last.split("{task}")))
    # The shell opens the log, since SLURM would expand a percent sign in the folder's name.
    log = '"${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}.log"'
    script = f"#!/bin/sh\nexec {shlex.join(command)} {task} >{log} 2>&1\n"
    fixed = ["--parsable", "--export=ALL", "--job-name=tilscape", "--output=/dev/null"]
    logs.mkdir(parents=True, exist_ok=True)
    answer = subprocess.run(
        ["sbatch", *fixed, *_options(submission, cluster)],
        input=script,
        cwd=logs,
        env=submission.environment,
        capture_output=True,
        text=True,
    )
    if answer.returncode:
        raise InputError(f"SLURM refused the job: {answer.stderr.strip()}")
    return answer.stdout.strip().split(";")[0]


def still_queued(job_ids: Sequence[str]) -> list[str]:
    """Those of the jobs that wait or run. All of them, while SLURM does not answer."""
    answer = subprocess.run(["squeue", "--me", "-h", "-o", "%F"], capture_output=True, text=True)
    return [job for job in job_ids if answer.returncode or job in answer.stdout.split()]


def cancel(job_ids: Sequence[str]) -> None:
    if job_ids:
        subprocess.run(["scancel", *job_ids], capture_output=True)


def wait(job_ids: Sequence[str], meanwhile: Callable[[], None]) -> None:
    """Wait for the jobs to end, asking less often as time passes, to spare the controller."""
    pause_s = 1.0
    while still_queued(job_ids):
        meanwhile()
        time.sleep(pause_s)
        pause_s = min(1.1 * pause_s, 30)
    meanwhile()
