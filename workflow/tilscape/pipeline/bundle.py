"""Several tables in one Arrow file, so that a slide's step is whole or absent."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from tilscape.base.files import aside


def write_bundle(path: Path, tables: Mapping[str, pa.Table]) -> None:
    """The file has one row, and a column a table, which holds the table's rows as a list."""
    rows = (
        pa.StructArray.from_arrays([c.combine_chunks() for c in table.columns], table.column_names)
        for table in tables.values()
    )
    lists = [pa.LargeListArray.from_arrays([0, len(table)], table) for table in rows]
    batch = pa.record_batch(lists, names=list(tables))
    with aside(path) as partial, pa.ipc.new_file(str(partial), batch.schema) as writer:
        writer.write_batch(batch)


def read_bundle(path: Path, names: Iterable[str] | None = None) -> dict[str, pa.RecordBatch]:
    """All of the tables, or those of these names that the file has, reading no others."""
    with pa.OSFile(str(path)) as file:
        present = pa.ipc.open_file(file).schema.names
        wanted = present if names is None else [name for name in names if name in present]
        if not wanted:
            return {}
        fields = [present.index(name) for name in wanted]
        options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=fields)
        batch = pa.ipc.open_file(file, options=options).get_batch(0)
    return {name: pa.RecordBatch.from_struct_array(batch[name].values) for name in wanted}


def concatenate(paths: Iterable[Path], names: Iterable[str]) -> dict[str, pa.Table]:
    """Each named table over all the files that have it."""
    parts: dict[str, list[pa.Table]] = {name: [] for name in names}
    for path in paths:
        for name, batch in read_bundle(path, parts).items():
            parts[name].append(pa.Table.from_batches([batch]))
    return {
        name: pa.concat_tables(tables, promote_options="permissive").combine_chunks()
        for name, tables in parts.items()
        if tables
    }
