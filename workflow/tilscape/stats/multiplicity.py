"""P-values adjusted for the number of tests. Missing ones stay missing and are not counted."""

import numpy as np

from tilscape.base.arrays import Floats


def benjamini_hochberg(p: Floats) -> Floats:
    """The least false discovery rate at which each test is significant."""
    p = np.asarray(p, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q


def bonferroni(p: Floats) -> Floats:
    """Each p times the number of tests, at most 1."""
    p = np.asarray(p, dtype=float)
    return np.minimum(p * np.count_nonzero(~np.isnan(p)), 1.0)
