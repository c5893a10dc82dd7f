"""Which cells form clusters."""

import math
from collections import Counter

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.config.clusters import ClusterSettings

MOST_FOR_LIBRARY_TREE = 120_000  # cells


def find_clusters(xy_um: Floats, area_um2: float, settings: ClusterSettings) -> list[Ints]:
    """The rows of each HDBSCAN cluster, in order of their first cells.

    HDBSCAN never picks all the cells as one cluster, so it misses a lone aggregate or cuts it up.
    We let that one compete too, from the link length √(2A/πn) down. If it wins, or HDBSCAN finds
    nothing, the result is the largest group at that length.
    """
    if len(xy_um) < settings.min_cluster_size:
        return []
    labels, condensed, linkage = _hdbscan(xy_um, settings)
    cut_um = math.sqrt(2 * area_um2 / (math.pi * len(xy_um)))
    if labels.max() >= 0 and not _whole_outlasts_parts(condensed, cut_um):
        return _members(labels)
    from hdbscan.plots import SingleLinkageTree

    groups = _members(SingleLinkageTree(linkage).get_clusters(cut_um, settings.min_cluster_size))
    return [max(groups, key=len)] if groups else []


def _hdbscan(xy_um: Floats, settings: ClusterSettings) -> tuple[Ints, np.ndarray, Floats]:
    """Labels, with -1 for noise; the condensed tree; the single-linkage tree."""
    import hdbscan.hdbscan_ as library  # a second's import, which pooling patients does not need

    size, samples = settings.min_cluster_size, settings.min_samples
    if len(xy_um) <= MOST_FOR_LIBRARY_TREE:
        fit = library.hdbscan(xy_um, size, samples, approx_min_span_tree=False, core_dist_n_jobs=1)
    else:
        from tilscape.features.clusters.spanning import reachability_tree

        fit = library._tree_to_labels(xy_um, library.label(reachability_tree(xy_um, samples)), size)
    labels, _, _, condensed, linkage = fit[:5]
    return labels, condensed, linkage


def _whole_outlasts_parts(condensed: np.ndarray, cut_um: float) -> bool:
    """HDBSCAN's own test of excess of mass, applied to its root as if born at `cut_um`."""
    from hdbscan.hdbscan_ import compute_stability

    root = condensed["parent"].min()
    leaving = condensed[condensed["parent"] == root]
    whole = leaving["child_size"] @ np.maximum(0, leaving["lambda_val"] - 1 / cut_um)
    if whole == 0:
        return False
    stability, parts = compute_stability(condensed), Counter[int]()
    splits = np.sort(condensed[condensed["child_size"] > 1], order="child")[::-1]
    for parent, child, *_ in splits.tolist():
        parts[parent] += max(stability[child], parts[child])
    return whole > parts[root]


def _members(labels: Ints) -> list[Ints]:
    order = np.argsort(labels, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return sorted((rows for rows in groups if labels[rows[0]] >= 0), key=lambda rows: rows[0])
