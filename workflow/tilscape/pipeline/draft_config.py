"""The text of a draft config."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tilscape.base.errors import listing
from tilscape.config.load import FILL_IN
from tilscape.io.annotations import read_drawing
from tilscape.io.cells.files import open_table
from tilscape.io.cells.formats import PLAIN
from tilscape.pipeline.draft_files import CUBES, CellFile, Files, label_counts, suffix
from tilscape.pipeline.draft_sheet import Clinical, Sheet
from tilscape.pipeline.draft_types import (
    Choice,
    as_list,
    counts_comment,
    flag_choices,
    quoted,
    type_lines,
)

_ROLES = {
    "tissue": r"tissue",
    "tumor": r"(invasive )?(tumou?r|cancer|carcinoma|malignant)",
    "normal": r"normal|benign",
    "exclude": r"exclude|ignore\*?|necrosis|artefact|artifact|folds?",
}
# Overall survival as cBioPortal and TCGA-CDR publish it: time, event, the event's value, unit.
_PUBLISHED = (("OS_MONTHS", "OS_STATUS", "1:DECEASED", "months"), ("OS.time", "OS", "1", "days"))
_OUTCOMES = """\
# outcomes:
#   os: {time: COLUMN, event: COLUMN, event_values: [VALUE]}   # or start: and end:, for dates
#   response: {column: COLUMN, positive: [PR, CR]}"""


