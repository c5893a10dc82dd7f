"""What a cohort of a given size can detect, in two-sided tests."""

import math

from scipy.special import ndtr, ndtri


def freedman_power(events: float, hazard_ratio: float, alpha: float) -> float:
    """The power of a log-rank test between two equal groups with this many events in all."""
    shift = math.sqrt(events) * abs(hazard_ratio - 1) / (hazard_ratio + 1)
    return float(ndtr(shift - ndtri(1 - alpha / 2)))


def detectable_between_halves(events: float, alpha: float, power: float) -> float:
    """The smallest hazard ratio over 1 at which `freedman_power` reaches `power`, if any does."""
    z, root = ndtri(1 - alpha / 2) + ndtri(power), math.sqrt(events)
    return float((root + z) / (root - z)) if root > z else math.nan


def detectable_per_sd(information: float, alpha: float, power: float) -> float:
    """The smallest detectable ratio for one standard deviation: exp((z_α + z_power) / √I).

    I is the number of events for a hazard ratio, and n·p·(1 - p) for an odds ratio. It assumes a
    feature unrelated to the model's other terms, and is optimistic otherwise.
    """
    z = ndtri(1 - alpha / 2) + ndtri(power)
    return math.exp(z / math.sqrt(information)) if information > 0 else math.nan
