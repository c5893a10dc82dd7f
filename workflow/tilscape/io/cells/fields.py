"""A table's columns once read, as labels or numbers, with those of a second table joined on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.errors import InputError
from tilscape.base.header import column_position, name_key
from tilscape.config.cells import CellSettings
from tilscape.io.cells.columns import Columns
from tilscape.io.cells.table import Table
from tilscape.io.values import Decimal, chosen_decimal, parse_numbers

MOST_LABELS = 20_000


class Labels(NamedTuple):
    codes: Ints  # each row's position in `names`
    names: list[str]  # distinct and sorted; empty text where a value is missing


def _text(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
    return values.cast(pa.large_string()).fill_null("")


@dataclass(frozen=True, eq=False)
class Column:
    values: pa.Array
    title: str  # the file and column, as messages name them
    place: Callable[[int], str]
    decimal: Decimal = field(default_factory=Decimal)

    def where(self, row: int) -> str:
        return f"{self.title}, {self.place(row)}"

    def labels(self) -> Labels:
        values = self.values
        if pa.types.is_floating(values.type) or pa.types.is_null(values.type):
            values = _text(values)
        encoded = values.dictionary_encode()
        if len(encoded.dictionary) > MOST_LABELS:
            raise InputError(
                f"{self.title} has over {MOST_LABELS:,} different values, so it holds measurements "
                "or cell ids rather than labels. For a measurement use a threshold, as in {min: 1}."
            )
        found = [name.strip() for name in _text(encoded.dictionary).to_pylist()] + [""]
        names = sorted(set(found))
        if swallowed := next((name for name in names if "\n" in name), None):
            raise InputError(f"{self.title}: a quote opens and swallows rows: {swallowed[:60]!r}.")
        position = {name: i for i, name in enumerate(names)}
        indices = encoded.indices
        if indices.null_count:
            indices = indices.cast(pa.int32()).fill_null(len(found) - 1)
        return Labels(np.array([position[name] for name in found])[indices.to_numpy()], names)

    def numbers(self) -> Floats:
        kind = self.values.type
        if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
            return self.values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return parse_numbers(self.values.cast(pa.large_string()), self.decimal, self.where)

    def blank(self) -> Bools:
        return pc.equal(pc.utf8_trim_whitespace(_text(self.values)), "").to_numpy(False)


def positions(table: Table, wanted: Mapping[str, str], sound: int | None = None) -> list[int]:
    """Where each wanted column is. `wanted` maps a name to the setting that asks for it."""
    found, lacking = [], []
    for name, key in wanted.items():
        try:
            found.append(column_position(table.names, name, table.source, key))
        except InputError as error:
            lacking.append(str(error))
    if lacking:
        *others, last = lacking
        raise InputError(" ".join([*(text.split(" Its columns are")[0] for text in others), last]))
    if table.surplus and max(found, default=0) >= (sound or 0):
        raise InputError(table.surplus)
    return found


def read_columns(
    table: Table, wanted: Mapping[str, str], settings: CellSettings, sound: int | None = None
) -> dict[str, Column]:
    """The wanted columns, by the names that were asked for."""
    decimal = chosen_decimal(table.decimal, settings.decimal, "cells.decimal")
    arrays = table.read(positions(table, wanted, sound))
    columns = {}
    for name, values in zip(wanted, arrays, strict=True):
        title = f"{table.source}, column {name!r}"
        if pa.types.is_nested(values.type):
            raise InputError(f"{title} holds lists or records, not one value a cell.")
        columns[name] = Column(values, title, table.place, decimal)
    return columns


def has_column(table: Table, name: str) -> bool:
    return name_key(name) in map(name_key, table.names)


def second_ids(second: Table, columns: Columns, settings: CellSettings) -> Sequence[str]:
    """The id columns of a table of labels."""
    if not columns.id:
        raise InputError(f"{second.source}: set cells.id to the cell table's column of cell ids.")
    same = all(has_column(second, name) for name in columns.id)
    ids = settings.labels_id or (columns.id if same else second.names[:1])
    if len(ids) != len(columns.id):
        raise InputError(
            f"{second.source}: cells are identified by {' and '.join(columns.id)}. Give this table "
            "the same columns, or set cells.id and cells.labels_id to columns that match."
        )
    return ids


def _ids(parts: Sequence[Column]) -> pa.Array:
    """One id a row, missing on a blank one. An id that repeats is refused."""
    texts = [pc.utf8_trim_whitespace(_text(part.values)) for part in parts]
    joined = pc.binary_join_element_wise(*texts, pa.scalar(", ", pa.large_string()))
    ids = pc.if_else(parts[-1].blank(), None, joined)
    counts = pc.value_counts(ids.drop_null())
    if len(twice := counts.field("values").filter(pc.greater(counts.field("counts"), 1))):
        raise InputError(
            f"{parts[-1].title}: the cell id {twice[0].as_py()!r} is there more than once. If ids "
            "restart in each image, list the column of images in cells.id too."
        )
    return ids


def join(
    own: Sequence[Column], ids: Sequence[Column], others: Mapping[str, Column]
) -> dict[str, Column]:
    """A second table's columns in the order of the cells; missing for a cell that it lacks."""
    own_ids, other_ids = _ids(own), _ids(ids)
    rows = pc.index_in(own_ids, other_ids, skip_nulls=True)
    if rows.null_count == len(rows) > 0:
        raise InputError(
            f"{ids[0].title}: none of its ids, such as {other_ids[:1].to_pylist()}, is among the "
            f"cell table's, such as {own_ids[:1].to_pylist()}. See cells.id and cells.labels_id."
        )
    place = ids[0].place
    return {
        name: Column(c.values.take(rows), c.title, lambda row: place(rows[row].as_py()), c.decimal)
        for name, c in others.items()
    }
