"""HDBSCAN's spanning tree for very many cells, where the library's time grows almost as n²."""

import math

import numpy as np
from sklearn.neighbors import KDTree

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.geometry.union_find import join, root_of


def reachability_tree(xy: Floats, min_samples: int) -> Floats:
    """The exact minimum spanning tree under mutual reachability: rows of (i, j, length), ascending.

    That distance is the largest of two points' distance and each one's distance to its
    `min_samples`-th neighbour.
    """
    tree = KDTree(xy, leaf_size=8)
    _, order, nodes, (low, high) = tree.get_arrays()
    points = xy[order]
    core = tree.query(points, k=min_samples + 1)[0][:, -1].copy()
    spans = np.column_stack((nodes["idx_start"], nodes["idx_end"]))
    edges = _boruvka(points, core**2, spans, np.hstack((low, high)))
    edges[:, :2] = order[edges[:, :2].astype(int)]
    return edges[np.argsort(edges[:, 2], kind="stable")]


@kernel
def _boruvka(xy: Floats, core: Floats, spans: Ints, boxes: Floats) -> Floats:
    """Join every group to its nearest other group, round after round. Lengths are squared."""
    n = len(xy)
    group, parent, floor = np.arange(n), np.arange(n), core.copy()
    edges, size = np.empty((n - 1, 3)), 0
    best, ends, todo = np.empty(n), np.empty((n, 2), np.int64), np.empty(128, np.int64)
    while size < n - 1:
        sole = _sole_groups(group, spans)
        best[:] = math.inf
        for i in range(n):
            own = group[i]
            # A point's way out of its group only lengthens, so most need no second search.
            if floor[i] < best[own]:
                floor[i], j = _way_out(xy, core, spans, boxes, group, sole, todo, i, best[own])
                if j >= 0:
                    best[own], ends[own, 0], ends[own, 1] = floor[i], i, j
        for own in range(n):
            if group[own] == own and join(parent, ends[own, 0], ends[own, 1]):
                edges[size, 0], edges[size, 1] = ends[own, 0], ends[own, 1]
                edges[size, 2] = math.sqrt(best[own])
                size += 1
        for i in range(n):
            group[i] = root_of(parent, i)
    return edges


@kernel
def _sole_groups(group: Ints, spans: Ints) -> Ints:
    """For each node of the k-d tree, the group of all its points, or -1 if they differ."""
    sole = np.empty(len(spans), np.int64)
    for node in range(len(spans) - 1, -1, -1):
        if 2 * node + 1 < len(spans):
            sole[node] = sole[2 * node + 1] if sole[2 * node + 1] == sole[2 * node + 2] else -1
            continue
        sole[node] = group[spans[node, 0]]
        for i in range(spans[node, 0], spans[node, 1]):
            if group[i] != sole[node]:
                sole[node] = -1
    return sole


@kernel
def _way_out(
    xy: Floats,
    core: Floats,
    spans: Ints,
    boxes: Floats,
    group: Ints,
    sole: Ints,
    todo: Ints,
    i: int,
    limit: float,
) -> tuple[float, int]:
    """Point i's shortest edge to another group and its end; (limit, -1) if none is shorter."""
    x, y, end = xy[i, 0], xy[i, 1], -1
    todo[0], waiting = 0, 1
    while waiting and limit > core[i]:
        waiting -= 1
        node = todo[waiting]
        if sole[node] == group[i] or _gap(boxes, node, x, y) >= limit:
            continue
        left = 2 * node + 1
        if left < len(spans):
            left_first = _gap(boxes, left, x, y) <= _gap(boxes, left + 1, x, y)
            todo[waiting], todo[waiting + 1] = left + left_first, left + 1 - left_first
            waiting += 2
            continue
        for j in range(spans[node, 0], spans[node, 1]):
            length = max((xy[j, 0] - x) ** 2 + (xy[j, 1] - y) ** 2, core[i], core[j])
            if length < limit and group[j] != group[i]:
                limit, end = length, j
    return limit, end


@kernel
def _gap(boxes: Floats, node: int, x: float, y: float) -> float:
    dx = max(boxes[node, 0] - x, x - boxes[node, 2], 0.0)
    dy = max(boxes[node, 1] - y, y - boxes[node, 3], 0.0)
    return dx * dx + dy * dy
