"""A run's plan: which files it needs, which are still to make, and the job for each.

It imports nothing heavy and reads no slide that it has seen before, since every cluster job makes
the plan again.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from tilscape.base.errors import InputError
from tilscape.base.sources import fingerprint
from tilscape.config.frozen import adopt_model
from tilscape.config.root import Config
from tilscape.config.sheet import read_sheet
from tilscape.pipeline import receipts
from tilscape.pipeline.analyses import chosen_methods, has_cells
from tilscape.pipeline.checksums import Checksums
from tilscape.pipeline.cohort_plan import cohort_files, plan_cohort
from tilscape.pipeline.jobs import CohortJob, SlideJob
from tilscape.pipeline.layout import BATCHES, WORK, claim, slide_folders
from tilscape.pipeline.slide_plan import files_read, plan_slide, rule_keys


class Plan:
    """Paths come as text, starting at the config's folder where they can, for Snakemake."""

    def __init__(self, config: Config) -> None:
        self.config = config = adopt_model(config)
        rows = read_sheet(config)
        self.methods = chosen_methods(config, rows)
        self.results = _as_target(config)
        reads = [files_read(row, config) for row in rows]
        self.inputs = sorted(
            {
                config.slides,
                *cohort_files(config),
                *(f for read in reads for fs in read.values() for f in fs),
            },
            key=str,
        )
        claim(config.results_dir, self.inputs)
        self.checksums = Checksums(self.inputs, config.results_dir / WORK / "checksums.json")
        rules, folders = rule_keys(config, self.methods), slide_folders(row.slide for row in rows)
        self.slides = {
            folders[row.slide]: plan_slide(row, read, rules, self.checksums)
            for row, read in zip(rows, reads, strict=True)
        }
        self.steps = plan_cohort(config, self.methods, self.slides, self.checksums)

    def pattern(self, rule: str) -> str:
        """A per-slide rule's output, with wildcards."""
        return f"{self.results}/slides/{{slide}}/{rule}.{{key}}.arrow"

    def slide_output(self, rule: str, folder: str) -> str:
        return f"{self.results}/slides/{folder}/{rule}.{self.slides[folder].keys[rule]}.arrow"

    def slide_inputs(self, rule: str, folder: str) -> list[str]:
        """The output of the slide's step before this one, if there is one."""
        before = {"segment": "", "ingest": "segment"}.get(rule, "ingest")
        return [self.slide_output(before, folder)] if before in self.slides[folder].keys else []

    def batch_output(self, folder: str) -> str:
        """The one file that stands for all of a slide's jobs, when slides are run in batches."""
        key = fingerprint(self.slides[folder].keys.values())
        return f"{self.results}/{BATCHES}/{key}/{folder}"

    def receipt(self, rule: str) -> str:
        return f"{self.results}/{WORK}/{rule}.{self.steps[rule].key}.json"

    def results_of(self, rule: str) -> list[str]:
        """A cohort rule's main files, and the rest once they are known from its receipt."""
        names = {*self.steps[rule].results, *receipts.listed(self._path(self.receipt(rule)))}
        return [f"{self.results}/{name}" for name in sorted(names)]

    def targets(self) -> list[str]:
        return [
            file for rule in self.steps for file in (self.receipt(rule), *self.results_of(rule))
        ]

    def missing(self, files: Iterable[str]) -> list[str]:
        folder = str(self.config.folder)
        return [file for file in files if not os.path.exists(os.path.join(folder, file))]  # noqa: PTH110, PTH118

    def slide_outputs(self, rule: str) -> list[str]:
        return [self.slide_output(rule, folder) for folder in self.slides]

    def unfinished_slides(self) -> list[str]:
        """The folders of the slides that have a job to run."""
        return [
            folder
            for folder, slide in self.slides.items()
            if self.missing(self.slide_output(rule, folder) for rule in slide.keys)
        ]

    def slide_job(self, rule: str, folder: str) -> SlideJob:
        slide, is_method = self.slides[folder], rule not in ("segment", "ingest")
        return SlideJob(
            rule=rule,
            step="measure" if is_method else rule,
            method=rule if is_method else "",
            config=self.config,
            output=self._path(self.slide_output(rule, folder)),
            signatures=self._signatures(slide.reads.get(rule, ())),
            row=slide.row,
            source=next(map(self._path, self.slide_inputs(rule, folder)), None),
            has_cells=has_cells(slide.row, self.config),
        )

    def cohort_job(self, rule: str) -> CohortJob:
        step = self.steps[rule]
        slides = self.slides.items() if step.slide_rule else ()
        inputs = self.inputs if rule == "report" else ()
        return CohortJob(
            rule=rule,
            step=step.step,
            method=step.method,
            config=self.config,
            output=self._path(self.receipt(rule)),
            signatures=self._signatures(step.reads),
            methods=tuple(method.name for method in self.methods),
            receipts=tuple(self._path(self.receipt(earlier)) for earlier in step.after),
            slides={
                s.row.slide: self._path(self.slide_output(step.slide_rule, f)) for f, s in slides
            },
            slide_rules={folder: tuple(slide.keys) for folder, slide in slides},
            checksums={self.config.shown(path): self.checksums.sha256(path) for path in inputs},
        )

    def _path(self, file: str) -> Path:
        return self.config.folder / file

    def _signatures(self, paths: Iterable[Path]) -> dict[Path, list[int]]:
        return {path: self.checksums.signature(path) for path in paths}


def _as_target(config: Config) -> str:
    text = config.shown(config.results_dir)
    if "{" in text or "}" in text:
        raise InputError(f"results_dir {text!r} has a brace, which Snakemake takes for a wildcard.")
    return text
