"""All clusters together: how they overlap, and the class of their neighbours."""

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.features.seam import Feature
from tilscape.features.spatil.clusters import Clusters, side_of
from tilscape.features.spatil.summaries import Summary, Values, too_few
from tilscape.features.spatil.ties import nearest_others
from tilscape.geometry.hull import polygon_area

_OVERLAP = Feature(
    "cluster_overlap_um2",
    "µm²",
    "Summed hull overlap of the pairs of clusters in which one is among the other's 3 nearest",
)
_NEIGHBOURS = {
    k: Summary(
        f"immune_among_{k}_nearest_{{}}",
        ("mean", "median", "mode"),
        "clusters",
        "cluster",
        f"the number of immune clusters among its {k} nearest",
    )
    for k in range(1, 6)
}
ENTRIES: tuple[Feature | Summary, ...] = (_OVERLAP, *_NEIGHBOURS.values())


def mixing(clusters: Clusters) -> Values:
    near = nearest_others(clusters.hull_centre_um, len(_NEIGHBOURS))
    immune = clusters.is_immune[near].cumsum(axis=1, dtype=float)
    values: Values = {_OVERLAP.name: too_few(2, "cluster")}
    if len(clusters) > 1:
        values[_OVERLAP.name] = _overlap(clusters.corners_um, clusters.spans, near[:, :3].copy())
    for k, summary in _NEIGHBOURS.items():
        values |= summary.of(immune[:, k - 1] if k < len(clusters) else too_few(k + 1, "cluster"))
    return values


@kernel
def _overlap(corners: Floats, spans: Ints, near: Ints) -> float:
    total = 0.0
    for a in range(len(near)):
        for k in range(near.shape[1]):
            b, counted = near[a, k], False
            for j in range(near.shape[1]):
                counted |= b < a and near[b, j] == a
            if not counted:
                first = corners[spans[a, 0] : spans[a, 1]]
                total += shared_area(first, corners[spans[b, 0] : spans[b, 1]])
    return total


@kernel
def shared_area(first: Floats, second: Floats) -> float:
    """The area common to two convex, counter-clockwise rings (Sutherland-Hodgman clipping)."""
    ring = first
    for i in range(len(second)):
        ax, ay, bx, by = second[i - 1, 0], second[i - 1, 1], second[i, 0], second[i, 1]
        cut, size = np.empty((2 * len(ring), 2)), 0
        for k in range(len(ring)):
            x0, y0, x1, y1 = ring[k - 1, 0], ring[k - 1, 1], ring[k, 0], ring[k, 1]
            before, after = side_of(ax, ay, bx, by, x0, y0), side_of(ax, ay, bx, by, x1, y1)
            if (before > 0) != (after > 0):
                part = before / (before - after)
                cut[size, 0], cut[size, 1] = x0 + part * (x1 - x0), y0 + part * (y1 - y0)
                size += 1
            if after > 0:
                cut[size, 0], cut[size, 1] = x1, y1
                size += 1
        if size < 3:
            return 0.0
        ring = cut[:size]
    return polygon_area(ring)
