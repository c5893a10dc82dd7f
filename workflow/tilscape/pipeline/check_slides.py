"""The slides' part of a check: every header, and as much content as a few seconds allow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd

from tilscape.base.errors import listing, suggestion
from tilscape.base.grid import first_bytes
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.io.annotations import annotation_labels, read_annotations
from tilscape.io.cells.files import is_json, open_table
from tilscape.io.cells.plan import plan_reading, wanted_columns
from tilscape.io.cells.read import is_bare_export, read_cells
from tilscape.io.cells.rules import LabelCount
from tilscape.io.ingest import label_columns, outline_counts, read_slide
from tilscape.io.label_maps import read_label_map
from tilscape.io.qc import label_problems, repeat_problems, spacing_problems
from tilscape.pipeline.check_findings import Findings

# In MB of plain CSV. JSON, XML and compressed files take several times longer for their size.
READ_MB, BUILD_MB, SLOWER = 500, 20, 8
MOST_SHOWN = 10


@dataclass
class Survey:
    labels: list[dict[str, np.ndarray]] = field(default_factory=list)  # of each slide that was read
    qc: list[dict[str, np.ndarray]] = field(default_factory=list)  # of each made into ROIs
    patients: set[str] = field(default_factory=set)
    unread: int = 0


def files_of(row: SheetRow) -> list[Path]:
    """Every file that the row names."""
    return [value for _, value in row if isinstance(value, Path)]


def check_presence(rows: Sequence[SheetRow], found: Findings) -> set[Path]:
    """The sheet's files that are not there."""
    absent = sorted({file for row in rows for file in files_of(row) if not file.is_file()})
    for file in absent:
        beside = file.parent.glob("*") if len(absent) <= MOST_SHOWN else ()
        used = {other.name for row in rows for other in files_of(row)} if beside else set()
        hint = suggestion(file.name, (path.name for path in beside if path.name not in used))
        found.add(file, f"{file} {'is a folder' if file.is_dir() else 'does not exist'}.{hint}")
    return set(absent)


def _cost_mb(row: SheetRow) -> float:
    files = (file for file in files_of(row) if file != row.image and file.is_file())
    plain = (".csv", ".tsv", ".txt", ".h5ad")
    return sum(f.stat().st_size * (1 if f.suffix in plain else SLOWER) for f in files) / 1e6


def _check_header(row: SheetRow, cells: Path, config: Config) -> None:
    if not is_json(first_bytes(cells, 256)):  # which has no header
        table = open_table(cells, wanted_columns(config))
        if not is_bare_export(table):
            plan_reading(table, row, config)


def _read_files(row: SheetRow, config: Config, survey: Survey, found: Findings) -> None:
    """Each file by itself, so that a fault in one hides none in another."""
    counts: list[LabelCount] = []
    if row.cells:
        with found.about(row.cells):
            cells = read_cells(open_table(row.cells, wanted_columns(config)), row, config)
            survey.patients.update(part.patient for part in cells.parts)
            counts += cells.counts
    if row.annotations:
        with found.about(row.annotations):
            counts += outline_counts(annotation_labels(row.annotations))
            read_annotations(row.annotations, config.regions, row.annotations_microns_per_unit)
    if row.label_map:
        with found.about(row.label_map):
            read_label_map(row.label_map, config.label_map, row.label_map_microns_per_unit)
    survey.labels.append(label_columns(row.slide, counts))


def _survey(rows: Sequence[SheetRow], config: Config, every: bool, found: Findings) -> Survey:
    survey, spent_mb = Survey(), 0.0
    # In an order that is fixed but scattered, so that a sample spans the batches of a cohort.
    for row in sorted(rows, key=lambda row: crc32(row.slide.encode())):
        if every or spent_mb < READ_MB:
            before = found.count
            _read_files(row, config, survey, found)
            if (every or spent_mb < BUILD_MB) and row.cells and found.count == before:
                with found.about(row.annotations or row.cells):
                    survey.qc.append(read_slide(row, config).qc)
            spent_mb += _cost_mb(row)
        else:
            survey.unread += 1
            if row.cells:
                with found.about(row.cells):
                    _check_header(row, row.cells, config)
    return survey


def _frame(parts: Sequence[dict[str, np.ndarray]]) -> pd.DataFrame:
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _label_notes(labels: pd.DataFrame) -> Iterator[str]:
    totals = labels.groupby(["column", "label", "cell_types", "status"], as_index=False)["n"].sum()
    for column, own in totals.sort_values("n", ascending=False, kind="stable").groupby("column"):
        yield f"Labels in {column}:"
        for row in own.head(40).itertuples():
            use = f"-> {row.cell_types}" if row.status == "mapped" else f"({row.status})"
            yield f"  {row.n:>12,}  {row.label!r} {use}"
        if len(own) > 40:
            yield f"  and {len(own) - 40:,} rarer ones"


def _roi_notes(qc: pd.DataFrame) -> Iterator[str]:
    yield (
        f"Slides made into ROIs: {qc['slide'].nunique():,}. ROIs: {len(qc):,}. "
        f"Cells: {qc['n_cells'].sum():,}, a median of {qc['spacing_um'].median():.3g} µm apart."
    )
    qc = qc.assign(said=qc["doubt"].where(qc["status"] == "ok", "left out, " + qc["status"]))
    doubtful = qc[qc["said"] != ""].sort_values(["slide", "patient", "roi"])
    for row in doubtful.head(MOST_SHOWN).itertuples():
        yield f"  slide {row.slide!r}, patient {row.patient!r}, ROI {row.roi!r}: {row.said}"
    if len(doubtful) > MOST_SHOWN:
        yield f"  and {len(doubtful) - MOST_SHOWN:,} more doubtful ROIs"


def _without(row: SheetRow, absent: set[Path]) -> SheetRow:
    lost = {name: None for name, value in row if value in absent}
    return row.model_copy(update=lost | ({"cells": None} if "cell_labels" in lost else {}))


def check_slides(
    path: Path, rows: Sequence[SheetRow], config: Config, every: bool, found: Findings
) -> set[str]:
    """Record the slides' problems, and return the patients seen. `path` is the config's."""
    absent = check_presence(rows, found)
    survey = _survey([_without(row, absent) for row in rows], config, every, found)
    if survey.unread:
        found.notes.append(
            f"Read in full: {len(survey.labels):,} slides. Of the other {survey.unread:,}, only "
            "the headers; --all reads everything."
        )
    if survey.labels:
        labels = _frame(survey.labels)
        found.notes += _label_notes(labels)
        # A label that the slides read so far lack may still be in another.
        lacking = label_problems(labels, config)
        found.add(path, *(() if survey.unread else lacking))
        found.notes += [f"In the slides read, {text}" for text in lacking if survey.unread]
    if survey.qc:
        qc = _frame(survey.qc)
        found.notes += _roi_notes(qc)
        found.add(path, *spacing_problems(qc, config.rois), *repeat_problems(qc))
        if len(survey.qc) == len(rows) and not (qc["status"] == "ok").any():
            found.add(path, f"Every ROI is left out: {listing(qc['status'].unique())}.")
    named = {row.patient for row in rows if not (row.cells and config.cells.patient)}
    return {patient for patient in (*survey.patients, *named) if patient}
