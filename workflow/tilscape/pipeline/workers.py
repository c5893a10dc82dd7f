"""Doing a job, in a worker or a script."""

import gc
import importlib
import os
import sys
import threading
import time

import psutil

from tilscape.base.collector import collect_rarely
from tilscape.base.errors import InputError
from tilscape.pipeline import failures
from tilscape.pipeline.checksums import signature
from tilscape.pipeline.jobs import Job

# A job has one core. One thread also keeps sums in one order, and so results the same.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


def work_for(owner_pid: int) -> None:
    """Set up a process for jobs. It ends with its owner, so a killed run leaves nothing writing."""
    collect_rarely()

    def watch() -> None:
        try:
            owner = psutil.Process(owner_pid)
            while owner.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def perform(job: Job) -> None:
    """Do a job in this process."""
    try:
        importlib.import_module(f"tilscape.pipeline.steps.{job.step}").run(job)
        for path, planned in job.signatures.items():
            if signature(path) != planned:
                job.output.unlink()
                raise InputError(f"{path} changed during the run.")
    except Exception as error:
        raise failures.record(job, error) from None
    finally:
        gc.collect(1)  # so that one slide's arrays are not still held during the next


def perform_as_script(job: Job) -> None:
    """Do a job in a process that was started for it."""
    os.environ.update(ONE_THREAD)
    work_for(job.owner_pid)
    try:
        perform(job)
    except failures.JobFailed as failure:
        sys.exit(str(failure))
