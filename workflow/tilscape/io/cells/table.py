"""A table of cells whose columns are read on demand, whatever file holds it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pyarrow as pa

from tilscape.base.errors import InputError
from tilscape.io.values import Decimal

if TYPE_CHECKING:
    import pandas as pd

MOST_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Table:
    source: str  # the file, as messages name it
    names: list[str]
    read: Callable[[Sequence[int]], list[pa.Array]]  # the columns at these positions
    first_row: Sequence[str] | None = ()  # as text where that is cheap; None with no rows
    decimal: Decimal = field(default_factory=Decimal)
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    surplus: str = ""  # what to say if rows have more values than the header has names
    container: str = ""  # for files that are not plain tables, such as "GeoJSON"
    microns_per_unit: float | None = None  # if the file states it apart from its columns


def require_few_cells(source: object, count: int) -> None:
    """Refuse a table past the limit."""
    if count > MOST_CELLS:
        raise InputError(f"{source} has over {MOST_CELLS:,} cells. Split it by image or region.")


def memory_table(source: object, columns: pa.Table, **facts: object) -> Table:
    """The table of columns that are already read."""
    require_few_cells(source, len(columns))
    return Table(
        str(source),
        columns.column_names,
        lambda positions: [columns.column(i).combine_chunks() for i in positions],
        () if len(columns) else None,
        **facts,  # type: ignore[arg-type]
    )


def frame_table(frame: "pd.DataFrame") -> Table:
    """The table of a DataFrame."""

    def column(position: int) -> pa.Array:
        values = frame.iloc[:, position]
        array = pa.array(values.astype("str") if values.dtype == object else values)
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array

    require_few_cells("The table of cells", len(frame))
    names, first_row = list(map(str, frame.columns)), () if len(frame) else None
    return Table("The table of cells", names, lambda at: list(map(column, at)), first_row)
