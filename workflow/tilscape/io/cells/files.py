"""A `Table` from any supported file, told by its first bytes and not by its name."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tilscape.base.errors import InputError
from tilscape.base.grid import OLD_EXCEL, ZIP, first_bytes, read_grid
from tilscape.base.text import require_file
from tilscape.io.cells import objects
from tilscape.io.cells.anndata import open_anndata
from tilscape.io.cells.delimited import HEAD_BYTES, open_delimited
from tilscape.io.cells.formats import KNOWN_COLUMNS
from tilscape.io.cells.table import Table, memory_table, require_few_cells

MOST_MB = 50_000


def _open_parquet(path: Path) -> Table:
    try:
        metadata = pq.read_metadata(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is a damaged Parquet file ({error}).") from error
    require_few_cells(path, metadata.num_rows)
    names = metadata.schema.to_arrow_schema().names

    def read(positions: Sequence[int]) -> list[pa.Array]:
        try:
            with pq.ParquetFile(path, metadata=metadata, pre_buffer=False) as file:
                table = file.read([names[i] for i in set(positions)], use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{path} is a damaged Parquet file ({error}).") from error
        return [table[names[i]].combine_chunks() for i in positions]

    return Table(str(path), names, read, () if metadata.num_rows else None)


def _open_workbook(path: Path, known: Collection[str]) -> Table:
    grid = read_grid(path, known)
    columns = [
        pa.array([row[i] for _, row in grid.rows], pa.string()) for i in range(len(grid.names))
    ]
    table = pa.Table.from_arrays(columns, grid.names)
    return memory_table(path, table, place=lambda row: f"row {grid.rows[row][0]}")


def is_json(head: bytes) -> bool:
    """Whether a file that starts so holds a JSON object, or a list of them."""
    start = head[:256].translate(None, b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    return start.startswith((b'{"', b"[{", b"[]", b"{}"))


def open_table(path: Path, wanted: Collection[str] = ()) -> Table:
    """The file's table. `wanted` names the columns that the config asks for."""
    require_file(path, MOST_MB)
    head, known = first_bytes(path, HEAD_BYTES), (*wanted, *KNOWN_COLUMNS)
    if head.startswith(b"PAR1"):
        return _open_parquet(path)
    if head.startswith(b"\x89HDF"):
        return open_anndata(path)
    if head.startswith((ZIP, OLD_EXCEL)):
        return _open_workbook(path, known)
    if is_json(head):
        return objects.open_objects(path, known)
    return open_delimited(path, head, known)
