"""Rules for the number of groups. Arrays hold k = 2, 3 and so on along their first axis."""

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.stats.consensus.clustering import unit_rows


def mean_silhouette(profiles: Floats, labels: Ints) -> float:
    """The mean of (b − a) / max(a, b) under 1 − Pearson, from −1 to 1; a lone member scores 0.

    An item's mean correlation with a group is its dot product with the group's mean unit row, so
    no matrix of pairs is needed.
    """
    unit, items = unit_rows(profiles), np.arange(len(labels))
    members = np.eye(labels.max() + 1)[labels]
    sizes = members.sum(axis=0)
    totals = sizes - unit @ (unit.T @ members)
    to_itself = 1 - (unit**2).sum(axis=1)
    within = (totals[items, labels] - to_itself) / np.maximum(sizes[labels] - 1, 1)
    between = np.where(members > 0, np.inf, totals / sizes).min(axis=1)
    widths = (between - within) / np.maximum(np.maximum(within, between), 1e-12)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())


def _entropy(labels: Ints) -> float:
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return float(-shares @ np.log(shares))


def normalised_mutual_information(first: Ints, second: Ints) -> float:
    """I(A; B) / √(H(A) H(B)), from 0 to 1, for partitions of at least two groups."""
    joint = first.astype(np.int64) * (int(second.max()) + 1) + second
    a, b = _entropy(first), _entropy(second)
    return float((a + b - _entropy(joint)) / np.sqrt(a * b))


def stable_k(silhouettes: Floats) -> int:
    """The k with the highest mean silhouette; the smallest on a tie."""
    return int(np.argmax(silhouettes)) + 2


def paper_k(delta: Floats, labels: Ints) -> int:
    """The TIPC authors' rule: past the shoulder of the delta area, where partitions settle.

    The shoulder is the k at which delta falls most. Each larger k has the mutual information of its
    partition with the one before; the answer is 2 below the k where that changed least.
    """
    if len(delta) < 2:
        return 2
    shoulder = int(np.argmin(np.diff(delta))) + 3
    larger = range(shoulder + 1, len(delta) + 2)
    if len(larger) < 2:
        return shoulder
    information = [normalised_mutual_information(labels[k - 3], labels[k - 2]) for k in larger]
    return larger[1 + int(np.argmin(np.abs(np.diff(information))))] - 2
