"""The one reader: a table's cells in µm, typed, and split into ROIs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.errors import InputError
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.io.cells.columns import stated_unit_um
from tilscape.io.cells.fields import (
    Column,
    Labels,
)
from tilscape.io.cells.plan import Reading, plan_reading, read_planned
from tilscape.io.cells.rules import LabelCount, type_cells
from tilscape.io.cells.table import Table
from tilscape.slide.roi import Cells

MOST_EXTENT_UM, MOST_OFFSET_UM = 200_000, 10_000_000
FEWEST_SUMMED = 5
WHOLE = "all"  # the ROI of a file that names none


class Part(NamedTuple):
    """One ROI's share of a file."""

    patient: str  # empty if the cells have none, like `roi`
    roi: str
    cells: Cells
    n_ignored: int = 0
    n_no_position: int = 0


@dataclass(frozen=True, eq=False)
class SlideCells:
    parts: list[Part]
    counts: list[LabelCount] = field(default_factory=list)
    format: str = ""
    microns_per_unit: float | None = None
    stated_microns_per_unit: float | None = None
    has_table: bool = True  # false for a slide that has only a label map


def no_cells(row: SheetRow, config: Config) -> SlideCells:
    """One ROI with no cells."""
    none = np.zeros(0, dtype=bool)
    types = {name: none for name, given in config.cell_types.items() if given != "rest"}
    cells = Cells(np.zeros((0, 2)), types, none, config.cell_types.get("stroma") == "rest")
    return SlideCells([Part(row.patient or "", WHOLE, cells)])


def _is_total(values: Floats) -> Bools:
    """Where a value is the sum of all the others, of which there are too many for chance."""
    half = np.nansum(values) / 2
    if np.count_nonzero(values > 0) < FEWEST_SUMMED or not np.isfinite(half):
        return np.zeros(len(values), dtype=bool)
    return np.abs(values - half) <= 1e-3 * half


def _positions_um(plan: Reading, read: Mapping[str, Column]) -> Floats:
    """A row of totals, as a spreadsheet adds in any language, has no position."""
    axes = plan.columns.x, plan.columns.y
    with np.errstate(over="ignore", invalid="ignore"):
        edges = {n: read[n].numbers() * plan.microns_per_unit for names in axes for n in names}
        is_total = np.logical_and.reduce([_is_total(values) for values in edges.values()])
    for name, values in edges.items():
        values[is_total] = np.nan
        if (far := np.abs(values) > MOST_OFFSET_UM).any():
            raise _stray(read[name], int(far.argmax()), "is not on any slide")
    return np.column_stack([(edges[names[0]] + edges[names[-1]]) / 2 for names in axes])


def _stray(column: Column, row: int, why: str) -> InputError:
    return InputError(
        f"{column.where(row)}: the coordinate {column.values[row]} {why}. Remove stray rows, "
        "and check cells.microns_per_unit."
    )


def _require_small_extent(
    plan: Reading, read: Mapping[str, Column], xy_um: Floats, rows: Ints
) -> None:
    for values, names in zip(xy_um.T, (plan.columns.x, plan.columns.y), strict=True):
        if len(values) and (extent_um := np.ptp(values)) > MOST_EXTENT_UM:
            farthest = int(rows[np.abs(values - np.median(values)).argmax()])
            why = f"makes an ROI {extent_um / 1e3:,.0f} mm wide, over {MOST_EXTENT_UM / 1e3:g} mm"
            raise _stray(read[names[0]], farthest, why)


def _nuclear_area_um2(plan: Reading, read: Mapping[str, Column]) -> Floats | None:
    if (name := plan.columns.nuclear_area) is None:
        return None
    area_um2 = read[name].numbers() * (stated_unit_um(name) or plan.microns_per_unit) ** 2
    return np.where((area_um2 > 0) & np.isfinite(area_um2), area_um2, np.nan)


def _groups(keys: Sequence[Labels], rows: Ints) -> list[tuple[list[str], Ints]]:
    """The rows that share each combination of labels, in the order of the labels."""
    order = (
        rows[np.lexsort([key.codes[rows].astype(np.int16) for key in keys[::-1]])] if keys else rows
    )
    changes = np.zeros(len(order) - 1, dtype=bool)
    for key in keys:
        changes |= np.diff(key.codes[order]) != 0
    groups = np.split(order, np.flatnonzero(changes) + 1)
    return [([key.names[key.codes[group[0]]] for key in keys], group) for group in groups]


def _rois(
    plan: Reading, read: Mapping[str, Column], rows: Bools, patient: str, config: Config
) -> list[tuple[str, str, Ints]]:
    """Each ROI's patient, name and rows. A column that is empty throughout names no ROI."""
    keys = [key for name in plan.columns.roi if any((key := read[name].labels()).names)]
    if config.cells.patient:
        keys.insert(0, read[config.cells.patient].labels())
    rois = []
    for names, group in _groups(keys, np.flatnonzero(rows)):
        patient = names.pop(0) if config.cells.patient else patient
        rois.append((patient, (" / ".join(names) or WHOLE) if all(names) else "", group))
    return rois


def is_bare_export(table: Table) -> bool:
    """Whether this is what QuPath writes for an image with no detections: one column, no rows."""
    return table.first_row is None and table.names == ["Image"]


def read_cells(table: Table, row: SheetRow, config: Config) -> SlideCells:
    """The cells of each ROI in the table. A table with no rows is one ROI with no cells."""
    if is_bare_export(table):
        return no_cells(row, config)
    plan = plan_reading(table, row, config)
    read = read_planned(plan, config)
    xy_um = _positions_um(plan, read)
    filled = placed = ~np.isnan(xy_um[:, 0] + xy_um[:, 1])
    if not placed.all():
        filled = ~np.logical_and.reduce([column.blank() for column in read.values()])
    if not filled.any():
        return no_cells(row, config)
    if not placed.any():
        raise InputError(f"{table.source}: no row has coordinates, so it is a summary, not cells.")
    found = type_cells(read, placed, config)
    rest = config.cell_types.get("stroma") == "rest"
    cells = Cells(xy_um, found.types, found.typed, rest, _nuclear_area_um2(plan, read))
    parts = []
    for patient, roi, rows in _rois(plan, read, filled, row.patient or "", config):
        with_position = rows[placed[rows]]
        kept = with_position[~found.ignored[with_position]]
        own = cells.take(kept)
        _require_small_extent(plan, read, own.xy_um, kept)
        parts.append(
            Part(patient, roi, own, len(with_position) - len(kept), len(rows) - len(with_position))
        )
    stated = plan.columns.microns_per_unit
    return SlideCells(parts, found.counts, plan.columns.format, plan.microns_per_unit, stated)
