"""Tables that people keep by hand, as rows of text: delimited files and Excel workbooks."""

import csv
import datetime
import gzip
import re
import warnings
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tilscape.base.errors import InputError, listing, suggestion
from tilscape.base.header import (
    ROWS_SEARCHED,
    Header,
    choose_header,
    find_header,
    is_comment,
    name_key,
    records,
)
from tilscape.base.text import decode, require_file

MOST_MB = 200
GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Grid:
    names: list[str]
    rows: Rows  # each with its line number; none is blank, and none is longer than `names`
    delimiter: str  # empty for a workbook


def first_bytes(path: Path, count: int) -> bytes:
    """The start of a file, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            return (gzip.open(file) if file.peek(2)[:2] == GZIP else file).read(count)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


def unpacked(path: Path, most_mb: int) -> bytes:
    """A whole file, unpacked if it is gzipped, and refused past a size."""
    require_file(path, most_mb)
    data = first_bytes(path, most_mb * 10**6 + 1)
    if len(data) > most_mb * 10**6:
        raise InputError(f"{path} unpacks to more than the limit of {most_mb:,} MB.")
    return data


def _shown(cell: Any) -> str:
    """A workbook's cell as text: dates in ISO form, and ids with the zeros that pad them."""
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value) in (int, float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value).strip()


def _worksheet_rows(worksheet: Any, most: int | None = None) -> Rows:
    worksheet.reset_dimensions()  # some writers state a size of one cell
    rows = worksheet.iter_rows(max_row=most)
    return [(line, [_shown(cell) for cell in row]) for line, row in enumerate(rows, 1)]


def _choose_worksheet(book: Any, path: Path, known: Collection[str], name: str | None) -> Any:
    if name is None:
        keys = set(map(name_key, known))
        for worksheet in book.worksheets:
            top = _worksheet_rows(worksheet, ROWS_SEARCHED)
            if worksheet.sheet_state == "visible" and any(
                name_key(text) in keys for _, row in top for text in row
            ):
                return worksheet
        return book.worksheets[0]
    if name not in book.sheetnames:
        raise InputError(
            f"{path} has no worksheet {name!r}.{suggestion(name, book.sheetnames)} "
            f"It has: {listing(book.sheetnames)}."
        )
    return book[name]


def _workbook(path: Path, known: Collection[str], worksheet: str | None) -> tuple[Header, Rows]:
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            rows = _worksheet_rows(_choose_worksheet(book, path, known, worksheet))
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(f"{path} is an archive, but not a readable .xlsx workbook.") from error
    header = choose_header([Header(row, line) for line, row in rows[:ROWS_SEARCHED]], known)
    width = max((len(row) for _, row in rows), default=0)
    rows = [(line, row + [""] * (width - len(row))) for line, row in rows]
    return header._replace(names=header.names + [""] * (width - len(header.names))), rows


def _delimited(path: Path, known: Collection[str]) -> tuple[Header, Rows]:
    text = decode(unpacked(path, MOST_MB), path)[0]
    header = find_header(text, known)
    try:
        return header, list(records(text, header.delimiter))
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Look for a stray quote.") from error


def uneven_row(path: Path, line: int | None, fields: int, columns: int) -> str:
    """What to tell the user of a row that does not fit its header."""
    return (
        f"{path}, line {line}: {fields} fields under a header of {columns}, so values may be in "
        "the wrong columns. Look for a missing column name, an unquoted delimiter or a cut row."
    )


def _body(path: Path, header: Header, rows: Rows) -> Rows:
    """The rows of data. One that starts with `#` is data only if it is as wide as the table."""
    width = len(header.names)
    below = [(line, row) for line, row in rows if line > header.line and any(row)]
    below = [(n, row) for n, row in below if not is_comment(row) or _fills(row, width)]
    for line, row in below:
        if any(row[width:]):
            raise InputError(uneven_row(path, line, len(row), width))
        if any(
            "\n" in field and field.count(header.delimiter or "\0") >= width - 1 > 0
            for field in row
        ):
            raise InputError(f"{path}, before line {line}: a quote opens and swallows whole rows.")
    return [(line, row[:width]) for line, row in below]


def _fills(row: list[str], width: int) -> bool:
    return len(row) >= width and any(row[1:])


def read_grid(path: Path, known: Collection[str], worksheet: str | None = None) -> Grid:
    """A whole table. `known` are column names by which to find its header and worksheet."""
    require_file(path, MOST_MB)
    start = first_bytes(path, 4)
    if start == OLD_EXCEL:
        raise InputError(f"{path} is an old or encrypted Excel file. Save it as .xlsx or CSV.")
    header, rows = _workbook(path, known, worksheet) if start == ZIP else _delimited(path, known)
    if not header.names:
        raise InputError(f"{path} is empty.")
    return Grid(header.names, _body(path, header, rows), header.delimiter)
