"""The receiver operating characteristic of a score, where higher means positive."""

import numpy as np

from tilscape.base.arrays import Bools, Floats
from tilscape.stats.ranks import midranks
from tilscape.stats.survival import Concordance


def area_under_roc(score: Floats, positive: Bools) -> Concordance:
    """The chance that a positive outscores a negative, ties counting half. It needs one of each.

    The influences are scaled so that their norm is the standard error of DeLong, DeLong and
    Clarke-Pearson (1988, doi:10.2307/2531595), for one area or for a difference of two.
    """
    ranks, influence = midranks(score), np.zeros(len(score))
    beaten = (ranks[positive] - midranks(score[positive])) / (~positive).sum()
    beaten_by = 1 - (ranks[~positive] - midranks(score[~positive])) / positive.sum()
    for rows, placed in ((positive, beaten), (~positive, beaten_by)):
        influence[rows] = (placed - placed.mean()) / np.sqrt(
            max(len(placed) * (len(placed) - 1), 1)
        )
    return Concordance(float(beaten.mean()), influence)


def sensitivity_at(false_positive_rate: Floats, score: Floats, positive: Bools) -> Floats:
    """The ROC curve's height. Tied scores give a slope, and a vertical step counts at its top."""
    level = np.unique(-score, return_inverse=True)[1]
    false, true = (
        np.append(0, np.cumsum(np.bincount(level, rows))) / rows.sum()
        for rows in (~positive, positive)
    )
    return np.interp(false_positive_rate, false, true)
