"""Which metrics vary with the array, patient or core rather than with the tissue."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc

from tilscape.base.arrays import Floats


def nested_anova(means: Floats, classes: NDArray, levels: Sequence[NDArray]) -> Floats:
    """(levels, metrics): the p value of each random effect, after the fixed effect of class.

    A row of `means` is one class in one core; pixels are not independent, and are not counted.
    `levels` label the rows from the outermost in. With sequential sums of squares, each level's
    mean square is tested against the next one's, and the last against the class × core
    interaction: exact for a balanced design, and approximate otherwise. A level that cannot be
    told from its neighbours has p = 1.
    """
    factors, fits = [classes], [_residual(means, [classes])]
    for level in levels:
        factors.append(level)
        fits.append(_residual(means, factors))
    fits.append((np.zeros(means.shape[1]), 0))
    terms = [(i, a[0] - b[0], a[1] - b[1]) for i, (a, b) in enumerate(pairwise(fits))]
    p = np.ones((len(levels), means.shape[1]))
    for (i, squares, df), (_, below, df_below) in pairwise(term for term in terms if term[2]):
        ratio = (squares.clip(0) / df) / np.maximum(below / df_below, 1e-12)
        p[i] = fdtrc(df, df_below, ratio)
    return p


def _residual(values: Floats, factors: Sequence[NDArray]) -> tuple[Floats, int]:
    """The sum of squares that these factors leave, and its degrees of freedom."""
    design = np.hstack([factor[:, None] == np.unique(factor) for factor in factors]).astype(float)
    effects, _, rank, _ = np.linalg.lstsq(design, values, rcond=1e-10)
    return ((values - design @ effects) ** 2).sum(axis=0), len(values) - int(rank)
