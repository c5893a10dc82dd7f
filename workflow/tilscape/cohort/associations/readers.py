"""Readers' grades against each other and against features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats, Ints
from tilscape.cohort.associations.rows import (
    BETWEEN_READERS,
    READERS,
    WITH_FEATURES,
    GradePair,
    with_agreement,
)
from tilscape.cohort.ledger import Test
from tilscape.stats.agreement import Agreement, cohen_kappa, spearman

MOST_GRADES = 12
NOT_GRADES = Agreement(status=f"more than {MOST_GRADES} different grades")


def compare_readers(first: pd.Series, second: pd.Series, names: Sequence[str]) -> Iterator:
    """κ, weighted κ and ρ of two readers. `names` are the grades', if they were not numbers."""
    a, b = _both(first.to_numpy(), second.to_numpy())
    row = Test(outcome=READERS, method="clinical", test="", model=BETWEEN_READERS, n=len(a))
    row = replace(row, feature=str(first.name), variant=str(second.name))
    grades = np.arange(len(names), dtype=float) if names else np.union1d(a, b)
    yield from _tests(row, a, b, grades, b)
    if len(grades) <= MOST_GRADES:
        labels = names or [f"{grade:g}" for grade in grades]
        for (i, j), count in np.ndenumerate(_cross(a, b, grades)):
            yield GradePair(row.feature, row.variant, labels[i], labels[j], int(count))


def compare_with_feature(key: tuple[str, str, str], values: Floats, reader: pd.Series) -> Iterator:
    """For κ, the feature is cut so that each grade is as common as the reader made it."""
    grade, values = _both(reader.to_numpy(), values)
    row = Test(
        outcome=READERS, test="", model=WITH_FEATURES, variant=str(reader.name), n=len(grade)
    )
    row = replace(row, cell_type=key[0], method=key[1], feature=key[2])
    ranked = np.sort(values)
    middle = (np.searchsorted(ranked, values) + np.searchsorted(ranked, values, "right") - 1) // 2
    yield from _tests(row, grade, values, np.unique(grade), np.sort(grade)[middle])


def _tests(row: Test, a: Floats, b: Floats, grades: Floats, graded_b: Floats) -> Iterator[Test]:
    leading = replace(row, role="exploratory")
    yield with_agreement(leading, "spearman", "Spearman's ρ", spearman(a, b))
    for test, measure, weighted in (
        ("kappa", "Cohen's κ", False),
        ("weighted_kappa", "weighted κ", True),
    ):
        few = len(grades) <= MOST_GRADES
        found = cohen_kappa(_cross(a, graded_b, grades), weighted) if few else NOT_GRADES
        yield with_agreement(row, test, measure, found)


def _both(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    known = ~np.isnan(a) & ~np.isnan(b)
    return a[known], b[known]


def _cross(a: Floats, b: Floats, grades: Floats) -> Ints:
    counts = np.zeros((len(grades), len(grades)), dtype=np.int64)
    np.add.at(counts, (np.searchsorted(grades, a), np.searchsorted(grades, b)), 1)
    return counts
