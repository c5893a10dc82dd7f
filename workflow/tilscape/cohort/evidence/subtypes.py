"""TIPC subtypes against an outcome: the chosen solution, the other rule's, and all the rest."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tilscape.base.arrays import Ints
from tilscape.cohort.data import Cohort
from tilscape.cohort.evidence import groups
from tilscape.cohort.evidence.models import Models
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import Survival
from tilscape.stats.survival import kaplan_meier

_SOLUTION = ["cell_type", "partner", "hex_um", "k"]


@dataclass(frozen=True, eq=False)
class Solution:
    """The subtypes at one size and k, without outliers."""

    cell_type: str
    partner: str
    hex_um: float
    k: int
    chosen: bool
    rule: str  # the rules for k that lead to it, if any
    names: list[str]  # the reference, then by rising immune density
    density_per_mm2: list[float]
    code: Ints  # over the cohort's patients; -1 for none

    @property
    def variant(self) -> str:
        return f"{self.hex_um:g} µm, k = {self.k}" if self.k else ""

    def among(self, positions: Ints) -> groups.Groups:
        return groups.Groups(self.names, self.code[positions])


@dataclass(frozen=True)
class SubtypeOutcome:
    """A row of `subtype_outcomes`."""

    outcome: str
    cell_type: str
    partner: str
    hex_um: float
    k: int
    feature: str
    variant: str
    chosen: bool
    rule: str
    name: str
    reference: bool
    n: int
    events: int
    density_per_mm2: float
    median_time: float


def feature_of(partner: str) -> str:
    return "subtype" if partner == "stroma" else f"subtype_{partner}"


def solutions(cohort: Cohort) -> list[Solution]:
    """Every solution, the chosen ones first. A frozen model has only those.

    An analysis that found no subtypes gets an empty one, so that the ledger says so.
    """
    if "subtypes" not in cohort.tables:
        return []
    chosen = dict(list(cohort.tables["subtypes"].groupby(_SOLUTION)))
    others = {k: r for k, r in cohort.tables["subtype_grid"].groupby(_SOLUTION) if k not in chosen}
    choices = cohort.tables["subtype_choices"]
    rules = _rules(choices) if cohort.config.model is None else {}
    found = [
        _solution(cohort, key, rows, key in chosen, " and ".join(rules.get(key, [])))
        for key, rows in (chosen | others).items()
    ]
    nobody, solved = np.full(len(cohort.patients), -1), {key[:2] for key in chosen}
    return found + [
        Solution(cell_type, partner, math.nan, 0, True, "", [], [], nobody)
        for cell_type, partner in zip(choices["cell_type"], choices["partner"], strict=True)
        if (cell_type, partner) not in solved
    ]


def _rules(choices: pd.DataFrame) -> dict[tuple, list[str]]:
    """The rules for k that lead to each solution."""
    rules: dict[tuple, list[str]] = {}
    for choice in choices.to_dict("records"):
        for rule in ("stable", "paper"):
            key = choice["cell_type"], choice["partner"], choice["hex_um"], choice[f"k_{rule}"]
            rules.setdefault(key, []).append(rule)
    return rules


def _solution(cohort: Cohort, key: tuple, rows: pd.DataFrame, chosen: bool, rule: str) -> Solution:
    cell_type, partner, hex_um, k = key
    where = cohort.patients.get_indexer(rows["patient"])
    kept = ~rows["outlier"].to_numpy() & (where >= 0)
    code, names = pd.factorize(rows["name"][kept], sort=True)
    density = cohort.density(cell_type)
    values = np.full(len(code), np.nan) if density is None else density.to_numpy()[where[kept]]
    with np.errstate(invalid="ignore"):
        mean = np.bincount(code, np.nan_to_num(values)) / np.bincount(code, ~np.isnan(values))
    order = np.lexsort([mean, np.bincount(code, rows["reference"].to_numpy()[kept]) == 0])
    placed = np.full(len(cohort.patients), -1)
    placed[where[kept]] = np.argsort(order)[code]
    ordered = list(names[order]), list(mean[order]), placed
    return Solution(cell_type, partner, hex_um, k, chosen, rule, *ordered)


def test_solution(solution: Solution, members: groups.Groups, models: Models) -> Iterator[Test]:
    """All the models for a rule's solution; for the rest, the least and most adjusted."""
    subject = Test(
        outcome=models.outcome.name,
        cell_type=solution.cell_type,
        method="tipc",
        feature=feature_of(solution.partner),
        variant=solution.variant,
        test="",
        role="exploratory" if solution.chosen else "sensitivity",
    )
    every = solution.chosen or bool(solution.rule)
    return groups.test_categories(subject, members, models, every=every)


def describe(solution: Solution, members: groups.Groups, models: Models) -> list[SubtypeOutcome]:
    """Each subtype's patients and events."""
    rows: list[SubtypeOutcome] = []
    key = solution.cell_type, solution.partner, solution.hex_um, solution.k
    labels = feature_of(solution.partner), solution.variant, solution.chosen, solution.rule
    for code in np.unique(members.code[members.code >= 0]):
        own = models.outcome.take(members.code == code)
        median = kaplan_meier(own.time, own.event).median if isinstance(own, Survival) else math.nan
        sizes = len(own.event), own.events, solution.density_per_mm2[code], median
        rows.append(SubtypeOutcome(own.name, *key, *labels, members.names[code], not rows, *sizes))
    return rows
