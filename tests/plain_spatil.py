"""SpaTIL and DenTIL straight from their definitions: all pairs, dense matrices, general graphs.

It shares no code with the package and makes no attempt at ties, so give it cells in general
position, with at least three clusters of each class.
"""

import itertools
import statistics
from collections import Counter
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

STATISTICS = {
    "sum": sum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "mode": lambda v: min(statistics.multimode(v)),
    "sd": statistics.stdev,
    "variance": statistics.variance,
    "min": min,
    "max": max,
    "range": lambda v: max(v) - min(v),
}
SIX = ["mean", "sd", "variance", "min", "max", "range"]
FIVE = ["sum", "mean", "median", "sd", "mode"]
DENTIL_SIX = ["max", "min", "mean", "sd", "median", "mode"]


@dataclass(eq=False)
class Cluster:
    cells: np.ndarray
    immune: bool

    def __post_init__(self):
        self.hull = hull_of(self.cells)
        self.area, self.centre = self.hull.area, self.cells.mean(axis=0)
        self.density = len(self.cells) / self.area
        self.hull_centre = np.mean(self.hull.exterior.coords[:-1], axis=0)


def hull_of(xy):
    return shapely.MultiPoint(np.asarray(xy)).convex_hull


def summary(name, which, values):
    values = [float(v) for v in values]
    fewest = {s: 2 if s in ("sd", "variance", "range") else 1 for s in which}
    return {
        name.format(s): STATISTICS[s](values) if len(values) >= fewest[s] else np.nan for s in which
    }


def components(xy, distance):
    count, label = connected_components(cdist(xy, xy) < distance)
    return [xy[label == k] for k in range(count)]


def by_distance(clusters, point, centre="centre"):
    return sorted(clusters, key=lambda c: np.linalg.norm(getattr(c, centre) - point))


def enclosers(cluster, near):
    for m in range(3, min(9, len(near)) + 1):
        if hull_of([c.centre for c in near[:m]]).covers(shapely.MultiPoint(cluster.cells)):
            return near[:m]
    return []


def surroundings(other, near):
    ratios = {"1st": [], "2nd": [], "3rd": [], "3_nearest": []}
    ease, area, density = [], [], []
    for cluster, theirs in zip(other, near, strict=True):
        three = [c.density for c in theirs[:3]]
        for values, rho in zip(ratios.values(), [*three, np.mean(three)], strict=True):
            values.append(cluster.density / rho)
        ring = enclosers(cluster, theirs)
        ring_area = sum(c.area for c in ring)
        ease.append(1 / (len(ring) - 2) if 0 < len(ring) <= 7 else 0)
        area.append(cluster.area / ring_area if ring else 0)
        if ring:
            density.append(cluster.density / (sum(len(c.cells) for c in ring) / ring_area))
    named = {f"density_ratio_{name}": values for name, values in ratios.items()}
    named |= {
        "enclosure_ease": ease,
        "enclosure_area_ratio": area,
        "enclosure_density_ratio": density,
    }
    return {k: v for name, x in named.items() for k, v in summary(name + "_{}", SIX, x).items()}


def tree_lengths(centres, areas, densities):
    """A symmetric matrix of the lengths of the spanning tree's edges."""
    distance, cost = cdist(centres, centres), 0
    for weight, pairs in [
        (0.1, np.add.outer(areas, areas)),
        (0.2, np.add.outer(densities, densities)),
        (0.7, distance),
    ]:
        cost = cost + weight * np.triu(pairs, 1) / np.triu(pairs, 1).max()
    linked = minimum_spanning_tree(cost).toarray() > 0
    return distance * (linked | linked.T)


def centralities(cost):
    """Degree, closeness, betweenness and eigenvector, from a symmetric matrix of edge costs."""
    weight = np.exp(-cost) * (cost > 0)
    paths, previous = shortest_path(cost, return_predecessors=True)
    between = np.zeros(len(cost))
    for start, end in itertools.combinations(range(len(cost)), 2):
        while (end := previous[start, end]) != start:
            between[end] += 1
    eigenvalues, vectors = np.linalg.eigh(weight)
    eigenvector = np.abs(vectors[:, -1])
    # Small entries are noise. Each is the weighted sum of its neighbours over the eigenvalue.
    small = eigenvector < 1e-3
    system = eigenvalues[-1] * np.eye(small.sum()) - weight[small][:, small]
    eigenvector[small] = np.linalg.solve(system, weight[small][:, ~small] @ eigenvector[~small])
    return np.array([weight.sum(axis=1), 1 / paths.sum(axis=1), between, eigenvector])


