"""One-to-one matching of two sets of points, such as detected and marked cells."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from tilscape.base.arrays import Floats, Ints


def match_points(first: Floats, second: Floats, radius: float) -> tuple[Ints, Ints]:
    """Rows of `first` (ascending) and of `second` that are paired, each at most once.

    Pairs are at most `radius` apart. There are as many as possible and, among such matchings, their
    total distance is least. Pairing the closest first would miss some in crowded tissue.
    """
    near = KDTree(first).sparse_distance_matrix(KDTree(second), radius, output_type="ndarray")
    n = len(first) + len(second)
    graph = coo_array((np.ones(len(near)), (near["i"], len(first) + near["j"])), shape=(n, n))
    group = connected_components(graph, directed=False)[1][near["i"]]
    order = np.argsort(group, kind="stable")
    partner = np.full(len(first), -1)
    for links in np.split(near[order], np.flatnonzero(np.diff(group[order])) + 1):
        rows, columns = _assign(links["i"], links["j"], links["v"] / radius)
        partner[rows] = columns
    paired = np.flatnonzero(partner >= 0)
    return paired, partner[paired]


def _assign(i: Ints, j: Ints, cost: Floats) -> tuple[Ints, Ints]:
    """The best matching within one connected group of candidate pairs, of costs up to 1."""
    if len(i) <= 1:
        return i, j
    (rows, i), (columns, j) = np.unique(i, return_inverse=True), np.unique(j, return_inverse=True)
    unpaired = len(rows) + 1.0  # dearer than all real pairs together
    costs = np.full((len(rows), len(columns)), unpaired)
    costs[i, j] = cost
    i, j = linear_sum_assignment(costs)
    real = costs[i, j] < unpaired
    return rows[i[real]], columns[j[real]]
