"""The choice of a hexagon size, from the counts alone."""

from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Bools, Floats
from tilscape.config.tipc import TipcSettings
from tilscape.features.tipc.fractions import Fractions


class SizeCriteria(NamedTuple):
    """A value for each size. Smaller is better."""

    category_iqr_percent: Floats
    shift_sd_percent: Floats
    score: Floats


def size_criteria(mean_percent: Floats) -> SizeCriteria:
    """From percentages by size, grid and category: how uneven the categories are, how much the
    grids disagree, and the sum of the two after scaling each to 0–1 over the sizes."""
    lower, upper = np.percentile(mean_percent.mean(axis=1), [25, 75], axis=1)
    uneven, unsteady = upper - lower, mean_percent.std(axis=1, ddof=1).mean(axis=1)
    scaled = [(values - values.min()) / (np.ptp(values) or 1) for values in (uneven, unsteady)]
    return SizeCriteria(uneven, unsteady, scaled[0] + scaled[1])


def choose_size(fractions: Fractions, among: Bools, settings: TipcSettings) -> float:
    """The configured size, or else the best on these patients; the smaller on a tie."""
    if settings.hex_um != "auto":
        return settings.hex_um
    best = size_criteria(fractions.mean_percent(among)).score.argmin() if among.any() else 0
    return float(fractions.sizes_um[best])
