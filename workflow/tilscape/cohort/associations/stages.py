"""A feature across the levels of a stage."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats
from tilscape.cohort.associations.rows import CLINICAL, STAGE_PAIRS, STAGES, StageSummary
from tilscape.cohort.evidence.features import why_untestable
from tilscape.cohort.ledger import Test
from tilscape.stats import ranks
from tilscape.stats.means import welch_t
from tilscape.stats.regression import OK

LEAST_PATIENTS = 3  # of a level that is compared
MOST_LEVELS_PAIRED = 6
FEW = f"fewer than two levels have {LEAST_PATIENTS} patients"


def compare_stages(key: tuple[str, str, str], values: Floats, stage: pd.Series) -> Iterator:
    """One test over all the levels, which a finding may rest on; then pairs, which describe it."""
    codes, levels = stage.cat.codes.to_numpy(), stage.cat.categories
    groups = {level: values[(codes == j) & ~np.isnan(values)] for j, level in enumerate(levels)}
    names = dict(zip(("cell_type", "method", "feature"), key, strict=True))
    row = Test(outcome=f"{CLINICAL}{stage.name}", **names, test="", model=STAGE_PAIRS)  # type: ignore[arg-type]
    large = {level: group for level, group in groups.items() if len(group) >= LEAST_PATIENTS}
    whole = replace(row, model=STAGES, role="exploratory", decisive=True)
    yield _over_levels(whole, list(large.values()), stage.cat.ordered)
    pairs = combinations(large, 2) if len(levels) <= MOST_LEVELS_PAIRED else ()
    for low, high in pairs:
        named = replace(row, coding=f"{high} against {low}")
        yield from _two_groups(named, large[high], large[low], ranked=len(large) > 2)
    if stage.cat.ordered and len(levels) > 2:
        yield from _halves(row, groups)
    for level, group in large.items():
        quantiles = np.quantile(group, [0.05, 0.25, 0.5, 0.75, 0.95])
        yield StageSummary(str(stage.name), *key, level, len(group), group.mean(), *quantiles)


def _over_levels(row: Test, groups: list[Floats], ordered: bool) -> Test:
    if len(groups) < 2:
        return replace(row, status=FEW)
    values, level = np.concatenate(groups), np.repeat(range(len(groups)), [len(g) for g in groups])
    if (status := why_untestable(values)) != OK:
        return replace(row, n=len(values), status=status)
    if len(groups) == 2:
        return _mann_whitney(row, groups[1], groups[0])
    if ordered:
        trend = ranks.jonckheere(values, level)
        row = replace(row, test="jonckheere", measure="rank trend", estimate=trend.effect)
        return _result(row, len(values), statistic=trend.statistic, p=trend.p)
    test = ranks.kruskal_wallis(values, level)
    row = replace(row, test="kruskal_wallis", df=test.df)
    return _result(row, len(values), statistic=test.statistic, p=test.p)


def _halves(row: Test, groups: dict[str, Floats]) -> Iterator[Test]:
    """The upper half of the levels against the lower, which takes the odd one."""
    levels, middle = list(groups), math.ceil(len(groups) / 2)
    low, high = (np.concatenate([groups[v] for v in p]) for p in (levels[:middle], levels[middle:]))
    if min(len(low), len(high)) >= LEAST_PATIENTS:
        coding = f"{', '.join(levels[middle:])} against {', '.join(levels[:middle])}"
        yield from _two_groups(replace(row, coding=coding), high, low, ranked=True)


def _two_groups(row: Test, high: Floats, low: Floats, ranked: bool) -> Iterator[Test]:
    named = replace(row, test="welch_t", measure="difference of means")
    yield _result(named, len(high) + len(low), **vars(welch_t(high, low)))
    if ranked:
        yield _mann_whitney(row, high, low)


def _mann_whitney(row: Test, high: Floats, low: Floats) -> Test:
    test = ranks.wilcoxon(high, low)
    row = replace(row, test="mann_whitney", measure="rank-biserial correlation")
    row = replace(row, estimate=test.effect, lower=test.lower, upper=test.upper)
    return _result(row, len(high) + len(low), statistic=test.statistic, p=test.p)


def _result(row: Test, n: int, **numbers: float) -> Test:
    status = "no variation" if math.isnan(numbers["p"]) else OK
    return replace(row, n=n, status=status, **numbers)  # type: ignore[arg-type]
