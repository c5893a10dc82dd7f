"""Result tables, as Parquet and as CSV."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from tilscape.base.files import aside


def _inert(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text that a spreadsheet would run as a formula, behind an apostrophe."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    if not pc.any(pc.match_substring_regex(pc.unique(column), r"^[=+\-@\t\r]")).as_py():
        return column
    return pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")


def write_parquet(table: pa.Table, path: Path) -> None:
    with aside(path) as partial:
        pq.write_table(table.replace_schema_metadata(), str(partial))


def write_csv(table: pa.Table, path: Path) -> None:
    """UTF-8 with commas, in which users' text cannot act as a formula."""
    names = _inert(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    with aside(path) as partial:
        pyarrow.csv.write_csv(pa.table([_inert(c) for c in table.columns], names), str(partial))
