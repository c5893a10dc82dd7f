"""What will be read from a slide's tables, settled from their headers alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tilscape.base.errors import InputError, listing
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.io.cells.columns import Columns, choose_columns
from tilscape.io.cells.fields import Column, has_column, join, positions, read_columns, second_ids
from tilscape.io.cells.files import open_table
from tilscape.io.cells.rules import TYPE_COLUMN, rules_of
from tilscape.io.cells.table import Table


@dataclass(frozen=True, eq=False)
class Reading:
    """What will be read from where, checked against the headers."""

    table: Table
    columns: Columns
    microns_per_unit: float
    own: dict[str, str]  # each column, and the setting that asks for it
    type: str | None
    second: Table | None = None
    second_ids: Sequence[str] = ()
    joined: Mapping[str, str] = field(default_factory=dict)


def wanted_columns(config: Config) -> list[str]:
    """The columns that the config names."""
    given = config.cells
    names = [*given.x, *given.y, given.type, *(given.roi or ()), given.patient, *given.id]
    names += [given.nuclear_area, *given.labels_id, *(rule.column for rule in rules_of(config))]
    return [name for name in names if name]


def _scale(table: Table, columns: Columns, row: SheetRow, config: Config) -> float:
    scale = row.cells_microns_per_unit or config.cells.microns_per_unit or columns.microns_per_unit
    if scale is None:
        raise InputError(
            f"{table.source} does not give its coordinates in µm. Set cells.microns_per_unit in "
            "the config, or cells_microns_per_unit in the sheet, to the pixel size (1 for µm)."
        )
    return scale


def _type_column(
    table: Table, columns: Columns, second: Table | None, ids: Sequence[str], config: Config
) -> str:
    beside_ids = [name for name in second.names if name and name not in ids] if second else []
    only = beside_ids[0] if len(beside_ids) == 1 else None
    if name := config.cells.type or only or columns.type:
        return name
    raise InputError(
        f"{(second or table).source} has no column of cell labels that tilscape knows. Name it in "
        "cells.type, give a `cell_labels` table in the sheet, or define cell_types by columns. "
        f"Its columns are: {listing(filter(None, (second or table).names), 30)}."
    )


def plan_reading(table: Table, row: SheetRow, config: Config) -> Reading:
    """The columns and scale to use. Nothing but headers is read."""
    columns, rules = choose_columns(table, config.cells), rules_of(config)
    known = [*wanted_columns(config), *columns.id]
    second = open_table(row.cell_labels, known) if row.cell_labels else None
    ids = second_ids(second, columns, config.cells) if second else ()
    own = dict.fromkeys(columns.x, "cells.x") | dict.fromkeys(columns.y, "cells.y")
    free = {rule.column: rule.key for rule in rules} | dict.fromkeys(columns.roi, "cells.roi")
    label = None
    if free.pop(TYPE_COLUMN, None):
        free[label := _type_column(table, columns, second, ids, config)] = TYPE_COLUMN
    named = {config.cells.patient: "cells.patient", columns.nuclear_area: "cells.nuclear_area"}
    free |= {name: key for name, key in named.items() if name}
    joined = {name: key for name, key in free.items() if second and has_column(second, name)}
    joined = {name: key for name, key in joined.items() if name not in ids}
    own |= {name: key for name, key in free.items() if name not in joined}
    if second:
        own |= dict.fromkeys(columns.id, "cells.id")
        positions(second, dict.fromkeys(ids, "cells.labels_id"))
    positions(table, own, columns.sound)
    scale = _scale(table, columns, row, config)
    return Reading(table, columns, scale, own, label, second, ids, joined)


def read_planned(plan: Reading, config: Config) -> dict[str, Column]:
    """The planned columns, with a row for each row of the cell table."""
    read = read_columns(plan.table, plan.own, config.cells, plan.columns.sound)
    if plan.second:
        wanted = dict.fromkeys(plan.second_ids, "cells.labels_id") | dict(plan.joined)
        others = read_columns(plan.second, wanted, config.cells)
        ids = [others.pop(name) for name in plan.second_ids]
        read |= join([read[name] for name in plan.columns.id], ids, others)
    return read | ({TYPE_COLUMN: read[plan.type]} if plan.type else {})
