"""The difference between two groups' means."""

import math
from dataclasses import dataclass

from scipy.special import stdtr, stdtrit

from tilscape.base.arrays import Floats


@dataclass(frozen=True)
class Difference:
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    statistic: float = math.nan
    df: float = math.nan
    p: float = math.nan


def welch_t(first: Floats, second: Floats) -> Difference:
    """Mean of `first` less that of `second`, allowing unequal variances. Each needs two values.

    It is missing if neither group varies.
    """
    if max(first.max() - first.min(), second.max() - second.min()) == 0:
        return Difference()
    a, b = (group.var(ddof=1) / len(group) for group in (first, second))
    df = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    gap, se = first.mean() - second.mean(), math.sqrt(a + b)
    half = stdtrit(df, 0.975) * se
    return Difference(gap, gap - half, gap + half, gap / se, df, 2 * stdtr(df, -abs(gap / se)))
