"""A run on SLURM: arrays of `snakemake --batch` over the slides, then one job that gathers."""

import math
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tilscape.base.errors import InputError
from tilscape.base.files import write_text
from tilscape.pipeline import failures, resources, sbatch
from tilscape.pipeline.launch import Launch, batch_command, clear_batches, snakemake_command
from tilscape.pipeline.layout import WORK
from tilscape.pipeline.plan import Plan
from tilscape.pipeline.sbatch import Cluster, Submission

ATTEMPTS = 3
_MINUTES_A_BATCH = 20  # by the generous estimate, so a few minutes in truth


def _by_size(plan: Plan, folders: Sequence[str]) -> Iterator[list[str]]:
    """Slides within a factor of four in work, since an array's tasks all get the same resources."""
    groups = defaultdict(list)
    for folder in folders:
        minutes = resources.slide_minutes(plan.slides[folder])
        groups[math.ceil(math.log(max(minutes, 1), 4))].append(folder)
    yield from groups.values()


def _batches(
    launch: Launch, plan: Plan, folders: Sequence[str], cluster: Cluster, cores: int, attempt: int
) -> Submission:
    slides = [plan.slides[folder] for folder in folders]
    minutes = max(map(resources.slide_minutes, slides))
    wanted = math.ceil(minutes * len(slides) / (_MINUTES_A_BATCH * cores))
    tasks = min(max(wanted, 2), len(slides), cluster.most_jobs)
    command, variables = batch_command(launch, plan, folders, cores, tasks)
    return Submission(
        command,
        tasks,
        cores,
        cores * max(resources.slide_mb(slide, attempt) for slide in slides),
        resources.job_minutes(minutes * math.ceil(len(slides) / tasks / cores), attempt),
        launch.environment | variables,
    )


def _gathering(launch: Launch, plan: Plan, cores: int, attempt: int) -> Submission:
    size_bytes = sum(slide.size_bytes for slide in plan.slides.values())
    return Submission(
        snakemake_command(launch.config_file, cores),
        1,
        cores,
        resources.cohort_mb(size_bytes, attempt),
        resources.cohort_minutes(size_bytes, attempt),
        launch.environment,
    )


def _ids_file(results: Path) -> Path:
    return results / WORK / "slurm_jobs"


def refuse_if_jobs_remain(results: Path) -> None:
    """Jobs outlive a launcher that is killed outright, and its lock with it."""
    if _ids_file(results).exists() and shutil.which("squeue"):
        if jobs := sbatch.still_queued(_ids_file(results).read_text(encoding="utf-8").split()):
            raise InputError(
                f"SLURM jobs of an earlier run are still working in {results}. "
                f"Wait for them, or run: scancel {' '.join(jobs)}"
            )
        _ids_file(results).unlink()


def _run_all(launch: Launch, plan: Plan, cluster: Cluster, work: Sequence[Submission]) -> None:
    outputs = [plan.slide_output(r, folder) for folder, s in plan.slides.items() for r in s.keys]
    outputs += map(plan.receipt, plan.steps)
    total, jobs = len(outputs), []

    def show_progress() -> None:
        outputs[:] = plan.missing(outputs)
        launch.progress(total - len(outputs), total)

    try:
        for submission in work:
            jobs.append(sbatch.submit(submission, cluster, launch.results / "logs" / "slurm"))
            write_text(_ids_file(launch.results), " ".join(jobs))
        sbatch.wait(jobs, show_progress)
    except BaseException:
        sbatch.cancel(jobs)
        raise
    _ids_file(launch.results).unlink()


def run_on_slurm(launch: Launch, plan: Plan, cluster: Cluster, cores: int) -> bool:
    """Run, retrying what SLURM cut short with twice the memory and time. Returns success."""
    if not shutil.which("sbatch"):
        raise InputError("--slurm needs `sbatch`, which is not on this machine's PATH.")
    for attempt in range(1, ATTEMPTS + 1):
        refused = failures.refused(launch.results)
        if folders := [folder for folder in plan.unfinished_slides() if folder not in refused]:
            clear_batches(launch.results)
            groups = _by_size(plan, folders)
            work = [_batches(launch, plan, group, cluster, cores, attempt) for group in groups]
            _run_all(launch, plan, cluster, work)
    clear_batches(launch.results)
    if plan.unfinished_slides():
        return False
    for attempt in range(1, ATTEMPTS + 1):
        failures.forget(launch.results)
        _run_all(launch, plan, cluster, [_gathering(launch, plan, cores, attempt)])
        if not plan.missing(plan.targets()):
            return True
        if failures.refused(launch.results):
            break
    return False
