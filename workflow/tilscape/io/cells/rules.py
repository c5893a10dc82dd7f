"""Cell types from labels, flags and thresholds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Bools
from tilscape.base.errors import InputError
from tilscape.config.cells import Threshold
from tilscape.config.root import Config
from tilscape.io.cells.fields import Column
from tilscape.io.values import MISSING, label_key

TYPE_COLUMN = "cells.type"  # stands for the column of labels, whose name may differ by file


class Rule(NamedTuple):
    """One condition on one column. A cell has a type if it meets all the type's rules."""

    cell_type: str | None  # None for objects to ignore, which need meet only one
    column: str
    test: tuple[str, ...] | Threshold

    @property
    def key(self) -> str:
        return "cells.ignore" if self.cell_type is None else f"cell_types.{self.cell_type}"


class LabelCount(NamedTuple):
    column: str
    label: str  # or a threshold, such as "≥ 1.5"
    n: int
    cell_types: str  # those that name it, joined by commas
    status: str  # mapped, rest, unmapped, other (in a column of flags), ignored or missing


@dataclass(frozen=True, eq=False)
class Typed:
    types: dict[str, Bools]
    typed: Bools
    ignored: Bools
    counts: list[LabelCount]


def rules_of(config: Config) -> list[Rule]:
    """The conditions that the config sets."""
    rules = []
    for name, given in [*config.cell_types.items(), (None, config.cells.ignore)]:
        if given == "rest" and name != "stroma":
            raise InputError(f"cell_types.{name}: only `stroma` can be `rest`.")
        if isinstance(given, dict):
            rules += [Rule(name, column, test) for column, test in given.items()]
        elif isinstance(given, tuple) and given:
            rules.append(Rule(name, TYPE_COLUMN, given))
    return rules


def _status(column: str, label: str, naming: Sequence[Rule], rest: bool) -> str:
    if naming:
        return "ignored" if any(rule.cell_type is None for rule in naming) else "mapped"
    if label in MISSING:
        return "missing"
    return "other" if column != TYPE_COLUMN else "rest" if rest else "unmapped"


def _by_label(
    name: str, column: Column, rules: Sequence[Rule], rows: Bools, rest: bool
) -> tuple[dict[Rule, Bools], Bools, list[LabelCount]]:
    """The rows that meet each rule, the rows with no label, and each label's count."""
    codes, labels = column.labels()
    keys = list(map(label_key, labels))
    named = {}
    for rule in rules:
        wanted = set(map(label_key, rule.test))  # type: ignore[arg-type]
        named[rule] = np.array([key in wanted for key in keys])
    counts = []
    for i, n in enumerate(np.bincount(codes[rows], minlength=len(labels)).tolist()):
        naming = [rule for rule in rules if named[rule][i]]
        types = ", ".join(rule.cell_type for rule in naming if rule.cell_type)
        counts.append(LabelCount(name, labels[i], n, types, _status(name, labels[i], naming, rest)))
    missing = np.array([count.status == "missing" for count in counts])[codes]
    met = {rule: is_named[codes] for rule, is_named in named.items()}
    return met, missing, [count for count in counts if count.n]


def _by_threshold(
    name: str, column: Column, rules: Sequence[Rule], rows: Bools
) -> tuple[dict[Rule, Bools], Bools, list[LabelCount]]:
    values = column.numbers()
    # A 32-bit 0.7 is below 0.7, and would fail the threshold that it equals.
    like = np.float32 if str(column.values.type) == "float" else float
    met, missing = {}, np.isnan(values)
    lacking = int((missing & rows).sum())
    counts = [LabelCount(name, "", lacking, "", "missing")] if lacking else []
    for rule in rules:
        assert isinstance(rule.test, Threshold)
        low, high = rule.test.min, rule.test.max
        met[rule] = values >= (-np.inf if low is None else like(low))
        met[rule] &= values <= (np.inf if high is None else like(high))
        n = int((met[rule] & rows).sum())
        counts.append(LabelCount(name, str(rule.test), n, rule.cell_type or "", "mapped"))
    return met, missing, counts


def _by_column(
    columns: Mapping[str, Column], rules: Sequence[Rule], rows: Bools, rest: bool
) -> Iterator[tuple[dict[Rule, Bools], Bools, list[LabelCount]]]:
    for name in dict.fromkeys(rule.column for rule in rules):
        own = [rule for rule in rules if rule.column == name]
        if lists := [rule for rule in own if isinstance(rule.test, tuple)]:
            yield _by_label(name, columns[name], lists, rows, rest)
        if thresholds := [rule for rule in own if isinstance(rule.test, Threshold)]:
            yield _by_threshold(name, columns[name], thresholds, rows)


def type_cells(columns: Mapping[str, Column], rows: Bools, config: Config) -> Typed:
    """Each type's cells. A cell that lacks a value which any type needs is untyped.

    Labels are counted over `rows`.
    """
    rest = config.cell_types.get("stroma") == "rest"
    types = {name: rows.copy() for name, given in config.cell_types.items() if given != "rest"}
    typed, ignored, counts = rows.copy(), np.zeros_like(rows), []
    for met, missing, found in _by_column(columns, rules_of(config), rows, rest):
        counts += found
        for rule, meets in met.items():
            if rule.cell_type is None:
                ignored |= meets
            else:
                types[rule.cell_type] &= meets
                typed &= ~missing
    return Typed({name: mask & typed for name, mask in types.items()}, typed, ignored, counts)
