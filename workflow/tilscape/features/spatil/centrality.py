"""Four centralities of a tree's nodes, each exact and in a few passes over its edges."""

from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel


class Centralities(NamedTuple):
    degree: Floats  # the sum of exp(−cost) over a node's edges
    closeness: Floats  # 1 over the summed cost of its paths to all others
    betweenness: Floats  # the number of paths between others that pass through it
    log_eigenvector: Floats  # of the weights exp(−cost), up to a constant


class _Hung(NamedTuple):
    """A tree's edges, ordered so that a node is a parent only before it is a child."""

    child: Ints
    parent: Ints
    cost: Floats


def centralities(edges: Ints, cost: Floats) -> Centralities:
    """Of the nodes 0 to len(edges). Some edge must cost more than nothing."""
    n, tree = len(edges) + 1, _hang(edges, cost, 0)
    degree = np.bincount(edges.ravel(), np.repeat(np.exp(-cost), 2)).astype(float)
    size = _subtree_sizes(tree.child, tree.parent)
    below = size[tree.child]
    # Crossing an edge downwards brings the nodes below it nearer and takes the rest farther.
    farness = _pass_down(tree, (tree.cost * below).sum(), tree.cost * (n - 2 * below))
    branches = np.bincount(tree.parent, below**2, n) + (n - size) ** 2
    betweenness = ((n - 1) ** 2 - branches) / 2
    return Centralities(degree, 1 / farness, betweenness, _log_eigenvector(edges, cost, tree))


def _log_eigenvector(edges: Ints, cost: Floats, tree: _Hung) -> Floats:
    """On a tree the leading eigenvector falls exponentially away from one hub.

    Iterative solvers return noise for its small entries. Eliminating λ − W from the leaves towards
    the hub instead gives each entry as a product of ratios, to full relative precision.
    """
    squared, pivots = np.exp(-2 * tree.cost), np.empty(len(edges) + 1)
    eigenvalue = _largest_eigenvalue(tree.child, tree.parent, squared, pivots)
    _eliminate(tree.child, tree.parent, squared, eigenvalue, pivots)
    # The diagonal of (λ − W)⁻¹ is in proportion to the eigenvector's square.
    inverse = 1 / pivots[tree.child]
    hub = int(_pass_down(tree, 1 / pivots[0], inverse, squared * inverse**2).argmax())
    tree = _hang(edges, cost, hub)
    _eliminate(tree.child, tree.parent, np.exp(-2 * tree.cost), eigenvalue, pivots)
    return _pass_down(tree, 0.0, -tree.cost - np.log(pivots[tree.child]))


def _hang(edges: Ints, cost: Floats, root: int) -> _Hung:
    child, parent, edge = _peel_leaves(edges, root)
    return _Hung(child, parent, cost[edge])


def _pass_down(tree: _Hung, at_root: float, add: Floats, times: Floats | None = None) -> Floats:
    """Values from the root down: a child's is its parent's × `times` + `add`."""
    values = np.full(len(add) + 1, at_root)
    _recur(tree.child, tree.parent, add, np.ones(len(add)) if times is None else times, values)
    return values


@kernel
def _recur(child: Ints, parent: Ints, add: Floats, times: Floats, values: Floats) -> None:
    for e in range(len(child) - 1, -1, -1):
        values[child[e]] = values[parent[e]] * times[e] + add[e]


@kernel
def _peel_leaves(edges: Ints, root: int) -> Ints:
    """Rows of child, parent and edge. The sum of a leaf's remaining edges names its one edge."""
    n = len(edges) + 1
    degree, remaining = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for e in range(n - 1):
        for end in range(2):
            degree[edges[e, end]] += 1
            remaining[edges[e, end]] += e
    peeled, count = np.empty((3, n - 1), np.int64), 0
    for node in range(n):
        while degree[node] == 1 and node != root:
            e = remaining[node]
            above = edges[e, 0] + edges[e, 1] - node
            peeled[0, count], peeled[1, count], peeled[2, count] = node, above, e
            count += 1
            degree[node] = 0
            degree[above] -= 1
            remaining[above] -= e
            node = above
    return peeled


@kernel
def _subtree_sizes(child: Ints, parent: Ints) -> Floats:
    size = np.empty(len(child) + 1)
    size[:] = 1.0
    for e in range(len(child)):
        size[parent[e]] += size[child[e]]
    return size


@kernel
def _eliminate(child: Ints, parent: Ints, squared: Floats, shift: float, pivots: Floats) -> bool:
    """Factor shift − W. All pivots are positive just when `shift` is above every eigenvalue."""
    pivots[:] = shift
    for e in range(len(child)):
        if pivots[child[e]] <= 0:
            return False
        pivots[parent[e]] -= squared[e] / pivots[child[e]]
    return pivots[parent[-1]] > 0


@kernel
def _largest_eigenvalue(child: Ints, parent: Ints, squared: Floats, pivots: Floats) -> float:
    """By bisection, erring just above."""
    low, high = 0.0, np.sqrt(len(pivots))  # above a star's, which is the largest of any tree
    while high - low > 1e-15 * high:
        middle = (low + high) / 2
        if _eliminate(child, parent, squared, middle, pivots):
            high = middle
        else:
            low = middle
    return high * (1 + 1e-14)
