"""Warm worker processes, since starting Python costs far more than a small slide does."""

from joblib.externals import loky

from tilscape.pipeline import failures
from tilscape.pipeline.jobs import Job
from tilscape.pipeline.workers import ONE_THREAD, perform, work_for


def perform_in_pool(job: Job, workers: int) -> None:
    """Do a job in a pool that is shared by the calling threads."""
    options = {"initializer": work_for, "initargs": (job.owner_pid,), "env": ONE_THREAD}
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
