"""The per-slide jobs of a run: their inputs, and the keyed names of their outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tilscape.base.sources import fingerprint
from tilscape.config.imaging import image_files
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.features.registry import Method
from tilscape.pipeline.checksums import Checksums
from tilscape.pipeline.keys import step_key

STEPS = "tilscape.pipeline.steps"


@dataclass(frozen=True)
class PlannedSlide:
    row: SheetRow
    reads: dict[str, list[Path]]  # the user's files, by rule
    keys: dict[str, str]  # by rule, in the order that they run
    size_bytes: int


def files_read(row: SheetRow, config: Config) -> dict[str, list[Path]]:
    """The user's files that each of the slide's rules reads."""
    if row.exclude:
        return {"ingest": []}
    tables = [value for name, value in row if isinstance(value, Path) and name != "image"]
    if row.image is None or row.cells is not None:
        return {"ingest": tables}
    return {"segment": image_files(row.image, config.imaging), "ingest": tables}


def rule_keys(config: Config, methods: Sequence[Method]) -> dict[str, str]:
    """For each per-slide rule, a key of its code and of its own slice of the config."""
    reading = ("cells", "cell_types", "immune", "rois", "regions", "label_map")
    keys = {
        "segment": step_key([f"{STEPS}.segment"], config.imaging),
        "ingest": step_key([f"{STEPS}.ingest"], *(getattr(config, key) for key in reading)),
    }
    for method in methods:
        settings = method.settings(config).model_dump(include=set(method.measured_by) or None)
        modules = [f"{STEPS}.measure", method.module_name]
        keys[method.name] = step_key(modules, settings, method.cell_types(config), config.seed)
    return keys


def plan_slide(
    row: SheetRow, reads: dict[str, list[Path]], rules: dict[str, str], checksums: Checksums
) -> PlannedSlide:
    """The slide's keys: each covers the rule, the files that it reads, and the step before it."""
    keys: dict[str, str] = {}
    before = repr([value.name if isinstance(value, Path) else value for _, value in row])
    for rule, files in reads.items():
        before = keys[rule] = fingerprint([before, rules[rule], *map(checksums.sha256, files)])
    methods = (rule for rule in rules if rule not in ("segment", "ingest"))
    keys |= {rule: fingerprint([before, rules[rule]]) for rule in methods}
    size_bytes = sum(checksums.size(file) for files in reads.values() for file in files)
    return PlannedSlide(row, reads, keys, size_bytes)
