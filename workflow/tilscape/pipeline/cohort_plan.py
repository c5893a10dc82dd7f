"""The cohort steps of a run, each keyed on all that comes before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tilscape.base.files import RESOURCES
from tilscape.base.sources import fingerprint
from tilscape.config.root import Config
from tilscape.features.registry import Method
from tilscape.pipeline.checksums import Checksums
from tilscape.pipeline.keys import step_key
from tilscape.pipeline.slide_plan import STEPS, PlannedSlide


@dataclass(frozen=True)
class CohortStep:
    step: str  # its module
    key: str
    after: tuple[str, ...]  # the cohort rules whose results it reads
    results: tuple[str, ...]  # its main files, within the results folder
    slide_rule: str = ""  # the per-slide rule whose outputs it reads
    method: str = ""
    reads: tuple[Path, ...] = ()  # the user's files


def cohort_files(config: Config) -> list[Path]:
    """The user's files that belong to no slide."""
    return [path for path in (config.clinical and config.clinical.file, config.model) if path]


def _tables(*names: str) -> tuple[str, ...]:
    return tuple(f"tables/{name}.parquet" for name in names)


class _Steps(dict[str, CohortStep]):
    def __init__(self, slides: Mapping[str, PlannedSlide], checksums: Checksums) -> None:
        self.slides, self.checksums = slides, checksums

    def add(
        self, rule: str, step: str, settings: Any, code: Sequence[str] = (), **parts: Any
    ) -> None:
        parts["after"] = tuple(parts.get("after", ()))
        texts = [step_key([f"{STEPS}.{step}", *code], settings)]
        texts += [self[earlier].key for earlier in parts["after"]]
        texts += map(self.checksums.sha256, parts.get("reads", ()))
        if slide_rule := parts.get("slide_rule"):
            texts += (slide.keys[slide_rule] for slide in self.slides.values())
        self[rule] = CohortStep(step, fingerprint(texts), **parts)


def plan_cohort(
    config: Config,
    methods: Sequence[Method],
    slides: Mapping[str, PlannedSlide],
    checksums: Checksums,
) -> dict[str, CohortStep]:
    """The steps by rule, in order."""
    steps = _Steps(slides, checksums)
    steps.add("slide_qc", "slide_qc", None, slide_rule="ingest", results=_tables("slide_qc"))
    for method in methods:
        steps.add(
            f"gather_{method.name}",
            "gather",
            method.tables,
            after=["slide_qc"],
            slide_rule=method.name,
            method=method.name,
            results=_tables(*method.tables),
        )
    steps.add(
        "features",
        "features",
        [method.settings(config) for method in methods],
        code=[method.module_name for method in methods],
        after=steps,
        results=_tables("features"),
    )
    if "gather_tipc" in steps:
        steps.add(
            "subtypes",
            "subtypes",
            [config.tipc, config.seed, config.prediction.folds, config.prediction.repeats],
            after=["slide_qc", "gather_tipc"],
            reads=(config.model,) if config.model else (),
            results=_tables("subtypes", "subtype_grid"),
        )
    steps.add(
        "outcomes",
        "outcomes",
        config.model_dump(exclude={"title", "slides", "results_dir"}),
        after=steps,
        reads=tuple(cohort_files(config)),
        results=("model.json", *_tables("tests", "validation")),
    )
    page = [file.read_text(encoding="utf-8") for file in sorted((RESOURCES / "report").iterdir())]
    steps.add(
        "report",
        "report",
        [config, page, config.folder.name, [*map(config.shown, cohort_files(config))]],
        code=[f"tilscape.report.sections.{method.name}" for method in methods],
        after=steps,
        slide_rule="ingest",
        reads=(config.slides,),
        results=("report.html", "provenance.json"),
    )
    return dict(steps)
