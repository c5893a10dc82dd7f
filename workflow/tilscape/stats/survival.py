"""Survival curves, the log-rank test and concordance."""

import math
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.jit import kernel
from tilscape.stats.regression import Z_95, ChiSquare


@dataclass(frozen=True, eq=False)
class Curve:
    """A survival curve at each distinct time, with the values just after it."""

    time: Floats
    at_risk: Ints
    events: Ints
    censored: Ints
    survival: Floats
    lower: Floats
    upper: Floats

    def at(self, times: Floats | float) -> Floats:
        """Survival at any times. Past the last follow-up it stays at its last value."""
        return np.append(1.0, self.survival)[np.searchsorted(self.time, times, side="right")]

    def at_risk_at(self, times: Floats | float) -> Ints:
        return np.append(self.at_risk, 0)[np.searchsorted(self.time, times)]

    @property
    def median(self) -> float:
        """When survival first falls to a half (midway, if it rests there); missing if never."""
        reached = self.time[self.survival <= 0.5 + 1e-9]
        passed = self.time[self.survival < 0.5 - 1e-9]
        if not len(passed):
            return float(reached[0]) if len(reached) else math.nan
        return float(reached[0] + passed[0]) / 2


def kaplan_meier(time: Floats, event: Bools) -> Curve:
    """The product-limit estimate, with 95% bands from Greenwood's variance on the log-log scale."""
    times, index, leaving = np.unique(time, return_inverse=True, return_counts=True)
    events = np.bincount(index[np.asarray(event, dtype=bool)], minlength=len(times))
    at_risk = np.cumsum(leaving[::-1])[::-1]
    survival = np.cumprod(1 - events / at_risk).astype(float)
    with np.errstate(divide="ignore", invalid="ignore"):
        greenwood = np.cumsum(events / (at_risk * (at_risk - events)))
        power = np.exp(Z_95 * np.sqrt(greenwood) / -np.log(survival))
        lower, upper = survival**power, survival ** (1 / power)
    return Curve(times, at_risk, events, leaving - events, survival, lower, upper)


def cumulative_incidence(time: Floats, event: Bools, competing: Bools) -> tuple[Floats, Floats]:
    """The distinct times, and Aalen and Johansen's probability of the event by each.

    Unlike one minus Kaplan-Meier, it allows that a competing event rules the event out.
    """
    event = np.asarray(event, dtype=bool)
    free = kaplan_meier(time, event | np.asarray(competing, dtype=bool))
    hazard = kaplan_meier(time, event).events / free.at_risk
    return free.time, np.cumsum(np.append(1.0, free.survival[:-1]) * hazard)


def log_rank(time: Floats, event: Bools, group: np.ndarray) -> ChiSquare:
    """That the groups share one survival curve. Its p is missing with one group or no events."""
    times, when = np.unique(time, return_inverse=True)
    groups, which = np.unique(group, return_inverse=True)
    shape, cell = (len(times), len(groups)), when * len(groups) + which
    leaving = np.bincount(cell, minlength=math.prod(shape)).reshape(shape)
    events = np.bincount(cell, np.asarray(event, dtype=float), math.prod(shape)).reshape(shape)
    at_risk = np.cumsum(leaving[::-1], axis=0)[::-1]
    n, deaths = at_risk.sum(axis=1), events.sum(axis=1)
    share = at_risk / n[:, None]
    spread = deaths * (n - deaths) / np.maximum(n - 1, 1)
    variance = np.diag(spread @ share) - (share.T * spread) @ share
    values, vectors = np.linalg.eigh(variance)
    excess = (events.sum(axis=0) - deaths @ share) @ vectors[:, values > 1e-8]
    return ChiSquare(float((excess**2 / values[values > 1e-8]).sum()), len(excess))


@dataclass(frozen=True, eq=False)
class Concordance:
    """Harrell's C. The standard error of a difference is the norm of that in `influence`."""

    value: float
    influence: Floats  # each patient's, by the infinitesimal jackknife

    @property
    def se(self) -> float:
        return float(np.linalg.norm(self.influence))


@kernel
def _earlier(key: Ints, rank: Ints, counted: Floats) -> Floats:
    """For rows in order of key: how many counted rows of smaller key rank lower, no higher, any."""
    n = len(key)
    tree, found = np.zeros(n + 1), np.zeros((n, 3))
    added = 0
    for i in range(n):
        while key[added] < key[i]:
            node = rank[added] + 1
            while node <= n:
                tree[node] += counted[added]
                node += node & -node
            added += 1
        for column in range(3):
            node = n if column == 2 else rank[i] + column
            while node > 0:
                found[i, column] += tree[node]
                node -= node & -node
    return found


def _pairs(key: Ints, rank: Ints, counted: Floats) -> tuple[Floats, Floats]:
    """For each row, the earlier counted rows that outrank it (ties count half), and all of them."""
    order = np.argsort(key, kind="stable")
    found = np.empty((len(key), 3))
    found[order] = _earlier(key[order], rank[order], counted[order])
    return found[:, 2] - (found[:, 0] + found[:, 1]) / 2, found[:, 2]


def concordance(time: Floats, event: Bools, risk: Floats) -> Concordance:
    """The share of comparable pairs in which the higher risk fails first, in O(n log n).

    Tied risks count half, tied events are not comparable, and a patient censored at an event's
    time outlived it, as in R's `concordance`. It is missing if no pair is comparable.
    """
    died = np.asarray(event, dtype=float)
    key = 2 * np.unique(time, return_inverse=True)[1] + (died == 0)
    rank = np.unique(risk, return_inverse=True)[1]
    as_later, later_pairs = _pairs(key, rank, died)
    as_earlier, earlier_pairs = _pairs(-key, len(rank) - 1 - rank, np.ones(len(died)))
    pairs = later_pairs.sum()
    if not pairs or np.isnan(risk).any():
        return Concordance(math.nan, np.full(len(died), np.nan))
    value = as_later.sum() / pairs
    excess = as_later + died * as_earlier - value * (later_pairs + died * earlier_pairs)
    return Concordance(float(value), excess / pairs)