def _total(counts: Iterable[Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for own in counts:
        total.update(own)
    return total


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="# ", subsequent_indent="#   ")


def _cell_lines(files: Files, cells: Sequence[CellFile], sheet: Sheet) -> Iterator[str]:
    formats = Counter(file.columns.format for file in cells)
    yield f"# Cell tables: {listing(f'{name} ({n})' for name, n in formats.items())}."
    if PLAIN.name in formats:
        yield from _comment(f"Columns: {listing(map(quoted, filter(None, cells[0].names)), 40)}")
    yield "cells:"
    if files.guessed:
        yield f"  x: {quoted(files.guessed.x[0])}   # CHECK: guessed from the names"
        yield f"  y: {quoted(files.guessed.y[0])}"
    if all(file.columns.microns_per_unit for file in cells):
        yield "  # The files state their unit, so microns_per_unit is not needed."
    else:
        yield "  # The pixel size in µm, from the scanner or viewer; 1 if x and y are in µm."
        yield f"  microns_per_unit: {FILL_IN}"
    if rois := next((file.columns.roi for file in cells if file.columns.roi), None):
        yield f"  # roi: {as_list(rois)}   # the default: each is measured by itself"
    else:
        yield "  # roi: COLUMN   # needed if a file holds several cores or images"
    if sheet.patient_column:
        yield f"  patient: {quoted(sheet.patient_column)}   # CHECK: a file holds several of these"
    else:
        yield "  # patient: COLUMN   # needed if a file holds several patients"
    yield "  # type: COLUMN   # another column of labels"
    yield "  # ignore: [LABEL]   # objects that are not cells"


def _second_labels(sheet: Sheet) -> Iterator[Counter[str]]:
    for path in (row["cell_labels"] for row in sheet.rows if "cell_labels" in row):
        table = open_table(Path(path))
        yield from label_counts(table, table.names[-1:]).values()


def _label_lines(cells: Sequence[CellFile], sheet: Sheet) -> Iterator[str]:
    own = (file.counts[file.columns.type] for file in cells if file.columns.type)
    labels = _total([*own, *_second_labels(sheet)])
    names = dict.fromkeys(name for file in cells for name in file.flags)
    flags = {name: _total(file.counts.get(name, {}) for file in cells) for name in names}
    category = next((file.columns.category for file in cells if file.columns.category), None)
    classes = _total(file.counts.get(category or "", {}) for file in cells)
    if labels:
        yield from counts_comment("Labels found, with their cells:", labels)
    for name, counts in [*flags.items(), *([(category, classes)] if category else [])]:
        yield from _comment(f"{quoted(name)}: {_values(counts)}")
    if not (labels or flags):
        columns = listing(map(quoted, filter(None, cells[0].names)), 100)
        yield from _comment(
            "No labels were found. Name a table of cell ids and labels under `cell_labels` in the "
            f"sheet, or else set cells.type or thresholds on: {columns}"
        )
    choices = [Choice(label, n) for label, n in labels.items() if label]
    yield from type_lines(choices or list(flag_choices(flags)), category, classes)


def _values(counts: Counter[str]) -> str:
    return listing((f"{quoted(value)} ({n:,})" for value, n in counts.most_common()), 12)


def _region_lines(annotations: Mapping[Path, Mapping[str, int]]) -> Iterator[str]:
    labels = _total(annotations.values())
    yield from counts_comment("Annotation labels found, with their outlines:", labels)
    yield "regions:   # CHECK: the roles are tissue, tumor, normal and exclude"
    if not all(suffix(p) == ".xml" and read_drawing(p).microns_per_unit for p in annotations):
        yield f"  microns_per_unit: {FILL_IN}   # the pixel size in µm; 1 if the outlines are in µm"
    roles = {
        role: [x for x in labels if re.fullmatch(form, x, re.I)] for role, form in _ROLES.items()
    }
    yield from (f"  {role}: {as_list(own)}" for role, own in roles.items() if own)
    if not any(roles.values()):
        yield f"  tumor: [{FILL_IN}]   # labels, or layers written as {{layer: 2}}"


def _image_lines(images: Sequence[Path], has_cells: bool) -> Iterator[str]:
    if infrared := all(suffix(path) in CUBES for path in images):
        yield f"imaging:\n  stain: infrared\n  model: {FILL_IN}   # which `tilscape train` writes"
    else:
        yield f"imaging:\n  stain: {FILL_IN}   # he or dab"
    yield "  # microns_per_unit: 0.25   # needed if the images do not state their pixel size"
    if not (infrared or has_cells):
        yield "cell_types:\n  stroma: rest"
        yield "  til: [lymphocyte]   # CHECK: for dab, [positive]\nimmune: [til]"


def _label_map_lines() -> Iterator[str]:
    yield f"label_map:\n  microns_per_unit: {FILL_IN}   # the pixel size in µm"
    yield f"  classes: {{tumor: [{FILL_IN}], stroma: [{FILL_IN}]}}   # their pixel values"
    yield "  background: [0]   # CHECK: the values that are not tissue"


def _clinical_lines(clinical: Clinical, file: str) -> Iterator[str]:
    grid = clinical.grid
    counts = {
        name: Counter(row[i] for _, row in grid.rows if len(row) > i)
        for i, name in enumerate(grid.names)
        if name
    }
    yield "# Columns of the clinical table:"
    for name, own in counts.items():
        some = _values(own) if len(own) <= 6 else f"such as {listing(map(quoted, list(own)[:3]))}"
        yield f"#   {quoted(name)}: {some}"
    yield f"clinical:\n  file: {quoted(file)}"
    if clinical.patient:
        yield f"  patient: {quoted(clinical.patient)}"
    else:
        yield f"  patient: {FILL_IN}   # no column matches the slides' patients; see the sheet too"
    for time, event, value, unit in _PUBLISHED:
        if time in counts and value in counts.get(event, ()):
            yield f"  time_unit: {unit}\noutcomes:"
            yield f"  os: {{time: {time}, event: {event}, event_values: {as_list([value])}}}"
            break
    else:
        yield f"  # time_unit: months   # of follow-up: days, weeks, months or years\n{_OUTCOMES}"
    yield "# covariates: {COLUMN: continuous, OTHER_COLUMN: categorical}"


def _sections(files: Files, sheet: Sheet, clinical_file: str) -> Iterator[Iterable[str]]:
    yield [
        f"# Drafted by `tilscape init`. Replace every {FILL_IN}, and read each line marked CHECK.",
        "# Paths start at this file's folder.",
    ]
    whose = "" if sheet.patient_column else f"   # CHECK: patients come from {sheet.patients_from}"
    yield [f"slides: slides.tsv{whose}", "results_dir: results"]
    rows = [row for row in sheet.rows if "exclude" not in row]
    used = {value for row in rows for value in row.values()}
    if cells := [file for file in files.cells if file.path in used]:
        yield _cell_lines(files, cells, sheet)
        yield _label_lines(cells, sheet)
    if annotations := {path: own for path, own in files.annotations.items() if path in used}:
        yield _region_lines(annotations)
    if images := [Path(row["image"]) for row in rows if "image" in row and "cells" not in row]:
        yield _image_lines(images, bool(cells))
    if any("label_map" in row for row in rows):
        yield _label_map_lines()
    if sheet.clinical:
        yield _clinical_lines(sheet.clinical, clinical_file)
    else:
        example = "clinical: {file: clinical.csv, patient: COLUMN, time_unit: months}"
        yield ["# To test against outcomes:", f"# {example}", _OUTCOMES]
    yield ["# analyses: [tipc, baselines]   # default: every method that the inputs allow"]


def config_text(files: Files, sheet: Sheet, clinical_file: str) -> str:
    """The commented config. `clinical_file` is that table's path from the config's folder."""
    return "\n\n".join("\n".join(lines) for lines in _sections(files, sheet, clinical_file)) + "\n"
