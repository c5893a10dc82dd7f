"""How often pairs of items fall together when resamples are clustered."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.stats.consensus.linkage import cut_at_every_k

Shorts = NDArray[np.int16]
CDF_STEPS = 100
AMBIGUOUS_TENTHS = 1, 9


@dataclass(frozen=True, eq=False)
class Consensus:
    """Solutions at k = 2, 3 and so on, along the first axis of each array."""

    votes: Shorts  # (k, resample, item): the item's group in that resample, or -1 if not drawn
    drawn: Shorts  # (item, item): resamples that hold both
    labels: Shorts  # (k, item), from 0
    cdf: Floats  # (k, 100): the share of pairs with a consensus of at most 0.01, 0.02, ..., 1
    ambiguous: Floats  # (k,): the share of pairs with a consensus strictly between 0.1 and 0.9

    @property
    def ks(self) -> range:
        return range(2, len(self.labels) + 2)

    @property
    def area(self) -> Floats:
        """A(k), the area under the consensus CDF."""
        return self.cdf.mean(axis=1)

    @property
    def delta(self) -> Floats:
        """A(2), then the relative gain (A(k) − A(k−1)) / A(k−1)."""
        return np.concatenate([self.area[:1], np.diff(self.area) / self.area[:-1]])

    def matrix(self, k: int) -> Floats:
        """Times together over times drawn together; 0 if never drawn, and on the diagonal."""
        upper = _together(self.votes[k - 2])
        return (upper + upper.T) / np.maximum(self.drawn, 1)

    def item_consensus(self, k: int) -> Floats:
        """(item, group): the mean consensus with the group's other members; NaN if it has none."""
        members = np.eye(k)[self.labels[k - 2]]
        others = members.sum(axis=0) - members
        return self.matrix(k) @ members / np.where(others > 0, others, np.nan)


def unit_rows(profiles: Floats) -> Floats:
    """Rows whose dot products are Pearson correlations. A flat row correlates with nothing."""
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(length > 1e-9, length, np.inf)


def draw_resamples(items: int, size: int, resamples: int, rng: np.random.Generator) -> Ints:
    """A row of `size` distinct items for each resample."""
    return np.sort(rng.permuted(np.tile(np.arange(items), (resamples, 1)), axis=1)[:, :size])


def consensus_cluster(
    profiles: Floats, resamples: Ints, max_k: int, complete: bool = False
) -> Consensus:
    """Cluster each resample by average linkage on 1 − Pearson, then all items on 1 − consensus.

    The last step uses complete linkage if asked. Time grows with the square of the items.
    """
    unit = unit_rows(profiles)
    votes = _votes(1 - unit @ unit.T, resamples, max_k)
    drawn = _together(np.minimum(votes[0], 0))
    drawn += drawn.T
    labels, cdf, ambiguous = [], [], []
    distance = np.empty(drawn.shape)
    for k in range(2, max_k + 1):
        pairs = _disagreement(_together(votes[k - 2]), drawn, len(resamples), distance)
        labels.append(cut_at_every_k(distance, k, complete)[-1])
        cdf.append(_cdf(pairs))
        ambiguous.append(_ambiguous(pairs))
    return Consensus(votes, drawn, np.array(labels), np.array(cdf), np.array(ambiguous))


def _votes(distance: Floats, resamples: Ints, max_k: int) -> Shorts:
    votes = np.full((max_k - 1, len(resamples), len(distance)), -1, np.int16)
    among = np.empty((resamples.shape[1],) * 2)
    for resample, items in enumerate(resamples):
        _gather(distance, items.astype(np.uint64), among)
        votes[:, resample, items] = cut_at_every_k(among, max_k)
    return votes


def _cdf(pairs: Ints) -> Floats:
    """Whole-number arithmetic keeps a consensus of exactly 0.3 at or below 0.3."""
    drawn, together = np.nonzero(pairs)
    step = -(-CDF_STEPS * together // np.maximum(drawn, 1))
    return np.bincount(step, pairs[drawn, together], CDF_STEPS + 1).cumsum()[1:] / pairs.sum()


def _ambiguous(pairs: Ints) -> float:
    drawn, together = np.nonzero(pairs)
    low, high = AMBIGUOUS_TENTHS
    between = (10 * together > low * drawn) & (10 * together < high * drawn)
    return pairs[drawn, together][between].sum() / pairs.sum()


@kernel
def _gather(distance: Floats, items: Ints, among: Floats) -> None:
    """Fill the upper triangle of `among` with the distances between these items."""
    for i in range(len(items)):
        source, target, later = distance[items[i]], among[i, i:], items[i:]
        for j in range(len(later)):
            target[j] = source[later[j]]


@kernel
def _together(votes: Shorts) -> Shorts:
    """Above the diagonal, the resamples in which two items share a group."""
    resamples, n = votes.shape
    together = np.zeros((n, n), np.int16)
    for i in range(n):
        row = together[i, i + 1 :]
        for resample in range(resamples):
            group, later = votes[resample, i], votes[resample, i + 1 :]
            if group >= 0:
                for j in range(len(later)):
                    row[j] += later[j] == group
    return together


@kernel
def _disagreement(together: Shorts, drawn: Shorts, resamples: int, distance: Floats) -> Ints:
    """Write 1 − consensus above the diagonal; count the pairs by (times drawn, times together)."""
    pairs = np.zeros((resamples + 1, resamples + 1), np.int64)
    for i in range(len(drawn)):
        shared, both, row = together[i, i + 1 :], drawn[i, i + 1 :], distance[i, i + 1 :]
        for j in range(len(row)):
            row[j] = 1 - shared[j] / max(both[j], 1)
        for j in range(len(row)):
            pairs[np.uint16(both[j]), np.uint16(shared[j])] += 1
    return pairs
