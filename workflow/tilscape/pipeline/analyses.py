"""Which methods a run includes."""

from collections.abc import Sequence

from tilscape.base.errors import InputError, listing, suggestion
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.features.registry import METHODS, Method, Need


def has_cells(row: SheetRow, config: Config) -> bool:
    """Whether the slide has cells, from a table or from its image."""
    return row.cells is not None or (row.image is not None and config.imaging.stain != "infrared")


def _lacking(config: Config, rows: Sequence[SheetRow]) -> dict[Need, str]:
    """What the inputs cannot supply, each with what would supply it."""
    cells = any(has_cells(row, config) for row in rows)
    maps = any(row.label_map or not has_cells(row, config) for row in rows if not row.exclude)
    tumor = cells and "tumor" in config.cell_types
    mixed = cells and "all" not in config.cell_types.values()
    supplies: dict[Need, tuple[bool, str]] = {
        "immune cells": (cells and bool(config.immune), "cell tables and a type under `immune`"),
        "tumor cells": (tumor, "`cell_types.tumor`"),
        "partner cells": (
            set(config.tipc.partners) <= set(config.cell_types),
            "`cell_types.stroma` (`rest` takes all other cells)",
        ),
        "other cells": (mixed, "cells of more than one type"),
        "tissue classes": (maps or tumor, "a `label_map` in the sheet, or `cell_types.tumor`"),
    }
    return {need: cure for need, (supplied, cure) in supplies.items() if not supplied}


def chosen_methods(config: Config, rows: Sequence[SheetRow]) -> tuple[Method, ...]:
    """The methods under `analyses`, or else all that the config and sheet allow."""
    lacking = _lacking(config, rows)
    problems = [
        f"analyses: there is no method {name!r}; there are {listing(METHODS)}."
        + suggestion(name, METHODS)
        for name in config.analyses or ()
        if name not in METHODS
    ]
    methods = [m for m in METHODS.values() if m.name in (config.analyses or METHODS)]
    possible = tuple(m for m in methods if lacking.keys().isdisjoint(m.needs))
    if config.analyses or not possible:
        problems += [
            f"analyses: {method.name} needs {' and '.join(lacks)}."
            for method in methods
            if (lacks := [lacking[need] for need in method.needs if need in lacking])
        ]
    if problems:
        raise InputError("\n".join(problems))
    for method in possible:
        method.cell_types(config)  # refuses a name that the config does not define
    return possible
