"""A config and a sheet, drafted from a user's files."""

import csv
import io
import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from tilscape.base.errors import InputError, listing
from tilscape.base.files import write_text
from tilscape.config.load import FILL_IN
from tilscape.config.sheet import SheetRow
from tilscape.pipeline.draft_config import config_text
from tilscape.pipeline.draft_files import Files, survey_files
from tilscape.pipeline.draft_sheet import Sheet, draft_sheet


def _from(folder: Path, path: Path) -> str:
    """A relative path for a file nearby, so that the two can move together."""
    relative = Path(os.path.relpath(path, folder.resolve()))
    return (relative if relative.parts.count("..") <= 2 else path).as_posix()


def _sheet_text(sheet: Sheet, folder: Path) -> str:
    used = {name for row in sheet.rows for name in row} | {"exclude"}
    text = io.StringIO()
    names = [name for name in SheetRow.model_fields if name in used]
    writer = csv.DictWriter(text, names, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    for row in sorted(sheet.rows, key=lambda row: str(row["slide"])):
        writer.writerow({k: _from(folder, v) if isinstance(v, Path) else v for k, v in row.items()})
    return text.getvalue()


def _skipped(files: Files) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for path, reason in files.skipped.items():
        by_reason.setdefault(reason.rstrip("."), []).append(path.name)
    yield from (f"Not used: {listing(names, 3)}: {why}." for why, names in by_reason.items())


def _summary(config: Path, text: str, sheet: Sheet) -> Iterator[str]:
    excluded = [row for row in sheet.rows if "exclude" in row]
    yield from (
        f"Excluded in the sheet: {row['slide']}: {row['exclude']}." for row in excluded[:10]
    )
    yield f"Wrote {config}, and {config.with_name('slides.tsv')}. Slides: {len(sheet.rows):,}."
    lines = [(n, line.partition("   #")[0].strip()) for n, line in enumerate(text.splitlines(), 1)]
    if blanks := [f"  line {n}: {line}" for n, line in lines if FILL_IN in line and line[0] != "#"]:
        yield from ("Fill in:", *blanks)
    yield "Read the lines marked CHECK, which are guesses. Then:"
    yield from (f"  tilscape {step} {shlex.quote(str(config))}" for step in ("check", "run"))


def write_draft(folder: Path, paths: Sequence[Path]) -> str:
    """Write `config.yaml` and `slides.tsv` in the folder, and say what is left to do."""
    config, slides = folder / "config.yaml", folder / "slides.tsv"
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the folder for the drafts first.")
    if taken := [str(path) for path in (config, slides) if os.path.lexists(path)]:
        raise InputError(f"Nothing is overwritten. Move {listing(taken)}, or give another folder.")
    files = survey_files(
        [path.parent.resolve() / path.name if path.is_file() else path.resolve() for path in paths]
    )
    sheet = draft_sheet(files)
    if not sheet.rows:
        raise InputError(
            "\n".join(["No cell table, label map or image was found.", *_skipped(files)])
        )
    text = config_text(files, sheet, _from(folder, sheet.clinical.path) if sheet.clinical else "")
    write_text(slides, _sheet_text(sheet, folder))
    write_text(config, text)
    return "\n".join([*_skipped(files), *_summary(config, text, sheet)])
