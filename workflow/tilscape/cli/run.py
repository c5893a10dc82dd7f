"""`tilscape run`."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from tilscape.base.errors import InputError, listing
from tilscape.cli.progress import progress_display

if TYPE_CHECKING:
    from tilscape.pipeline.plan import Plan
    from tilscape.pipeline.sbatch import Cluster


def run(
    config: Annotated[Path, Argument(help="The config file.")],
    snakemake_args: Annotated[
        list[str] | None, Argument(help="After --, arguments for Snakemake, such as --dry-run.")
    ] = None,
    cores: Annotated[
        int | None, Option(min=1, help="Cores to use. Default: all, or one for each SLURM job.")
    ] = None,
    slurm: Annotated[bool, Option("--slurm", help="Run as SLURM jobs.")] = False,
    account: Annotated[str | None, Option(help="SLURM account.")] = None,
    partition: Annotated[str | None, Option(help="SLURM partition.")] = None,
    qos: Annotated[str | None, Option(help="SLURM quality of service.")] = None,
    max_jobs: Annotated[int, Option(min=1, help="Most tasks in a job array.")] = 100,
    max_mem_mb: Annotated[int | None, Option(min=1, help="Most memory a job asks for.")] = None,
    max_minutes: Annotated[int | None, Option(min=1, help="Most time a job asks for.")] = None,
) -> None:
    """Analyse a cohort, redoing only what has changed, and print the report's path."""
    from tilscape.pipeline.sbatch import Cluster

    cluster = Cluster(account, partition, qos, max_jobs, max_mem_mb, max_minutes)
    if not slurm and cluster != Cluster():
        raise InputError("The account, partition and job limits apply only with --slurm.")
    if slurm and snakemake_args:
        raise InputError("--slurm takes no Snakemake arguments. Use profiles/slurm for those.")
    run_config(config, cores, cluster if slurm else None, snakemake_args or ())


def _all_cores() -> int:
    """The cores that this process may use, which within a cluster job is not the node's count."""
    from joblib.externals.loky import cpu_count

    return int(os.environ.get("SLURM_CPUS_PER_TASK") or cpu_count())


def _announce(plan: "Plan") -> None:
    unfinished = len(plan.unfinished_slides())
    methods = listing(method.name for method in plan.methods)
    typer.echo(
        f"Slides: {len(plan.slides)}, {unfinished} to work on. Methods: {methods}.", err=True
    )


def run_config(
    config: Path,
    cores: int | None = None,
    cluster: "Cluster | None" = None,
    snakemake_args: Sequence[str] = (),
) -> None:
    from tilscape.config.load import load_config
    from tilscape.pipeline import failures, launch, slurm
    from tilscape.pipeline.lock import lock
    from tilscape.pipeline.plan import Plan

    for ending in (signal.SIGTERM, signal.SIGHUP):  # so that jobs are cancelled, as on Ctrl-C
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, signal.default_int_handler)
    plan = Plan(load_config(config))
    results = plan.config.results_dir
    with lock(results) as held:
        slurm.refuse_if_jobs_remain(results)
        failures.forget(results)
        if snakemake_args:
            job = launch.Launch(config.absolute(), results, held, lambda done, total: None)
            raise typer.Exit(launch.run_plainly(job, cores or _all_cores(), snakemake_args))
        if plan.missing(plan.targets()):
            _announce(plan)
            with progress_display() as progress:
                job = launch.Launch(config.absolute(), results, held, progress)
                if cluster:
                    finished = slurm.run_on_slurm(job, plan, cluster, cores or 1)
                else:
                    finished = launch.run_locally(job, plan, cores or _all_cores())
            if not finished:
                raise InputError(failures.summary(results) or failures.unexplained(results))
        else:
            typer.echo("Nothing to do: the results are up to date.", err=True)
    typer.echo(f"Report: {results / 'report.html'}")
