"""A draft sheet: which files belong to one slide, and whose it is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from tilscape.base.errors import InputError
from tilscape.base.grid import Grid, read_grid
from tilscape.base.header import name_key
from tilscape.pipeline.draft_files import CellFile, Files, suffix

_ENDING = re.compile(
    r"(?i)(^|[ _.-]+)(cell_seg_data|metadata_file|cells?|detections?|measurements|object_results|"
    r"annotations?|labels?|mask|clusters|cell_types|cell_groups|ome|svs|ndpi|tiff?|im3|qptiff)$"
)
_CLINICAL = re.compile(
    r"(?i)surviv|(^|[^a-z])(os|pfs|dfs|rfs|age|sex)([^a-z]|$)|time|status|event|cens|death|months|"
    r"respon|recist|stage|grade"
)
_PATIENT = re.compile(r"(?i)patient|case|subject|barcode|(^|[^a-z])p?ids?$")
_CELL_ID = {"cell_id", "cellid", "cell id", "barcode", "cell", "object id"}
_VENDORS_WITH_IMAGES = ("inForm", "HALO", "QuPath")


@dataclass(frozen=True, eq=False)
class Clinical:
    path: Path
    grid: Grid
    patient: str | None  # the column whose ids match the slides', if one does


@dataclass(eq=False)
class Sheet:
    rows: list[dict[str, str | Path]] = field(default_factory=list)
    patient_column: str | None = None  # of the cell tables, where some hold several patients
    patients_from: str = "the files' names"
    clinical: Clinical | None = None


def stem(name: str) -> str:
    """A file's name without the endings that say what kind of file it is."""
    name = name.removesuffix(".gz")
    name = name[: -len(suffix(Path(name)))] if suffix(Path(name))[1:2].isalpha() else name
    while (shorter := _ENDING.sub("", name)) != name:
        name = shorter
    return name


def _slide_ids(paths: Sequence[Path]) -> dict[Path, str]:
    """The shortest names that tell the files apart, with folders in front where need be."""
    parts = {
        p: [*(f for f in p.parts[1:-1] if f != "outs"), *filter(None, [stem(p.name)])]
        for p in paths
    }
    ids: dict[Path, str] = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        names = {path: "_".join(own[-depth:]) for path, own in parts.items()}
        uses = Counter(names.values())
        ids = {path: name for path, name in names.items() if uses[name] == 1} | ids
    return {path: ids.get(path) or f"{path.parent.name}_{path.name}" for path in paths}


def _beginnings(name: str) -> list[str]:
    """A name, then what is left as each last word is dropped: `a_b-c`, `a_b`, `a`."""
    return [name, *(name[: match.start()] for match in reversed([*re.finditer(r"[ _.-]", name)]))]


def _attach(rows: list[dict], column: str, paths: Iterable[Path], files: Files) -> None:
    """Give each file to the slide whose id is, or begins, its own name."""
    by_id = {row["slide"]: row for row in rows}
    for path, name in _slide_ids(paths := list(paths)).items():
        names = [*_beginnings(name), path.parent.name]
        row = next((by_id[key] for key in names if key in by_id), None)
        row = rows[0] if len(rows) == len(paths) == 1 else row
        if row is None or column in row:
            files.skipped[path] = f"no slide without `{column}` has its name; add it to the sheet"
        else:
            row[column] = path


def _contents(file: CellFile) -> set[str]:
    """What a file holds: the images that a vendor names in it, or else what its name says."""
    named = file.columns.format in _VENDORS_WITH_IMAGES and file.columns.patient in file.columns.roi
    images = file.values(file.columns.roi[0]) if file.columns.roi else []
    if images and (named or file.columns.format == "inForm"):
        return set(images)
    return {str(file.path.parent / stem(file.path.name))}


def _repeats(cells: Sequence[CellFile]) -> dict[Path, Path]:
    """Files whose cells another holds too: a merged export, or a copy in another format.

    A merged file gives way to its parts if they are all there; if not, they give way to it. Of
    two copies, one with flags alone gives way if other slides have a column of labels.
    """
    flagged = {name for file in cells if not file.columns.type for name in _contents(file)}
    by_label = any(_contents(file) - flagged for file in cells)
    order = sorted(
        cells, key=lambda f: (by_label and not f.columns.type, suffix(f.path) != ".parquet")
    )
    contents = {file.path: _contents(file) for file in order}
    repeats: dict[Path, Path] = {}
    for parts_first in (True, False):
        seen: dict[str, Path] = {}
        for path in sorted(contents, key=lambda p: len(contents[p]), reverse=not parts_first):
            shared = sorted(contents[path] & seen.keys())
            if shared and (len(shared) == len(contents[path]) or not parts_first):
                repeats[path] = seen[shared[0]]
                del contents[path]
            else:
                seen.update(dict.fromkeys(contents[path], path))
    return repeats


