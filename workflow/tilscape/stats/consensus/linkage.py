"""Agglomerative clustering, cut at every number of groups.

Consensus matrices are full of ties, so the order of merges matters. As in R's `hclust`, the closest
pair with the lowest first member merges first. SciPy breaks ties otherwise.
"""

import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel


def cut_at_every_k(distance: Floats, max_k: int, complete: bool = False) -> NDArray[np.int16]:
    """Labels from 0, in order of first appearance, with a row for each k from 2 to `max_k`.

    Linkage is average unless `complete`. Only the upper triangle is read, and it is overwritten.
    """
    kept, absorbed = _merges(distance, complete)
    return _cut(kept, absorbed, max_k)


@kernel
def _nearest_later(row: Floats, alive: Ints, start: int, stop: int) -> tuple[np.int64, float]:
    nearest, least = np.int64(-1), np.inf
    for other in alive[start:stop]:
        if row[other] < least:
            nearest, least = np.int64(other), row[other]
    return nearest, least


@kernel
def _join(distance: Floats, alive: Ints, i: int, j: int, size: Floats, complete: bool) -> None:
    """Give group i its distances as the union of i and j (Lance and Williams)."""
    a, b = np.uint64(i), np.uint64(j)
    size_a, size_b = size[a], size[b]
    for k in alive:
        to_a, to_b = distance[min(a, k), max(a, k)], distance[min(b, k), max(b, k)]
        mean = (size_a * to_a + size_b * to_b) / (size_a + size_b)
        distance[min(a, k), max(a, k)] = max(to_a, to_b) if complete else mean
    size[a] += size_b


@kernel
def _merges(distance: Floats, complete: bool) -> tuple[Ints, Ints]:
    """The pairs in order of merging; a group goes by its lowest member.

    Merging never brings groups closer, so a row's last known least distance stays a lower bound,
    and the row is searched again only when that bound is the lowest of all.
    """
    n = len(distance)
    kept, absorbed = np.empty(n - 1, np.int64), np.empty(n - 1, np.int64)
    alive, size = np.empty(n, np.uint64), np.empty(n)
    nearest, bound = np.empty(n, np.int64), np.empty(n)
    for i in range(n):
        alive[i], size[i] = i, 1.0
    for i in range(n):
        nearest[i], bound[i] = _nearest_later(distance[i], alive, i + 1, n)
    left = n
    while left > 1:
        i = int(_nearest_later(bound, alive, n - n, left)[0])  # a literal 0 would compile twice
        j = nearest[i]
        if size[j] and distance[i, j] == bound[i]:
            kept[n - left], absorbed[n - left] = i, j
            left -= 1
            for place in range(_place(alive, j, left), left):
                alive[place] = alive[place + 1]
            _join(distance, alive[:left], i, j, size, complete)
            size[j] = 0
        nearest[i], bound[i] = _nearest_later(distance[i], alive, _place(alive, i, left) + 1, left)
    return kept, absorbed


@kernel
def _place(alive: Ints, group: int, stop: int) -> int:
    """Where `group` stands in the sorted `alive[: stop + 1]`."""
    start = 0
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if alive[middle] < group else (start, middle)
    return start


@kernel
def _cut(kept: Ints, absorbed: Ints, max_k: int) -> NDArray[np.int16]:
    n = len(kept) + 1
    labels, joined = np.empty((max_k - 1, n), np.int16), np.empty(n, np.int64)
    for k in range(2, max_k + 1):
        for item in range(n):
            joined[item] = item
        for merge in range(n - k):
            joined[absorbed[merge]] = kept[merge]
        groups = 0
        for item in range(n):
            leads = joined[item] == item
            labels[k - 2, item] = groups if leads else labels[k - 2, joined[item]]
            groups += leads
    return labels
