"""The exact minimum spanning tree over one class's clusters, in about n log n steps."""

import math

import numpy as np
from scipy.spatial.distance import pdist

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.features.spatil.clusters import Clusters
from tilscape.features.spatil.ties import TOLERANCE
from tilscape.geometry.hull import convex_hull
from tilscape.geometry.union_find import root_of

AREA_WEIGHT, DENSITY_WEIGHT, DISTANCE_WEIGHT = 0.1, 0.2, 0.7
_STEPS = 2.0**30  # costs are whole numbers of steps, so that equal costs stay equal
_LEAF = 16


def spanning_tree(clusters: Clusters) -> Ints:
    """Edges, as pairs of rows, for the cost 0.1 s(Aᵢ + Aⱼ) + 0.2 s(ρᵢ + ρⱼ) + 0.7 s(dᵢⱼ).

    s divides by the largest value over pairs. The cost is then a toll at each end plus a multiple
    of the distance, which lets a k-d tree rule out most pairs. Needs two clusters.
    """
    toll = AREA_WEIGHT * _scaled(clusters.area_um2)
    toll += DENSITY_WEIGHT * _scaled(clusters.density_per_um2)
    span_um = max(pdist(convex_hull(clusters.centre_um)).max(), TOLERANCE)
    xy = (clusters.centre_um - clusters.centre_um[0]) * (DISTANCE_WEIGHT * _STEPS / span_um)
    order, leaves = _kd_order(xy)
    points = np.column_stack([xy, np.rint(toll * _STEPS)])[order]
    return order[_join_groups(points, order, leaves, *_boxes(points, leaves))]


def _scaled(values: Floats) -> Floats:
    return values / np.partition(values, -2)[-2:].sum()


def _kd_order(xy: Floats) -> tuple[Ints, Ints]:
    """An order that halves the points again and again across x and y, and where leaves start."""
    n, depth = len(xy), (len(xy) // _LEAF).bit_length()
    position = order = np.arange(n)
    for level in range(depth):
        order = order[np.lexsort((xy[order, level % 2], (position << level) // n))]
    return order, np.searchsorted((position << depth) // n, np.arange(2**depth + 1))


def _boxes(points: Floats, leaves: Ints) -> tuple[Floats, Floats]:
    """Each node's least and greatest x, y and toll. Node k has the children 2k and 2k + 1."""
    first = leaves[:-1]
    levels = [first[:: len(first) >> level] for level in range(len(first).bit_length())]
    low, high = (
        np.concatenate([points[:1], *(extreme.reduceat(points, starts) for starts in levels)])
        for extreme in (np.minimum, np.maximum)
    )
    return low, high


@kernel
def _join_groups(points: Floats, rank: Ints, leaves: Ints, low: Floats, high: Floats) -> Ints:
    """Borůvka's method: every group takes its cheapest link outwards, until one group is left.

    Of two links that cost the same, the one between clusters of earlier `rank` wins.
    """
    n, first_leaf = len(points), len(leaves) - 1
    parent, group = np.empty(n, np.int64), np.empty(n, np.int64)
    sole = np.empty(2 * first_leaf, np.int64)  # the one group under a node, or -1
    edges, links, costs = np.empty((n - 1, 2), np.int64), np.empty((n, 3), np.int64), np.empty(n)
    stack, joined = np.empty(64, np.int64), 0
    for i in range(n):
        parent[i] = i
    while joined < n - 1:
        for i in range(n):
            group[i], costs[i] = root_of(parent, i), np.inf
        _mark_sole_groups(group, leaves, sole)
        for i in range(n):
            x, y, toll, own = points[i, 0], points[i, 1], points[i, 2], group[i]
            stack[0], size = 1, 1
            while size:
                size -= 1
                node = stack[size]
                dx = max(low[node, 0] - x, x - high[node, 0], 0.0)
                dy = max(low[node, 1] - y, y - high[node, 1], 0.0)
                least = toll + low[node, 2] + math.sqrt(dx * dx + dy * dy) - 1
                if sole[node] == own or least > costs[own]:
                    continue
                if node < first_leaf:
                    nearer = 2 * node + (x > high[2 * node, 0] or y > high[2 * node, 1])
                    stack[size], stack[size + 1] = nearer ^ 1, nearer
                    size += 2
                    continue
                for j in range(leaves[node - first_leaf], leaves[node - first_leaf + 1]):
                    if group[j] == own:
                        continue
                    distance = math.sqrt((points[j, 0] - x) ** 2 + (points[j, 1] - y) ** 2)
                    cost = toll + points[j, 2] + np.rint(distance)
                    name = min(rank[i], rank[j]) * n + max(rank[i], rank[j])
                    if cost < costs[own] or (cost == costs[own] and name < links[own, 2]):
                        costs[own], links[own, 0], links[own, 1], links[own, 2] = cost, i, j, name
        for i in range(n):
            if group[i] == i:
                a, b = root_of(parent, links[i, 0]), root_of(parent, links[i, 1])
                if a != b:
                    parent[a], edges[joined, 0], edges[joined, 1] = b, links[i, 0], links[i, 1]
                    joined += 1
    return edges


@kernel
def _mark_sole_groups(group: Ints, leaves: Ints, sole: Ints) -> None:
    first_leaf = len(leaves) - 1
    for leaf in range(first_leaf):
        sole[first_leaf + leaf] = group[leaves[leaf]]
        for i in range(leaves[leaf], leaves[leaf + 1]):
            if group[i] != group[leaves[leaf]]:
                sole[first_leaf + leaf] = -1
    for node in range(first_leaf - 1, 0, -1):
        sole[node] = sole[2 * node] if sole[2 * node] == sole[2 * node + 1] else -1
