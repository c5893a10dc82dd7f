"""Tests on ranks. All are two-sided and allow for ties; p is missing where nothing varies."""

import math
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.stats.regression import Z_95, ChiSquare, normal_p


@dataclass(frozen=True)
class RankTest:
    statistic: float
    p: float
    effect: float  # from -1 to 1: the share of pairs in order, less the share out of order
    lower: float = math.nan
    upper: float = math.nan


def midranks(values: Floats | Ints) -> Floats:
    """Ranks from 1, with tied values sharing their mean rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[index]


def _below(values: Floats, others: Floats) -> Floats:
    """For each value, how many of the others are lower. Ties count half."""
    others = np.sort(others)
    return (np.searchsorted(others, values) + np.searchsorted(others, values, side="right")) / 2


def wilcoxon(first: Floats, second: Floats) -> RankTest:
    """The rank-sum test, exact for two groups under 50 with no ties, as in R.

    The effect is the rank-biserial correlation (Cliff's δ), positive when `first` is higher. Its
    interval uses the variance of the placements, on the scale of Fisher's z.
    """
    from scipy.stats import mannwhitneyu

    distinct = len(np.unique(np.concatenate([first, second])))
    if not len(first) or not len(second) or distinct < 2:
        return RankTest(math.nan, math.nan, math.nan)
    exact = max(len(first), len(second)) < 50 and distinct == len(first) + len(second)
    test = mannwhitneyu(first, second, method="exact" if exact else "asymptotic")
    effect = 2 * test.statistic / (len(first) * len(second)) - 1
    if abs(effect) == 1 or min(len(first), len(second)) < 2:
        return RankTest(test.statistic, test.pvalue, effect)
    pairs = ((first, second), (second, first))
    variance = 4 * sum((_below(a, b) / len(b)).var(ddof=1) / len(a) for a, b in pairs)
    reach = Z_95 * math.sqrt(variance) / (1 - effect**2)
    lower, upper = np.tanh(np.arctanh(effect) + np.array([-reach, reach]))
    return RankTest(test.statistic, test.pvalue, effect, lower, upper)


def jonckheere(values: Floats, level: Ints) -> RankTest:
    """Jonckheere and Terpstra's test for a trend over ordered levels, by normal approximation."""
    levels, sizes = np.unique(level, return_counts=True)
    ties = np.unique(values, return_counts=True)[1]
    if len(levels) < 2 or len(ties) < 2 or len(values) < 3:
        return RankTest(math.nan, math.nan, math.nan)
    statistic = sum(_below(values[level == k], values[level < k]).sum() for k in levels[1:])
    pairs = (len(values) ** 2 - (sizes**2).sum()) / 2
    z = (statistic - pairs / 2) / math.sqrt(
        _trend_variance(sizes.astype(float), ties.astype(float))
    )
    return RankTest(statistic, float(normal_p(z)), 2 * statistic / pairs - 1)


def _trend_variance(sizes: Floats, ties: Floats) -> float:
    """The variance of Jonckheere's statistic over permutations, with the correction for ties."""
    n = sizes.sum()
    spread = [(m * (m - 1) * (2 * m + 5)).sum() for m in (n, sizes, ties)]
    triples = [(m * (m - 1) * (m - 2)).sum() for m in (n, sizes, ties)]
    pairs = [(m * (m - 1)).sum() for m in (n, sizes, ties)]
    return (
        (spread[0] - spread[1] - spread[2]) / 72
        + triples[1] * triples[2] / (36 * triples[0])
        + pairs[1] * pairs[2] / (8 * pairs[0])
    )


def kruskal_wallis(values: Floats | Ints, group: np.ndarray) -> ChiSquare:
    """That the groups share one distribution: (n - 1) × the share of rank variance between them."""
    if len(np.unique(values)) < 2:
        return ChiSquare(math.nan, 0)
    _, index, sizes = np.unique(group, return_inverse=True, return_counts=True)
    ranks = midranks(values) - (len(values) + 1) / 2
    between = (np.bincount(index, ranks) ** 2 / sizes).sum()
    return ChiSquare(float((len(values) - 1) * between / (ranks @ ranks)), len(sizes) - 1)