def trees(immune, other, near):
    def of(clusters):
        lengths = tree_lengths(
            *zip(*((c.centre, c.area, c.density) for c in clusters), strict=True)
        )
        return centralities(lengths / np.triu(lengths).sum())

    def scaled(rows):
        rows = [*rows, sum(row / (row.sum() or 1) for row in rows)]
        return np.array([row / (row.max() or 1) for row in rows])

    match = [immune.index(theirs[0]) for theirs in near]
    x, y = scaled(of(other)), scaled(of(immune)[:, match])
    apart = [np.linalg.norm(c.centre - immune[k].centre) for c, k in zip(other, match, strict=True)]
    return {
        "tree_degree_ratio": np.mean(x[0] / y[0]),
        "tree_closeness_ratio": np.mean(x[1] / y[1]),
        "tree_betweenness_gap": np.mean(abs(x[2] - y[2])),
        "tree_eigenvector_ratio_log10": np.log10(np.mean(x[3] / y[3])),
        "tree_combined_ratio": np.mean(x[4] / y[4]),
        "matched_immune_per_other_cluster": len(set(match)) / len(other),
        "nearest_immune_cluster_um": np.mean(apart),
    }


def mixing(clusters):
    near = {c: by_distance(clusters, c.hull_centre, "hull_centre")[1:] for c in clusters}
    pairs = {frozenset([c, n]) for c in clusters for n in near[c][:3]}
    values = {"cluster_overlap_um2": sum((a.hull & b.hull).area for a, b in pairs)}
    for k in range(1, 6):
        counts = [sum(n.immune for n in near[c][:k]) for c in clusters]
        values |= summary(f"immune_among_{k}_nearest_{{}}", ["mean", "median", "mode"], counts)
    return values


def dentil(immune, other, tissue_um2):
    distance = cdist(immune, immune) + np.diag(np.full(len(immune), np.inf))
    grouping = ((distance <= 100) / np.maximum(distance, 0.5)).sum(axis=1)
    whole = hull_of(np.vstack([immune, other]))
    low, high = np.reshape(whole.bounds, (2, 2))
    squares = Counter(map(tuple, np.minimum(5 * (immune - low) // (high - low), 4)))
    return {
        "dentil_density_per_mm2": 1e6 * len(immune) / tissue_um2,
        "dentil_immune_share": len(immune) / (len(immune) + len(other)),
        "dentil_immune_to_other_ratio": len(immune) / len(other),
        "dentil_grouped_cells": ((grouping - grouping.min()) / np.ptp(grouping) > 0.5).sum(),
        "dentil_hull_density_per_mm2": 1e6 * len(immune) / whole.area,
        "dentil_hull_area_share": hull_of(immune).area / whole.area,
        "dentil_hull_overlap_um2": (hull_of(immune) & hull_of(other)).area,
        **summary("dentil_grouping_{}_per_um", DENTIL_SIX, grouping),
        **summary("dentil_grid_count_{}", DENTIL_SIX, squares.values()),
    }


def plain_features(immune_um, other_um, tissue_um2, distance_um=15.7):
    """Every feature but the one that needs nuclear areas."""
    values, found = dentil(immune_um, other_um, tissue_um2), {}
    for name, xy in (("immune", immune_um), ("other", other_um)):
        groups = components(xy, distance_um)
        kept = [Cluster(g, name == "immune") for g in groups if len(g) > 2 and hull_of(g).area]
        values[f"{name}_largest_component_share"] = max(map(len, groups)) / len(xy)
        values |= summary(name + "_cluster_area_{}_um2", FIVE, [c.area for c in kept])
        values |= summary(name + "_cluster_density_{}_per_um2", FIVE, [c.density for c in kept])
        found[name] = kept
    immune, other = found.values()
    near = [by_distance(immune, c.centre) for c in other]
    values["immune_cluster_cells_mean"] = np.mean([len(c.cells) for c in immune])
    values["immune_cluster_area_share"] = sum(c.area for c in immune) / tissue_um2
    return values | surroundings(other, near) | trees(immune, other, near) | mixing(immune + other)
