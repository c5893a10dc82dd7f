"""Removal of what earlier runs wrote and this one no longer includes."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from tilscape.pipeline import receipts
from tilscape.pipeline.layout import WORK
from tilscape.pipeline.slide_files import remove_outputs


def _remove_partial_files(folder: Path) -> None:
    for partial in folder.glob(".partial-*"):
        partial.unlink(missing_ok=True)


def _tidy_slide(folder: Path, rules: Collection[str]) -> None:
    for rule in {file.name.split(".")[0] for file in folder.glob("*.*.arrow")}.difference(rules):
        remove_outputs(folder, rule)
    _remove_partial_files(folder)
    if not rules:
        with suppress(OSError):  # it holds files of the user's
            folder.rmdir()


def tidy(results: Path, slides: Mapping[str, Collection[str]], steps: Collection[str]) -> None:
    """Keep these rules' files for each slide's folder, and these cohort steps' files."""
    for folder in (results / "slides").iterdir():
        if folder.is_dir():
            _tidy_slide(folder, slides.get(folder.name, ()))
    for receipt in (results / WORK).glob("*.*.*"):
        if receipt.suffix in (".json", ".void") and receipts.rule_of(receipt) not in ("", *steps):
            current = (r for step in steps for r in (results / WORK).glob(f"{step}.*.json"))
            receipts.withdraw(receipt, keep=receipts.files_on(current))
    for name in (".", "tables", "figures", WORK):
        _remove_partial_files(results / name)
