"""CSV and TSV of any size, read in blocks and only in the columns that are needed."""

import csv
import io
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv

from tilscape.base.errors import InputError
from tilscape.base.grid import GZIP, uneven_row
from tilscape.base.header import Header, find_header, is_comment, records
from tilscape.base.text import decode
from tilscape.io.cells.table import Table, require_few_cells
from tilscape.io.values import table_decimal

HEAD_BYTES = 1 << 18
SAMPLE_ROWS, SAMPLE_FIELDS = 20, 500


@contextmanager
def _as_utf8(path: Path, codec: str) -> Iterator[pa.NativeFile]:
    """The file, unpacked and in UTF-8.

    Arrow can transcode, but calls Python from a thread to do so, which can hang at exit.
    """
    with pa.OSFile(str(path)) as file:
        stream = pa.input_stream(file, "gzip" if file.read_at(2, 0) == GZIP else None)
        file.seek(0)
        if codec == "utf_8":
            yield stream
            return
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", newline="") as copy:
            shutil.copyfileobj(io.TextIOWrapper(stream, codec, newline=""), copy)
            copy.flush()
            yield pa.OSFile(copy.name)


@dataclass(eq=False)
class _Reader:
    path: Path
    codec: str
    header: Header
    width: int  # of the rows
    spare: range  # columns past the header's, which must stay empty
    skipped: list[int] = field(default_factory=list)  # lines of comments and of spaces
    fault: str = ""

    def place(self, row: int) -> str:
        line = self.header.line + 1 + row
        for skipped in self.skipped:
            line += skipped <= line
        return f"line {line}"

    def read(self, positions: Sequence[int]) -> list[pa.Array]:
        self.skipped.clear()
        try:
            table = self._blocks([str(i) for i in dict.fromkeys((*positions, *self.spare))])
        except (pa.ArrowException, OSError, UnicodeError, zlib.error) as error:
            cause = f"{self.path} cannot be read ({error}). Export it again, as UTF-8."
            raise InputError(self.fault or cause) from error
        for i in self.spare:
            if (row := pc.index(pc.not_equal(table[str(i)], ""), True).as_py()) >= 0:
                raise InputError(self.uneven(int(self.place(row).split()[1]), self.width))
        return [table[str(i)].combine_chunks() for i in positions]

    def uneven(self, line: int | None, fields: int) -> str:
        return uneven_row(self.path, line, fields, len(self.header.names))

    def _on_uneven_row(self, row: pacsv.InvalidRow) -> str:
        if not row.text.strip(f' \t"{self.header.delimiter}') or row.text.startswith("#"):
            self.skipped.append(row.number)
            return "skip"
        self.fault = self.uneven(row.number, row.actual_columns)
        return "error"

    def _blocks(self, wanted: list[str]) -> pa.Table:
        # Columns go by position and come as text: names may repeat, and ids may look like numbers.
        reading = pacsv.ReadOptions(
            use_threads=False,
            skip_rows=self.header.line,
            column_names=list(map(str, range(self.width))),
        )
        parsing = pacsv.ParseOptions(
            delimiter=self.header.delimiter,
            ignore_empty_lines=False,
            invalid_row_handler=self._on_uneven_row,
        )
        converting = pacsv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.large_string()), include_columns=wanted
        )
        with _as_utf8(self.path, self.codec) as stream:
            reader, blocks, count = pacsv.open_csv(stream, reading, parsing, converting), [], 0
            for block in reader:
                blocks.append(block)
                require_few_cells(self.path, count := count + len(block))
        return pa.Table.from_batches(blocks, reader.schema)


def _head_text(path: Path, head: bytes) -> tuple[str, str]:
    """(text, codec) of the file's first whole lines."""
    if len(head) < HEAD_BYTES:
        return decode(head, path)
    # No character of any accepted codec is split before an ASCII byte at a multiple of four.
    end = next((i for i in range(len(head) - 4, 0, -4) if head[i] < 0x80), 0)
    text, codec = decode(head[:end], path)
    return text[: max(text.rfind("\n"), text.rfind("\r")) + 1], codec


def _first_rows(path: Path, text: str, header: Header) -> list[tuple[int, list[str]]]:
    rows = (pair for pair in records(text, header.delimiter) if pair[0] > header.line)
    try:
        return list(islice((p for p in rows if any(p[1]) and not is_comment(p[1])), SAMPLE_ROWS))
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}). Look for a stray quote.") from error


def open_delimited(path: Path, head: bytes, known: Collection[str]) -> Table:
    """The table whose unpacked bytes start with `head`."""
    text, codec = _head_text(path, head)
    header = find_header(text, known)
    if not header.names:
        raise InputError(f"{path} has no header. Even a slide with no cells needs one.")
    rows = _first_rows(path, text, header)
    if not rows and len(head) < HEAD_BYTES:
        return Table(
            str(path), header.names, lambda at: [pa.array([], pa.string()) for _ in at], None
        )
    line, first = rows[0] if rows else (0, header.names)
    columns = len(header.names)
    # A delimiter may end the header alone, or every row alone, and shift nothing.
    width = columns if any(header.names[len(first) :]) else len(first)
    surplus = any(first[columns:])
    reader = _Reader(path, codec, header, width, range(columns, columns if surplus else width))
    fields = islice(chain.from_iterable(row for _, row in rows), SAMPLE_FIELDS)
    return Table(
        str(path),
        header.names[:width],
        reader.read,
        first,
        table_decimal(fields, header.delimiter),
        reader.place,
        reader.uneven(line, width) if surplus else "",
    )
