"""The Thomas process: Poisson parents, each with a Poisson number of Gaussian offspring."""

import math
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats

MEAN_DISTANCE_PER_SIGMA = math.sqrt(math.pi / 2)  # the mean of a Rayleigh distribution
RADIUS_95_PER_SIGMA = math.sqrt(2 * math.log(20))  # and its 95th percentile


@dataclass(frozen=True)
class Thomas:
    kappa_per_um2: float  # clusters in unit area
    sigma_um: float  # standard deviation of a cell about its centre, along each axis
    mu: float  # cells in a cluster

    def k_um2(self, r_um: Floats) -> Floats:
        """Ripley's K(r) = πr² + (1 − exp(−r² / 4σ²)) / κ."""
        return np.pi * r_um**2 - np.expm1(-(r_um**2) / (4 * self.sigma_um**2)) / self.kappa_per_um2

    def sample(self, area: BaseGeometry, rng: np.random.Generator) -> Floats:
        """A pattern in the area, with the offspring of parents up to 4σ outside it."""
        low, high = np.reshape(area.bounds, (2, 2))
        margin_um = 4 * self.sigma_um
        count = rng.poisson(self.kappa_per_um2 * np.prod(high - low + 2 * margin_um))
        parents = rng.uniform(low - margin_um, high + margin_um, (count, 2))
        centres = np.repeat(parents, rng.poisson(self.mu, count), axis=0)
        xy_um = centres + rng.normal(0, self.sigma_um, centres.shape)
        return xy_um[shapely.contains_xy(area, xy_um)]
