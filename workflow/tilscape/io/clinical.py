"""The clinical table: a row a patient, kept as text until a column is asked for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tilscape.base.errors import InputError, listing
from tilscape.base.grid import Grid, read_grid, uneven_row
from tilscape.base.header import column_position, name_key
from tilscape.config.clinical import ClinicalSettings
from tilscape.io.dates import needs_order, orders_shown, parse_date
from tilscape.io.values import MISSING, chosen_decimal, label_key, parse_numbers, table_decimal

# As TCGA, cBioPortal and the GDC write it.
_MISSING = MISSING | {"[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]", "'--"}
_MISSING |= {"[Discrepancy]", "[Pending]", "[Completed]", "[Not Reported]"}
_CURE = " Correct it, or add it to clinical.missing if it means missing."


@dataclass(frozen=True, eq=False)
class ClinicalTable:
    """Each column comes as a Series over `patients`, with NaN or NaT where it is missing."""

    settings: ClinicalSettings
    grid: Grid
    ids: list[str]  # of each row

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, patient: str = "patient") -> "ClinicalTable":
        """The table of a DataFrame that has a column of patient ids."""
        text = frame.convert_dtypes().astype(object).where(frame.notna(), "").map(str)
        rows = list(enumerate(text.to_numpy().tolist(), 2))
        settings = ClinicalSettings(file=Path("the clinical table"), patient=patient)
        return _table(Grid(list(map(str, frame.columns)), rows, ""), settings)

    @property
    def path(self) -> Path:
        return self.settings.file

    @property
    def columns(self) -> list[str]:
        return [name for name in self.grid.names if name]

    @cached_property
    def patients(self) -> list[str]:
        """The sorted ids."""
        return sorted(set(self.ids))

    @cached_property
    def repeated(self) -> list[str]:
        """Patients with several rows, which must agree in every column that is used."""
        ids = pd.Series(self.ids, dtype=str)
        return sorted(set(ids[ids.duplicated()]))

    def text(self, column: str) -> pd.Series:
        """The column as typed."""
        return self._by_patient(pd.Series(self._values(column), dtype="str"), column)

    def numbers(self, column: str) -> pd.Series:
        """The column as finite numbers."""
        fields = (field for _, row in self.grid.rows[:200] for field in row)
        found = table_decimal(fields, self.grid.delimiter)
        decimal = chosen_decimal(found, self.settings.decimal, "clinical.decimal")
        text = pa.array(self._values(column), pa.string())
        values = parse_numbers(text, decimal, lambda row: self._where(row, column), _CURE)
        if np.isinf(values).any():
            where = self._where(int(np.isinf(values).argmax()), column)
            raise InputError(f"{where}: the value is infinite.{_CURE}")
        return self._by_patient(pd.Series(values), column)

    def dates(self, column: str) -> pd.Series:
        """The column as days."""
        values = self._values(column)
        order = self._date_order(values, column)
        days = [parse_date(value, order) if value else None for value in values]
        for row, (value, day) in enumerate(zip(values, days, strict=True)):
            if value and day is None:
                where = self._where(row, column)
                raise InputError(f"{where}: {value!r} is not a date such as 2020-01-31.{_CURE}")
        return self._by_patient(pd.Series(days, dtype="datetime64[us]"), column)

    def _date_order(self, values: list[str | None], column: str) -> str | None:
        """The order that is set, or that the column shows, or that the whole table shows."""
        doubtful = [row for row, value in enumerate(values) if value and needs_order(value)]
        if self.settings.date_order or not doubtful:
            return self.settings.date_order
        everything = (field for _, row in self.grid.rows for field in row)
        orders = orders_shown(filter(None, values)) or orders_shown(everything)
        if len(orders) != 1:
            raise InputError(
                f"{self._where(doubtful[0], column)}: the dates do not show whether the day or the "
                f"month comes first in {values[doubtful[0]]!r}. Set clinical.date_order to "
                "day_first or month_first."
            )
        return orders.pop()

    def _values(self, column: str) -> list[str | None]:
        position = column_position(self.grid.names, column, self.path)
        extra = self.settings.missing
        if isinstance(extra, dict):
            extra = {name_key(k): v for k, v in extra.items()}.get(name_key(column), ())
        missing = _MISSING | set(map(label_key, extra))
        fields = (row[position] for _, row in self.grid.rows)
        return [None if label_key(field) in missing else field for field in fields]

    def _where(self, row: int, column: str) -> str:
        line = self.grid.rows[row][0]
        return f"{self.path}, line {line} (patient {self.ids[row]!r}), column {column!r}"

    def _by_patient(self, values: pd.Series, column: str) -> pd.Series:
        values = values.set_axis(pd.Index(self.ids, dtype="str", name="patient")).rename(column)
        if self.repeated:
            kinds = values.groupby(level=0).nunique(dropna=False)
            if (kinds > 1).any():
                raise InputError(
                    f"{self.path}: these patients have several rows that conflict in column "
                    f"{column!r}: {listing(kinds.index[kinds > 1])}. Keep one row a patient."
                )
        return values[~values.index.duplicated()].reindex(self.patients)


def _table(grid: Grid, settings: ClinicalSettings) -> ClinicalTable:
    path = settings.file
    position = column_position(grid.names, settings.patient, path, "clinical.patient")
    named = max(i for i, name in enumerate(grid.names) if name or i == position) + 1
    for column in settings.missing if isinstance(settings.missing, dict) else ():
        column_position(grid.names, column, path, "clinical.missing")
    rows = [(line, row) for line, row in grid.rows if len(row) > 1 or named == 1]  # not a footnote
    for line, row in rows:
        if len(row) < named:
            raise InputError(uneven_row(path, line, len(row), named))
        if not row[position] and sum(map(bool, row)) > named / 2:
            raise InputError(f"{path}, line {line}: the patient id is empty. Fill it in.")
    rows = [(line, row) for line, row in rows if row[position]]
    if not rows:
        raise InputError(f"{path} has no patients.")
    ids = [row[position] for _, row in rows]
    return ClinicalTable(settings, Grid(grid.names, rows, grid.delimiter), ids)


def read_clinical(settings: ClinicalSettings) -> ClinicalTable:
    """The table of a CSV, TSV or Excel file."""
    return _table(read_grid(settings.file, [settings.patient], settings.worksheet), settings)
