"""Groups of patients as numbered, named subtypes."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.cohort.subtypes.clustering import Clustering
from tilscape.config.tipc import TipcSettings
from tilscape.features.tipc.categories import by_grid

# In the order in which subtypes are numbered.
NAMES = (
    "cold, tumor-rich",
    "cold, {}-rich",
    "hot, tumor-centric clustering",
    "hot, {}-centric clustering",
    "hot and clustered",
    "hot and clustered, tumor-rich",
    "hot and clustered, {}-rich",
    "hot and disperse",
)


@dataclass(frozen=True, eq=False)
class Subtypes:
    """One solution. Subtype i + 1 is at position i of `names`, `outlier` and `groups`."""

    members: Ints  # each patient's subtype, from 0
    names: np.ndarray
    outlier: Bools
    groups: Ints  # each subtype's label in the consensus

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.members, minlength=len(self.names))

    def means(self, values: Floats) -> Floats:
        """Each subtype's mean over its patients who have a value."""
        known, k = np.isfinite(values), len(self.names)
        patients = np.bincount(self.members[known], minlength=k)
        total = np.bincount(self.members[known], values[known], k)
        return total / np.where(patients > 0, patients, np.nan)


def name_position(z: Floats) -> int:
    """The place in `NAMES` of a group with these mean z-scores of the six categories.

    The highest category leads. Clustering is centred on one side if the other side's `high` is
    under half the leader. Otherwise it is general, and rich in an `only` that reaches half.
    """
    tumor_only, it_low, it_high, stroma_only, is_low, is_high = z
    only, low, high = max(tumor_only, stroma_only), max(it_low, is_low), max(it_high, is_high)
    if only >= max(low, high):
        return 0 if tumor_only >= stroma_only else 1
    if low >= high:
        return 7
    if min(it_high, is_high) < high / 2:
        return 2 if it_high > is_high else 3
    if only < high / 2:
        return 4
    return 5 if tumor_only >= stroma_only else 6


def _unique(names: list[str]) -> list[str]:
    """Number the repeats from 2, and every outlier from 1."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} {seen[name]}" if seen[name] > 1 or name == "outlier" else name)
    return numbered


def name_subtypes(found: Clustering, k: int, partner: str, settings: TipcSettings) -> Subtypes:
    """Subtypes in the order of their names, the larger first among namesakes, and outliers last."""
    labels = found.labels(k)
    sizes = np.bincount(labels)
    small = (sizes < settings.min_subtype_patients) | (
        sizes / len(labels) < settings.min_subtype_share
    )
    means = np.eye(k)[labels].T @ found.profiles / sizes[:, None]
    z = by_grid(found.scaling.z_scores(means)).mean(axis=1)
    positions = np.where(small, len(NAMES), [name_position(profile) for profile in z])
    order = np.lexsort((-sizes, positions))
    names = _unique([(*NAMES, "outlier")[place].format(partner) for place in positions[order]])
    return Subtypes(np.argsort(order)[labels], np.array(names, dtype=object), small[order], order)


def reference_of(subtypes: Subtypes, density: Floats, wanted: str | None) -> Bools:
    """Marks the subtype of that name, or else the least dense; none if all are outliers."""
    eligible = np.flatnonzero(~subtypes.outlier)
    means = subtypes.means(density)[eligible]
    best = eligible[np.lexsort((means, subtypes.names[eligible] != wanted))[:1]]
    return np.isin(np.arange(len(subtypes.names)), best)
