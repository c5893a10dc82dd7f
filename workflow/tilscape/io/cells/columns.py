"""Which of a table's columns hold what: the config's choice, or else its format's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from tilscape.base.errors import InputError, listing
from tilscape.base.header import name_key
from tilscape.config.cells import CellSettings
from tilscape.io.cells.formats import FORMATS, PLAIN, SUMMARIES, Format, Names
from tilscape.io.cells.table import Table

_MICRONS = re.compile(r"(?<![a-z])(μm|um|microns?)(?![a-z])")
_MILLIMETRES = re.compile(r"(?<![a-z])mm(?![a-z])")


class NotCellsError(InputError):
    """A table that may be sound, but is not one of cells."""


@dataclass(frozen=True)
class Columns:
    format: str
    x: Names
    y: Names
    type: str | None
    roi: Names
    id: Names
    nuclear_area: str | None
    category: str | None
    patient: str | None  # a likely one, for drafts only
    microns_per_unit: float | None  # as the file states it
    sound: int  # how many leading columns are certain to be under their own names


def stated_unit_um(name: str) -> float | None:
    """The unit of length in a column's name, if it has one."""
    key = name_key(name)
    return 1.0 if _MICRONS.search(key) else 1000.0 if _MILLIMETRES.search(key) else None


def _keys(names: Iterable[str]) -> Names:
    return tuple(map(name_key, names))


def _recognise(found: dict[str, int], x: Names) -> Format:
    fitting = [
        f
        for f in FORMATS
        if all(key in found for key in _keys(f.x + f.y))
        and (not f.marks or any(key in found for key in _keys(f.marks)))
    ]
    return next(
        (f for f in fitting if x and _keys(f.x) == _keys(x)), fitting[0] if fitting else PLAIN
    )


def _unit(table: Table, form: Format, x: Names) -> float | None:
    if _keys(x) != _keys(form.x):
        return stated_unit_um(x[0])
    if form.microns_if and any(name.lower().endswith(form.microns_if) for name in table.names):
        return 1.0
    return table.microns_per_unit or form.microns_per_unit or stated_unit_um(x[0])


def _sound(table: Table, form: Format, found: dict[str, int]) -> int:
    """With names lost from the header, trust only what a column of known values vouches for."""
    if not table.surplus:
        return len(table.names)
    name, values = form.last_sound or ("", ())
    at = found.get(name_key(name), -1)
    follows = _keys(table.names[at + 1 : at + 3]) == _keys(form.x + form.y)
    if at < 0 or not follows or (table.first_row or ())[at] not in values:
        raise InputError(table.surplus)
    return at + 3


def _refuse_summary(table: Table, found: dict[str, int]) -> None:
    first = dict(zip(_keys(table.names), table.first_row or (), strict=False))
    kinds = [kind for name, kind in SUMMARIES.items() if name_key(name) in found]
    if kinds or first.get("cell id") == "all":
        kind = kinds[0] if kinds else "inForm's totals by tissue category and phenotype"
        raise InputError(
            f"{table.source} is a summary ({kind}), not a table of cells. "
            "Use the export that has a row for each cell."
        )


def _no_coordinates(table: Table) -> NotCellsError:
    expected = dict.fromkeys("/".join(f.x + f.y) for f in FORMATS if f.x)
    return NotCellsError(
        f"{table.source} has no coordinates that tilscape knows. Name their columns in cells.x "
        f"and cells.y. Expected: {listing(expected)}. "
        f"Found: {listing(filter(None, table.names), 30)}."
    )


def choose_columns(table: Table, settings: CellSettings) -> Columns:
    """The table's format and columns. A summary, or a table with no coordinates, is refused."""
    found = {key: i for i, key in reversed(list(enumerate(_keys(table.names))))}
    _refuse_summary(table, found)
    form = _recognise(found, settings.x)
    if not (x := settings.x or form.x):
        raise _no_coordinates(table)
    sound = _sound(table, form, found)

    def all_of(choices: Iterable[Names]) -> Names:
        has = (c for c in choices if all(found.get(key, sound) < sound for key in _keys(c)))
        return tuple(table.names[found[key]] for key in _keys(next(has, ())))

    def one_of(choices: Names) -> str | None:
        return next(iter(all_of((name,) for name in choices)), None)

    return Columns(
        table.container or form.name,
        x,
        settings.y or form.y,
        settings.type or one_of(form.type),
        all_of(form.roi) if settings.roi is None else settings.roi,
        settings.id or all_of(form.id),
        settings.nuclear_area or one_of(form.nuclear_area),
        one_of(form.category),
        one_of(form.patient),
        _unit(table, form, x),
        sound,
    )
