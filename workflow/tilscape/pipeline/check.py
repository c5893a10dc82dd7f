"""Every problem in a config and its inputs, found with no analysis."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tilscape.base.errors import InputError, listing
from tilscape.cohort.covariates import as_codes, counted
from tilscape.cohort.data import clinical_problems
from tilscape.config.frozen import adopt_model
from tilscape.config.load import make_config, read_keys
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow, survey_sheet
from tilscape.io.cells.rules import rules_of
from tilscape.io.clinical import ClinicalTable, read_clinical
from tilscape.pipeline.analyses import chosen_methods
from tilscape.pipeline.check_findings import Findings
from tilscape.pipeline.check_primary import primary_problems
from tilscape.pipeline.check_slides import check_presence, check_slides, files_of
from tilscape.pipeline.cohort_plan import cohort_files
from tilscape.pipeline.layout import require_free

_SLIDE_KEYS = ("slides", "cells", "cell_types", "immune", "rois", "regions", "label_map", "imaging")


def _part(raw: Mapping, folder: Path, *keys: str) -> Config | None:
    """A config of only these keys, so that a fault elsewhere does not stop their check."""
    with suppress(InputError):
        part = make_config({key: raw[key] for key in keys if key in raw}, folder)
        rules_of(part)
        return part
    return None


def _whole(path: Path, raw: Mapping, found: Findings) -> Config | None:
    try:
        config = adopt_model(make_config(raw, found.folder, str(path)))
        rules_of(config)
    except InputError as error:
        lines = str(error).removeprefix(f"{path}:").strip().splitlines()
        found.add(path, *(line.strip() for line in lines))
        return None
    return config


def _rows(config: Config, found: Findings) -> list[SheetRow]:
    with found.about(config.slides):
        rows, problems = survey_sheet(config)
        found.add(config.slides, *problems)
        used = [row for row in rows if not row.exclude]
        found.notes.append(f"Slides: {len(used):,}, and {len(rows) - len(used):,} excluded.")
        return used
    return []


def _image_problems(config: Config) -> Iterator[str]:
    if config.imaging.stain is None:
        yield "imaging.stain: the sheet has images, so set it to he, dab or infrared."
    if config.imaging.model and not config.imaging.model.is_file():
        yield f"imaging.model: {config.imaging.model} does not exist. `tilscape train` writes it."


def _loosely(patient: str) -> str:
    return "".join(filter(str.isalnum, patient)).lower().lstrip("0")


def _compare_patients(patients: Collection[str], clinical: ClinicalTable, found: Findings) -> None:
    lacking = sorted(set(patients) - set(clinical.patients))
    spare = {_loosely(name): name for name in set(clinical.patients) - set(patients)}
    alike = [f"{name!r} and {spare[key]!r}" for name in lacking if (key := _loosely(name)) in spare]
    hint = f" Ids must match as text, and these do not: {listing(alike, 5)}." if alike else ""
    if len(lacking) == len(patients):
        found.add(
            clinical.path,
            f"None of its patients ({listing(map(repr, clinical.patients), 3)}) has a slide "
            f"({listing(map(repr, lacking), 3)}). Check clinical.patient and the sheet.{hint}",
        )
    elif lacking:
        found.notes.append(f"  with slides but no row: {listing(map(repr, lacking), 10)}.{hint}")
    both = len(patients) - len(lacking)
    found.notes.append(f"  with slides: {both:,}, of the slides' {len(patients):,}.")


def _outcome_notes(config: Config, clinical: ClinicalTable) -> Iterator[str]:
    for name, outcome in config.outcomes.items():
        if column := outcome.event or outcome.column:
            with suppress(InputError):  # which is among the problems
                values = as_codes(clinical.text(column))
                is_event = values.isin(as_codes(outcome.event_values or outcome.positive))
                yes, no = ("events", "censored") if outcome.event else ("responses", "others")
                yield f"Outcome {name}, from {column!r}:"
                yield f"  {yes}: {counted(values[is_event]) or 'none'}"
                yield f"  {no}: {counted(values[~is_event]) or 'none'}"
                yield f"  missing: {values.isna().sum()}"


def _check_clinical(config: Config, patients: Collection[str], found: Findings) -> None:
    if config.clinical is None:
        return
    with found.about(config.clinical.file):
        clinical = read_clinical(config.clinical)
        found.add(clinical.path, *clinical_problems(config, clinical))
        found.notes.append(f"Clinical table: {len(clinical.patients):,} patients.")
        if clinical.repeated:
            found.notes.append(f"  on several rows: {listing(map(repr, clinical.repeated), 10)}.")
        if patients:
            _compare_patients(patients, clinical, found)
        found.notes += _outcome_notes(config, clinical)


def _check_run(path: Path, config: Config, rows: Sequence[SheetRow], found: Findings) -> None:
    with found.about(path):
        methods = chosen_methods(config, rows)
        found.notes.append(f"Methods: {listing(method.name for method in methods)}.")
        found.add(path, *primary_problems(config, methods))
    with found.about(path):
        inputs = [config.slides, *cohort_files(config), *(f for r in rows for f in files_of(r))]
        require_free(config.results_dir, inputs)


def _check_sheet(
    path: Path, raw: Mapping, whole: Config | None, every: bool, found: Findings
) -> set[str]:
    config = whole or _part(raw, found.folder, *_SLIDE_KEYS)
    if config is None:  # how to read the slides is itself at fault, but they must still be there
        cells = raw.get("cells")
        kept = {"patient": cells.get("patient")} if isinstance(cells, Mapping) else {}
        if bare := _part({**raw, "cells": kept}, found.folder, "slides", "cells"):
            check_presence(_rows(bare, found), found)
            found.notes.append("The slides are read once the config's keys for them are right.")
        return set()
    rows = _rows(config, found)
    if any(row.image and not row.cells for row in rows):
        found.add(path, *_image_problems(config))
    if whole and rows:
        _check_run(path, whole, rows, found)
    return check_slides(path, rows, config, every, found)


def check_config(path: Path, every: bool = False) -> Findings:
    """What is wrong with a config, its sheet and its files. `every` reads all slides in full."""
    path = path.absolute()
    raw, found = read_keys(path), Findings(path.parent)
    whole = _whole(path, raw, found)
    patients = _check_sheet(path, raw, whole, every, found)
    config = whole or _part(raw, found.folder, "clinical", "outcomes", "covariates")
    if config := config or _part(raw, found.folder, "clinical"):
        _check_clinical(config, patients, found)
    return found
