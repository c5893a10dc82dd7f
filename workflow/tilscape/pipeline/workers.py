"""Jobs in warm worker processes, since starting Python costs far more than a small slide does."""

import importlib
import os
import sys
import threading
import time

import psutil

from tilscape.base.errors import InputError
from tilscape.pipeline import failures
from tilscape.pipeline.checksums import signature
from tilscape.pipeline.jobs import Job

# A job has one core. One thread also keeps sums in one order, and so results the same.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)


def exit_with(owner_pid: int) -> None:
    """End this process when its owner does, so that a killed run leaves nothing writing."""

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


def perform_as_script(job: Job) -> None:
    """Do a job in a process that was started for it."""
    os.environ.update(ONE_THREAD)
    exit_with(job.owner_pid)
    try:
        perform(job)
    except failures.JobFailed as failure:
        sys.exit(str(failure))


def perform_in_pool(job: Job, workers: int) -> None:
    """Do a job in a pool that is shared by the calling threads."""
    from joblib.externals import loky

    options = {"initializer": exit_with, "initargs": (job.owner_pid,), "env": ONE_THREAD}
    try:
        loky.get_reusable_executor(workers, timeout=3600, **options).submit(perform, job).result()
    except (loky.BrokenProcessPool, loky.process_executor.ShutdownExecutorError):
        # One killed worker fails every running job. Alone, only the one at fault fails again.
        try:
            with loky.ProcessPoolExecutor(1, **options) as alone:
                alone.submit(perform, job).result()
        except loky.BrokenProcessPool as error:
            killed = failures.JobFailed(
                "its process was killed twice, probably for lack of memory."
            )
            killed.__cause__ = error
            raise failures.record(job, killed) from None
