"""Whether there are subtypes at all: consensus clustering finds stable-looking groups in noise."""

from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.cohort.subtypes.clustering import Clustering, cluster, obstacle, sample
from tilscape.config.tipc import TipcSettings

NULL_COHORTS = 19  # so that a cohort with no groups beats them all at most once in 20
MOST_PATIENTS = 300


class Support(NamedTuple):
    """Shares of pairs with an ambiguous consensus, each at its cohort's own chosen k."""

    ambiguous: float
    ambiguous_null: float  # the least among the Gaussian cohorts
    supported: bool


def _ambiguous(clustering: Clustering) -> float:
    return float(clustering.consensus.ambiguous[clustering.k - 2])


def gaussian_like(z: Floats, rng: np.random.Generator) -> Floats:
    """As many rows, from one Gaussian with the covariance of the centred `z`, singular or not."""
    return rng.standard_normal((len(z), len(z))) @ z / np.sqrt(len(z) - 1)


def find_support(found: Clustering, settings: TipcSettings, rng: np.random.Generator) -> Support:
    """Compare the cohort, or a sample of it, with Gaussian cohorts that are treated alike."""
    if len(found.profiles) > MOST_PATIENTS:
        profiles = found.profiles[sample(len(found.profiles), MOST_PATIENTS, rng)]
        if obstacle(profiles, settings):
            return Support(np.nan, np.nan, False)
        found = cluster(profiles, settings, rng)
    z = found.scaling.apply(found.profiles)
    null = min(
        _ambiguous(cluster(gaussian_like(z, rng), settings, rng)) for _ in range(NULL_COHORTS)
    )
    return Support(_ambiguous(found), null, _ambiguous(found) < null)
