"""Subtypes against clinical variables."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd

from tilscape.base.arrays import Ints
from tilscape.base.seeds import stream
from tilscape.cohort.associations.rows import SUBTYPES, VARIABLES, SubtypeLevel
from tilscape.cohort.associations.variables import is_categorical
from tilscape.cohort.data import Cohort
from tilscape.cohort.design import quartile_cuts
from tilscape.cohort.evidence.models import with_result
from tilscape.cohort.ledger import Test
from tilscape.cohort.risk.subjects import Subject, subtype_of
from tilscape.stats import contingency
from tilscape.stats.ranks import kruskal_wallis
from tilscape.stats.regression import ChiSquare


def compare_subtypes(cohort: Cohort, subject: Subject, values: pd.Series) -> Iterator:
    """One test, and the counts behind it. A number is tested by rank and counted by quartile."""
    subtype = subtype_of(cohort, subject)
    known = subtype.notna() & values.notna()
    subtype, values = subtype[known], values[known]
    row = Test(outcome=VARIABLES, **subject.ledger_keys, test="", model=SUBTYPES, n=len(values))
    row = replace(row, coding=str(values.name), role="exploratory", decisive=True)
    if min(subtype.nunique(), values.nunique()) < 2:
        yield replace(row, status="fewer than two subtypes or values")
        return
    levels = values if is_categorical(values) else _quartiles(values)
    table = pd.crosstab(subtype, levels).reindex(columns=levels.cat.categories, fill_value=0)
    if is_categorical(values):
        yield _test_counts(row, table.to_numpy(), values.cat.ordered, cohort.config.seed)
    else:
        test = kruskal_wallis(values.to_numpy(), subtype.cat.codes.to_numpy())
        yield with_result(replace(row, test="kruskal_wallis"), test, "no variation")
    yield from _counts(subject, str(values.name), table)


def _test_counts(row: Test, counts: Ints, ordered: bool, seed: int) -> Test:
    rows, columns = len(counts), int(counts.any(axis=0).sum())
    if ordered or columns == 2:
        name, statistic, df = "cochran_armitage", contingency.cochran_armitage, rows - 1
    else:
        name, statistic, df = "chi_square", contingency.pearson, (rows - 1) * (columns - 1)
    row = with_result(replace(row, test=name), ChiSquare(float(statistic(counts)), df), "")
    if not contingency.is_sparse(counts):
        return row
    rng = stream(seed, "associations", row.coding, row.cell_type, row.variant)
    note = f"p from {contingency.SHUFFLES:,} shuffles, since some counts are small"
    return replace(row, p=contingency.shuffled_p(statistic, counts, rng), note=note)


def _digits(value: float, most: int | None = None) -> str:
    return np.format_float_positional(value, most, fractional=False, trim="-")


def _quartiles(values: pd.Series) -> pd.Series:
    if values.nunique() <= 4:  # such as a grade, whose values quartiles would merge
        return values.astype("category").cat.rename_categories(_digits)
    cuts = quartile_cuts(values.to_numpy())
    cuts = np.unique(np.where(cuts < values.max(), cuts, values[values < values.max()].max()))
    ends = [_digits(cut, 6) for cut in cuts]
    names = [f"≤ {ends[0]}", *(f"{a} to {b}" for a, b in pairwise(ends)), f"> {ends[-1]}"]
    group = np.array(names)[np.searchsorted(cuts, values)]
    return pd.Series(group, values.index).astype(pd.CategoricalDtype(list(dict.fromkeys(names))))


def _counts(subject: Subject, variable: str, table: pd.DataFrame) -> Iterator[SubtypeLevel]:
    counts = table.to_numpy()
    shares = counts / counts.sum(axis=1, keepdims=True)
    residuals = contingency.adjusted_residuals(counts)
    key = subject.cell_type, subject.variant, variable
    for (i, subtype), (j, level) in product(enumerate(table.index), enumerate(table.columns)):
        yield SubtypeLevel(*key, subtype, level, counts[i, j], shares[i, j], residuals[i, j])
