"""Each non-immune cluster against the immune clusters nearest to it."""

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel
from tilscape.features.seam import Missing
from tilscape.features.spatil.clusters import IMMUNE, OTHER, Clusters, side_of
from tilscape.features.spatil.summaries import SPREAD, Summary, Values, too_few
from tilscape.features.spatil.ties import TOLERANCE
from tilscape.geometry.hull import convex_hull

MOST_ENCLOSERS, MOST_FOR_EASE = 9, 7

_RATIOS = [
    Summary(f"density_ratio_{name}_{{}}", SPREAD, "ratio", OTHER, f"its density over {whose}")
    for name, whose in (
        ("1st", "the nearest immune cluster's"),
        ("2nd", "the second nearest immune cluster's"),
        ("3rd", "the third nearest immune cluster's"),
        ("3_nearest", "the mean density of the three nearest immune clusters"),
    )
]
_EASE = Summary(
    "enclosure_ease_{}",
    SPREAD,
    "score",
    OTHER,
    f"1/(m − 2), where its m nearest immune clusters surround it; 0 if {MOST_FOR_EASE} do not",
)
_AREA = Summary(
    "enclosure_area_ratio_{}",
    SPREAD,
    "ratio",
    OTHER,
    f"its area over that of the immune clusters that surround it; 0 if {MOST_ENCLOSERS} do not",
)
_DENSITY = Summary(
    "enclosure_density_ratio_{}",
    SPREAD,
    "ratio",
    f"enclosed {OTHER}",
    "its density over that of the immune clusters that surround it",
)
ENTRIES = (*_RATIOS, _EASE, _AREA, _DENSITY)


def density_ratios(clusters: Clusters, near: Ints) -> Values:
    """`near` has, for each non-immune cluster, the rows of its nearest immune clusters."""
    own, theirs = clusters.other.density_per_um2, clusters.immune.density_per_um2[near[:, :3]]
    values: Values = {}
    for summary, (first, end) in zip(_RATIOS, [(0, 1), (1, 2), (2, 3), (0, 3)], strict=True):
        if near.shape[1] < end:
            values |= summary.of(too_few(end, IMMUNE))
        else:
            values |= summary.of(own * (end - first) / theirs[:, first:end].sum(axis=1))
    return values


def enclosure(clusters: Clusters, near: Ints) -> Values:
    """How few immune clusters surround each non-immune one, and how it compares with them."""
    immune, other = clusters.immune, clusters.other
    if len(immune) < 3:
        missing: Missing = too_few(3, IMMUNE)
        return _EASE.of(missing) | _AREA.of(missing) | _DENSITY.of(missing)
    m = _count_enclosers(other.corners_um, other.spans, immune.centre_um[near])
    enclosed, used = m > 0, np.arange(near.shape[1]) < m[:, None]
    area_um2 = (immune.area_um2[near] * used).sum(axis=1)[enclosed]
    cells = (immune.n[near] * used).sum(axis=1)[enclosed]
    area_ratio = np.zeros(len(other))
    area_ratio[enclosed] = other.area_um2[enclosed] / area_um2
    ease = (enclosed & (m <= MOST_FOR_EASE)) / np.maximum(m - 2, 1)
    density_ratio = other.density_per_um2[enclosed] * area_um2 / cells
    return _EASE.of(ease) | _AREA.of(area_ratio) | _DENSITY.of(density_ratio)


@kernel
def _count_enclosers(corners: Floats, spans: Ints, centres: Floats) -> Ints:
    """The fewest of each hull's `centres`, taken in order, whose own hull holds it; else 0."""
    fewest = np.empty(len(spans), np.int64)
    for c in range(len(spans)):
        fewest[c] = 0
        # Downwards, since most clusters are not enclosed even by all.
        for m in range(centres.shape[1], 2, -1):
            ring = convex_hull(centres[c, :m])
            holds = len(ring) > 2
            for i in range(len(ring)):
                ax, ay, bx, by = ring[i - 1, 0], ring[i - 1, 1], ring[i, 0], ring[i, 1]
                for k in range(spans[c, 0], spans[c, 1]):
                    holds &= side_of(ax, ay, bx, by, corners[k, 0], corners[k, 1]) > -TOLERANCE
            if not holds:
                break
            fewest[c] = m
    return fewest
