"""A unit of work, as it is handed to a worker."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow


@dataclass(frozen=True, kw_only=True)
class Job:
    rule: str
    step: str  # the module in `tilscape.pipeline.steps` that does it
    config: Config
    output: Path  # written last, and named for everything that the result depends on
    owner_pid: int = field(default_factory=os.getpid)  # the job ends if this process does
    method: str = ""
    signatures: Mapping[Path, list[int]] = field(default_factory=dict)  # of the files it reads


@dataclass(frozen=True, kw_only=True)
class SlideJob(Job):
    row: SheetRow
    source: Path | None  # the output of the slide's previous step
    has_cells: bool


@dataclass(frozen=True, kw_only=True)
class CohortJob(Job):
    methods: tuple[str, ...]
    receipts: tuple[Path, ...]  # of the cohort steps before it
    slides: Mapping[str, Path] = field(default_factory=dict)  # by id, the output that it reads
    slide_rules: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by folder
    checksums: Mapping[str, str] = field(default_factory=dict)  # of every input, for provenance
