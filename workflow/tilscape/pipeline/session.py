"""What the Snakefile needs from one run of Snakemake."""

import json
import os
import sys
from pathlib import Path
from typing import IO, Any

from tilscape.base.collector import collect_rarely
from tilscape.base.errors import InputError
from tilscape.config.load import load_config
from tilscape.pipeline import failures
from tilscape.pipeline.launch import BATCH_VARIABLE, CONFIG_VARIABLE, LOCKED_VARIABLE
from tilscape.pipeline.lock import lock
from tilscape.pipeline.plan import Plan
from tilscape.pipeline.pool import perform_in_pool

_NO_RATE_LIMIT = 100_000


def _plan(workflow: Any) -> Plan:
    launched = [Path(os.environ[CONFIG_VARIABLE])] if CONFIG_VARIABLE in os.environ else []
    files = [*launched, *map(Path, workflow.overwrite_configfiles or ())]
    if not files:
        raise InputError("Name a config: snakemake --configfile CONFIG --cores N")
    return Plan(load_config(*files, overrides=workflow.config_settings.config))


class Session:
    def __init__(self, workflow: Any) -> None:
        collect_rarely()
        self._workflow = workflow
        self._lock: IO[str] | None = None
        try:
            self.plan = _plan(workflow)
        except InputError as error:
            sys.exit(str(error))

    def to_make(self, rule: str) -> list[str]:
        """The per-slide outputs that a cohort rule waits for.

        Those that exist are current, by their keys. Leaving them out keeps the graph as small as
        the work, unless the user wants them made again.
        """
        if not (slide_rule := self.plan.steps[rule].slide_rule):
            return []
        outputs, asked = self.plan.slide_outputs(slide_rule), self._workflow.dag_settings
        return outputs if asked.forceall or asked.forcerun else self.plan.missing(outputs)

    def batch_inputs(self) -> list[str]:
        """The files that `--batch` shares out, one a slide."""
        if BATCH_VARIABLE in os.environ:
            return json.loads(Path(os.environ[BATCH_VARIABLE]).read_bytes())
        return [self.plan.batch_output(folder) for folder in self.plan.slides]

    def run_slide(self, rule: str, wildcards: Any) -> None:
        if wildcards.key != self.plan.slides[wildcards.slide].keys[rule]:
            raise InputError("The config or the slide's files changed during the run.")
        perform_in_pool(self.plan.slide_job(rule, wildcards.slide), self._workers)

    def run_cohort(self, rule: str) -> None:
        perform_in_pool(self.plan.cohort_job(rule), self._workers)

    def start(self) -> None:
        self._lift_rate_limit()
        results = self.plan.config.results_dir
        if os.environ.get(LOCKED_VARIABLE) != str(results) and not self._is_batch:
            try:
                self._lock = lock(results)
            except InputError as error:
                sys.exit(str(error))
            failures.forget(results)

    def finish(self) -> None:
        if not self.plan.missing(self.plan.targets()):
            print(f"Report: {self.plan.config.results_dir / 'report.html'}", file=sys.stderr)

    def explain(self) -> None:
        print(failures.summary(self.plan.config.results_dir), file=sys.stderr)

    def _lift_rate_limit(self) -> None:
        # Any rate limit starts a timer thread at each scheduling round, and each timer starts
        # another round. The command line cannot say "none", so profiles/default says this.
        limit = self._workflow.scheduling_settings.max_jobs_per_timespan
        if limit and limit.max_jobs >= _NO_RATE_LIMIT:
            self._workflow.scheduler.job_rate_limiter = None

    @property
    def _is_batch(self) -> bool:
        return self._workflow.dag_settings.batch is not None

    @property
    def _workers(self) -> int:
        return self._workflow.resource_settings.cores or 1
