"""The slide sheet: a row a slide."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from pydantic import Field, ValidationError

from tilscape.base.errors import InputError, listing, suggestion
from tilscape.base.grid import Grid, read_grid
from tilscape.base.header import name_key
from tilscape.config.root import Config
from tilscape.config.section import Section, UserPath

MOST_PROBLEMS = 30


class SheetRow(Section):
    slide: str = Field(min_length=1, description="The slide's id.")
    patient: str | None = Field(None, description="The patient, unless `cells.patient` is set.")
    cells: UserPath | None = Field(None, description="The cell table.")
    cell_labels: UserPath | None = Field(
        None, description="A second table with the cells' labels, joined by cell id."
    )
    label_map: UserPath | None = Field(None, description="An image of tissue classes.")
    image: UserPath | None = Field(None, description="A slide image or infrared cube.")
    annotations: UserPath | None = Field(None, description="Outlines of regions.")
    exclude: str | None = Field(None, description="A reason to leave the slide out.")
    cells_microns_per_unit: float | None = Field(
        None, gt=0, le=1e6, description="Scale of `cells`."
    )
    label_map_microns_per_unit: float | None = Field(
        None, gt=0, le=1000, description="Pixel size of `label_map`."
    )
    image_microns_per_unit: float | None = Field(
        None, gt=0, le=1000, description="Pixel size of `image`."
    )
    annotations_microns_per_unit: float | None = Field(
        None, gt=0, le=1e6, description="Scale of `annotations`."
    )


_COLUMNS = tuple(SheetRow.model_fields)
_FILES = ("cells", "cell_labels", "label_map", "image", "annotations")
# What R, pandas and Excel write for an empty field. An id may be any of these.
_EMPTY = ("NA", "N/A", "n/a", "NaN", "nan", "None", "NULL", "#N/A", "-")
_NOT_EXCLUDED = ("no", "n", "false", "0", "0.0")


def _columns(grid: Grid) -> list[str]:
    return [re.sub(r"[ -]", "_", name_key(name)) for name in grid.names]


def _header_problems(columns: list[str]) -> Iterator[str]:
    if "slide" not in columns:
        yield f"it needs a column `slide`. Its columns are: {listing(filter(None, columns))}."
    for name in dict.fromkeys(columns):
        if name in _COLUMNS and columns.count(name) > 1:
            yield f"the column {name!r} is there twice."
        elif name not in (*_COLUMNS, "") and not name.startswith("note"):
            yield (
                f"unknown column {name!r}.{suggestion(name, _COLUMNS)} "
                "Names of columns for your own use must start with `note`."
            )


@lru_cache(maxsize=64)
def _scale(text: str) -> str:
    """A decimal comma as a point. `1,000` could be either, and is left to be refused."""
    return text if re.fullmatch(r"[1-9]\d*,\d{3}", text) else text.replace(",", ".")


def _fields(columns: list[str], row: list[str]) -> dict[str, str]:
    fields = {}
    for name, text in zip(columns, row, strict=False):
        if not text or name not in _COLUMNS:
            continue
        if name in ("slide", "patient"):
            fields[name] = text
        elif text in _EMPTY or (name == "exclude" and text.lower() in _NOT_EXCLUDED):
            continue
        elif name in _FILES:
            fields[name] = text.replace("\\", "/")
        else:
            fields[name] = text if name == "exclude" else _scale(text)
    return fields


def _row_problems(row: SheetRow, config: Config) -> Iterator[str]:
    if row.exclude:
        return
    if not (row.cells or row.label_map or row.image):
        yield "it needs a file under `cells`, `label_map` or `image`."
    elif not row.patient and not (row.cells and config.cells.patient):
        yield "it needs a `patient`" + (", or cells.patient in the config." if row.cells else ".")
    if row.cell_labels and not row.cells:
        yield "`cell_labels` needs a table under `cells`."


def _repeats(rows: dict[int, SheetRow]) -> Iterator[tuple[int, str]]:
    """Ids used twice, and a patient's cell table used twice, which would count its cells twice."""
    ids: dict[str, int] = {}
    tables: dict[tuple[str | None, Path, Path | None], int] = {}
    for line, row in rows.items():
        if (first := ids.setdefault(row.slide, line)) != line:
            yield line, f"the slide {row.slide!r} is also on line {first}."
        elif row.cells and not row.exclude:
            first = tables.setdefault((row.patient, row.cells, row.annotations), line)
            if first != line:
                yield line, f"line {first} has the same patient and cells, which would count twice."


def _parse(grid: Grid, config: Config) -> tuple[list[SheetRow], list[str]]:
    columns, context = _columns(grid), {"folder": config.folder}
    rows, problems = {}, list[tuple[int, str]]()
    for line, texts in grid.rows if "slide" in columns else ():
        try:
            rows[line] = SheetRow.model_validate(_fields(columns, texts), context=context)
        except ValidationError as error:
            for fault in error.errors():
                said = f"{fault['input']!r} {fault['msg'].removeprefix('Input ')}"
                said = "is empty" if fault["type"] == "missing" else said
                problems.append((line, f"`{fault['loc'][0]}` {said}."))
        else:
            problems += ((line, text) for text in _row_problems(rows[line], config))
    by_line = [f"line {line}: {text}" for line, text in sorted([*problems, *_repeats(rows)])]
    return list(rows.values()), [*_header_problems(columns), *by_line]


def survey_sheet(config: Config) -> tuple[tuple[SheetRow, ...], list[str]]:
    """The rows that can be read, in order of slide id, and every problem."""
    grid = read_grid(config.slides, _COLUMNS)
    rows, problems = _parse(grid, config)
    if not grid.rows:
        problems.append("it lists no slides.")
    elif rows and all(row.exclude for row in rows):
        problems.append("every slide is excluded.")
    if len(problems) > MOST_PROBLEMS:
        problems[MOST_PROBLEMS:] = [f"and {len(problems) - MOST_PROBLEMS} more problems."]
    return tuple(sorted(rows, key=lambda row: row.slide)), problems


def read_sheet(config: Config) -> tuple[SheetRow, ...]:
    """The sheet's rows in order of slide id, with paths starting at the config's folder."""
    rows, problems = survey_sheet(config)
    if problems:
        raise InputError("\n  ".join([f"{config.slides}:", *problems]))
    return rows
