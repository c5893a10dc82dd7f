"""The ellipse of a normal distribution fitted to points."""

import math

from tilscape.base.arrays import Floats


def semi_axes(xy: Floats, level: float) -> tuple[float, float]:
    """The long and short half-axes, √(λ χ²), of the contour that holds `level` of the distribution.

    λ are the eigenvalues of the sample covariance (n − 1), and χ² = −2 ln(1 − level).
    """
    centred = xy - xy.mean(axis=0)
    (xx, both), (_, yy) = (centred.T @ centred / (len(xy) - 1)).tolist()
    mean, gap = (xx + yy) / 2, math.hypot((xx - yy) / 2, both)
    chi_squared = -2 * math.log1p(-level)
    return math.sqrt((mean + gap) * chi_squared), math.sqrt(max(0, mean - gap) * chi_squared)
