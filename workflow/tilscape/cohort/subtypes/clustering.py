"""Patients' profiles at one hexagon size, clustered at every k."""

from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.config.tipc import TipcSettings
from tilscape.stats.consensus.choice import mean_silhouette, paper_k, stable_k
from tilscape.stats.consensus.clustering import Consensus, consensus_cluster, draw_resamples
from tilscape.stats.consensus.neighbours import nearest_rows, vote


@dataclass(frozen=True, eq=False)
class Scaling:
    means: Floats
    deviations: Floats  # zero for a constant column

    @classmethod
    def of(cls, profiles: Floats) -> "Scaling":
        varies = np.ptp(profiles, axis=0) > 0
        return cls(profiles.mean(axis=0), np.where(varies, profiles.std(axis=0, ddof=1), 0.0))

    def z_scores(self, profiles: Floats) -> Floats:
        """Every column, with 0 in the constant ones."""
        return (profiles - self.means) / np.where(self.deviations > 0, self.deviations, np.inf)

    def apply(self, profiles: Floats) -> Floats:
        """The z-scores that distances use, which leave out the constant columns."""
        return self.z_scores(profiles)[:, self.deviations > 0]


@dataclass(frozen=True, eq=False)
class Clustering:
    scaling: Scaling
    profiles: Floats  # of all the patients, unscaled
    clustered: Ints  # the patients in the consensus; any others take their neighbours' vote
    consensus: Consensus
    silhouettes: Floats
    neighbours: Ints  # for each other patient, the nearest as positions in `clustered`
    k_stable: int
    k_paper: int
    k: int

    @property
    def others(self) -> Ints:
        return np.setdiff1d(np.arange(len(self.profiles)), self.clustered)

    def labels(self, k: int) -> Ints:
        """Every patient's group, from 0."""
        labels, known = np.empty(len(self.profiles), np.int64), self.consensus.labels[k - 2]
        labels[self.clustered], labels[self.others] = known, vote(known[self.neighbours])[0]
        return labels


def _resample_size(patients: int, settings: TipcSettings) -> int:
    return int(settings.resample_share * patients + 1e-9)


def obstacle(profiles: Floats, settings: TipcSettings) -> str:
    """Why these patients cannot be clustered; empty if they can."""
    if _resample_size(len(profiles), settings) < 3:
        return "too few patients"
    if np.count_nonzero(np.ptp(profiles, axis=0)) < 2:
        return "the patients' fractions are alike"
    return ""


def sample(patients: int, most: int, rng: np.random.Generator) -> Ints:
    """Positions of all the patients, or of `most` of them."""
    return np.sort(rng.permutation(patients)[:most])


def cluster(profiles: Floats, settings: TipcSettings, rng: np.random.Generator) -> Clustering:
    """Scale, cluster and choose k, for profiles that have no `obstacle`.

    k stays below the size of a resample, and within the number of distinct profiles.
    """
    scaling = Scaling.of(profiles)
    z = scaling.apply(profiles)
    clustered = sample(len(z), settings.max_clustered, rng)
    known, size = z[clustered], _resample_size(len(clustered), settings)
    max_k = min(settings.max_k, size - 1, len(np.unique(z, axis=0)))
    resamples = draw_resamples(len(known), size, settings.resamples, rng)
    consensus = consensus_cluster(known, resamples, max_k, settings.linkage == "complete")
    silhouettes = np.array([mean_silhouette(known, labels) for labels in consensus.labels])
    neighbours, _ = nearest_rows(np.delete(z, clustered, axis=0), known, settings.neighbours)
    rules = {"stable": stable_k(silhouettes), "paper": paper_k(consensus.delta, consensus.labels)}
    k = rules[settings.k] if isinstance(settings.k, str) else min(settings.k, max_k)
    return Clustering(
        scaling,
        profiles,
        clustered,
        consensus,
        silhouettes,
        neighbours,
        rules["stable"],
        rules["paper"],
        k,
    )
