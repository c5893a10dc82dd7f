"""Where a table's header is, below any titles and comments, and what its columns are called."""

import csv
import io
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tilscape.base.errors import InputError, listing, suggestion

DELIMITERS = "\t;,|"
ROWS_SEARCHED = 50


class Header(NamedTuple):
    names: list[str]
    line: int  # the last line that it takes up, from 1
    delimiter: str = ""


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """A column's name without what tools and typists vary: case, spacing, and the two µ signs."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def column_position(names: Sequence[str], name: str, source: object, key: str = "") -> int:
    """Where a column is. `key` is the setting that asked for it."""
    found = [i for i, other in enumerate(names) if other == name]
    found = found or [i for i, other in enumerate(names) if name_key(other) == name_key(name)]
    if len(found) > 1:
        raise InputError(f"{source} has {len(found)} columns named {name!r}. Rename all but one.")
    if not found:
        raise InputError(
            f"{source} has no column {name!r}{f' ({key})' if key else ''}."
            f"{suggestion(name, names)} Its columns are: {listing(filter(None, names), 30)}."
        )
    return found[0]


def is_comment(fields: Sequence[str]) -> bool:
    """Whether a row starts with `#`, other than as a spreadsheet's `#N/A` or a column `#`."""
    return bool(fields) and fields[0].startswith("#") and fields[0] not in ("#", "#N/A", "#NULL!")


def records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's last line number and its trimmed fields."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for fields in reader:
        yield reader.line_num, [field.strip() for field in fields]


def choose_header(rows: Sequence[Header], known: Collection[str]) -> Header:
    """The first row that has a known column name, or else the first that is about full width."""
    keys = set(map(name_key, known))
    rows = [row for row in rows if any(row.names)]
    plain = [row for row in rows if not is_comment(row.names)] or rows
    named = [row for row in plain if not keys.isdisjoint(map(name_key, row.names))]
    widths = [sum(any(map(str.isalpha, name)) for name in row.names) for row in named or plain]
    least = max(widths, default=0) / 2
    wide = (row for row, width in zip(named or plain, widths, strict=True) if width > least)
    return next(wide, plain[0] if plain else Header([], 0, ","))


def _rows(text: str, count: int) -> list[Header]:
    rows = []
    for delimiter in DELIMITERS:
        try:
            for line, fields in islice(records(text, delimiter), count):
                rows.append(Header(fields, line, delimiter))
        except csv.Error:  # under the wrong delimiter a quote may never close
            continue
    return sorted(rows, key=lambda row: row.line)


def find_header(text: str, known: Collection[str]) -> Header:
    """The header and delimiter of delimited text, given some names that it may hold."""
    top = choose_header(_rows(text[: 1 << 16], 1), known)
    keys = set(map(name_key, known))
    if sum(name_key(name) in keys for name in top.names) > 1 and not is_comment(top.names):
        return top
    return choose_header(_rows(text[: 1 << 18], ROWS_SEARCHED), known)