def _cell_rows(cells: Sequence[CellFile], sheet: Sheet) -> Iterator[dict]:
    repeats = _repeats(cells)
    used = [file for file in cells if file.path not in repeats]
    ids = _slide_ids([file.path for file in cells]) | _slide_ids([file.path for file in used])
    columns = {file.columns.patient for file in used}
    if len(columns) == 1 and any(len(file.values(file.columns.patient)) > 1 for file in used):
        sheet.patient_column = columns.pop()
    mixed = len({file.columns.microns_per_unit is None for file in used}) > 1
    for file in cells:
        row: dict = {"slide": ids[file.path], "patient": ids[file.path], "cells": file.path}
        if len(patients := file.values(file.columns.patient)) == 1:
            is_image = file.columns.patient in file.columns.roi
            row["patient"] = stem(PureWindowsPath(patients[0]).name) if is_image else patients[0]
            sheet.patients_from = f"the column {file.columns.patient!r}"
        if sheet.patient_column:
            del row["patient"]
        elif len(patients) > 1:
            row["exclude"] = f"holds several values of {file.columns.patient}: set cells.patient"
        if mixed and file.columns.microns_per_unit:  # or the config's pixel size would override it
            row["cells_microns_per_unit"] = f"{file.columns.microns_per_unit:g}"
        if file.path in repeats:
            row["exclude"] = f"repeats cells of {repeats[file.path].name}"
        yield row


def _best_column(grid: Grid, patients: Sequence[str]) -> tuple[int, str, Mapping[str, str]]:
    """The column with an id for most patients: how many, its name, and the id of each."""
    choices = []
    for position, name in enumerate(grid.names):
        ids = [row[position] for _, row in grid.rows if len(row) > position and row[position]]
        if (
            name
            and len(known := set(ids)) > len(ids) / 2
            and (_PATIENT.search(name) or not position)
        ):
            begun = {p: next((b for b in _beginnings(p) if b in known), "") for p in patients}
            choices.append((sum(map(bool, begun.values())), name, begun))
    return max(choices, key=lambda choice: choice[0], default=(0, "", {}))


def _add_clinical(sheet: Sheet, files: Files) -> None:
    in_cells = (p for file in files.cells for p in file.values(sheet.patient_column))
    patients = [*in_cells, *(str(row["patient"]) for row in sheet.rows if "patient" in row)]
    choices = []
    for path, names in files.others.items():
        if any(map(_CLINICAL.search, names)) and "Sample Name" not in names:
            try:
                grid = read_grid(path, names)
            except InputError as error:
                files.skipped[path] = str(error).replace(str(path), "it")
            else:
                choices.append((*_best_column(grid, patients), path, grid))
    if choices:
        count, column, ids, path, grid = max(choices, key=lambda choice: choice[0])
        sheet.clinical = Clinical(path, grid, column if count else None)
        del files.others[path]
        for row in (row for row in sheet.rows if "patient" in row):
            row["patient"] = ids.get(str(row["patient"])) or row["patient"]


def draft_sheet(files: Files) -> Sheet:
    """The rows, and the clinical table. Files that find no place are added to `files.skipped`."""
    sheet = Sheet()
    sheet.rows += _cell_rows(files.cells, sheet)
    untyped = {file.path for file in files.cells if not (file.columns.type or file.flags)}
    if rows := [row for row in sheet.rows if row["cells"] in untyped and "exclude" not in row]:
        labels = [
            p
            for p, names in files.others.items()
            if len(names) <= 4 and _CELL_ID & set(map(name_key, names))
        ]
        _attach(rows, "cell_labels", labels, files)
    for column, paths in (("image", files.images), ("label_map", files.label_maps)):
        if sheet.rows:
            _attach(sheet.rows, column, paths, files)
        else:
            ids = _slide_ids(paths).items()
            sheet.rows += [{"slide": name, "patient": name, column: path} for path, name in ids]
    _attach(
        [row for row in sheet.rows if "exclude" not in row], "annotations", files.annotations, files
    )
    _add_clinical(sheet, files)
    placed = {value for row in sheet.rows for value in row.values()}
    for path in sorted(files.others.keys() - placed):
        files.skipped.setdefault(path, "it has no coordinates, and is not the clinical table")
    return sheet
