"""Limits on a feature's values, so that one or two patients cannot lead a regression."""

import numpy as np

from tilscape.base.arrays import Floats

FENCE = 3  # interquartile ranges; normal values pass it about twice in a million


def outer_fences(values: Floats) -> tuple[float, float]:
    """Tukey's outer fences: Q1 − 3·IQR and Q3 + 3·IQR.

    Where the middle half share one value, as when most tumors have no cluster, those would leave
    a constant. The fences are then those of the other values, widened to hold the shared one.
    """
    q1, q3 = np.quantile(values, [0.25, 0.75])
    if q1 < q3 or (values == q1).all():
        return q1 - FENCE * (q3 - q1), q3 + FENCE * (q3 - q1)
    lower, upper = outer_fences(values[values != q1])
    return min(lower, q1), max(upper, q1)
