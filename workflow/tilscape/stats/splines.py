"""Restricted cubic splines: smooth curves that are straight beyond their outer knots."""

from collections.abc import Sequence

import numpy as np

from tilscape.base.arrays import Floats


def spline_knots(values: Floats) -> Floats:
    """Up to four distinct knots, at the 5th, 35th, 65th and 95th percentiles."""
    return np.unique(np.quantile(values, [0.05, 0.35, 0.65, 0.95]))


def spline_basis(values: Floats, knots: Sequence[float]) -> Floats:
    """The values themselves, then a column for each knot beyond the second, in the same unit."""
    if len(knots) < 3:
        return values[:, None]
    t = np.asarray(knots)
    cubes = np.maximum(values[:, None] - t, 0.0) ** 3
    tails = cubes[:, [-2]] * (t[-1] - t[:-2]) - cubes[:, [-1]] * (t[-2] - t[:-2])
    curved = (cubes[:, :-2] - tails / (t[-1] - t[-2])) / (t[-1] - t[0]) ** 2
    return np.column_stack([values, curved])
