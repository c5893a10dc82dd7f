"""Each non-immune cluster's place in its spanning tree, against its nearest immune cluster's."""

import math

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.features.seam import Feature, Missing
from tilscape.features.spatil.centrality import Centralities, centralities
from tilscape.features.spatil.clusters import IMMUNE, OTHER, Clusters
from tilscape.features.spatil.spanning import spanning_tree
from tilscape.features.spatil.summaries import Values, too_few
from tilscape.features.spatil.ties import TOLERANCE

_RATIO = "in the spanning tree over its nearest immune cluster's, both scaled to their maximum"
_MEAN = "Mean, over non-immune clusters, of"
_TREES = (
    Feature("tree_degree_ratio", "ratio", f"{_MEAN} its degree {_RATIO}"),
    Feature("tree_closeness_ratio", "ratio", f"{_MEAN} its closeness {_RATIO}"),
    Feature(
        "tree_betweenness_gap",
        "score",
        f"{_MEAN} the absolute difference between its scaled betweenness in the spanning tree and "
        "its nearest immune cluster's",
    ),
    Feature(
        "tree_eigenvector_ratio_log10",
        "log10 ratio",
        f"Logarithm of the mean, over non-immune clusters, of its eigenvector centrality {_RATIO}",
    ),
    Feature("tree_combined_ratio", "ratio", f"{_MEAN} the sum of its four centralities {_RATIO}"),
)
_MATCHES = (
    Feature(
        "matched_immune_per_other_cluster",
        "ratio",
        "Immune clusters that are the nearest of some non-immune cluster, per non-immune cluster",
    ),
    Feature(
        "nearest_immune_cluster_um", "µm", f"{_MEAN} the distance to the nearest immune cluster"
    ),
)
ENTRIES = (*_TREES, *_MATCHES)


def _named(features: tuple[Feature, ...], values: list[float] | Missing) -> Values:
    names = [feature.name for feature in features]
    if isinstance(values, Missing):
        return dict.fromkeys(names, values)
    return dict(zip(names, values, strict=True))


def _lacking(clusters: Clusters, needed: int) -> Missing | None:
    if len(clusters.immune) < needed:
        return too_few(needed, IMMUNE)
    return too_few(needed, OTHER) if len(clusters.other) < needed else None


def matches(clusters: Clusters, near: Ints) -> Values:
    if lacking := _lacking(clusters, 1):
        return _named(_MATCHES, lacking)
    match = near[:, 0]
    distance_um = np.hypot(*(clusters.other.centre_um - clusters.immune.centre_um[match]).T)
    return _named(_MATCHES, [np.count_nonzero(np.bincount(match)) / len(match), distance_um.mean()])


def tree_ratios(clusters: Clusters, near: Ints) -> Values:
    if lacking := _lacking(clusters, 2):
        return _named(_TREES, lacking)
    own, immune = _centralities_of(clusters.other), _centralities_of(clusters.immune)
    if own is None or immune is None:
        return _named(_TREES, Missing("all clusters of a class have one centre"))
    theirs = Centralities(*(values[near[:, 0]] for values in immune))
    return _named(
        _TREES,
        [
            _mean_ratio(own.degree, theirs.degree),
            _mean_ratio(own.closeness, theirs.closeness),
            np.abs(_scaled(own.betweenness) - _scaled(theirs.betweenness)).mean(),
            _log10_mean_ratio(own.log_eigenvector, theirs.log_eigenvector),
            _mean_ratio(_combined(own), _combined(theirs)),
        ],
    )


def _centralities_of(clusters: Clusters) -> Centralities | None:
    """An edge costs its share of the tree's length."""
    edges = spanning_tree(clusters)
    length_um = np.hypot(*(clusters.centre_um[edges[:, 0]] - clusters.centre_um[edges[:, 1]]).T)
    total_um = length_um.sum()
    return centralities(edges, length_um / total_um) if total_um > TOLERANCE else None


def _scaled(values: Floats) -> Floats:
    """Over their maximum. Betweenness can be 0 throughout, and then stays so."""
    return values / (values.max() or 1.0)


def _mean_ratio(own: Floats, theirs: Floats) -> float:
    return (_scaled(own) / _scaled(theirs)).mean()


def _log10_mean_ratio(log_own: Floats, log_theirs: Floats) -> float:
    """In logarithms throughout: on a whole slide the ratio is past the largest float."""
    log_ratio = log_own - log_own.max() - (log_theirs - log_theirs.max())
    return (np.logaddexp.reduce(log_ratio) - math.log(len(log_ratio))) / math.log(10)


def _combined(c: Centralities) -> Floats:
    eigenvector = np.exp(c.log_eigenvector - c.log_eigenvector.max())
    parts = [v / (v.sum() or 1.0) for v in (c.degree, c.closeness, c.betweenness, eigenvector)]
    return np.sum(parts, axis=0)
