"""Recall and precision of a cell detector, from counts in sample boxes."""

import math
from dataclasses import dataclass

from tilscape.base.arrays import Ints


@dataclass(frozen=True)
class Rate:
    estimate: float = math.nan
    se: float = math.nan  # taking cells as independent
    se_boxes: float = math.nan  # taking boxes as independent


def pooled_rate(hits: Ints, totals: Ints) -> Rate:
    """p = Σx / Σm over b boxes, with two standard errors.

    The binomial one, √(p(1 − p) / Σm), is that of Gong et al. (2019). It is too small when errors
    gather in some boxes, as misses do in crowded tissue. That of a ratio estimator,
    √(b / (b − 1) × Σ(x − pm)²) / Σm, allows for this.
    """
    total, boxes = totals.sum(), len(totals)
    if not total:
        return Rate()
    p = hits.sum() / total
    squares = ((hits - p * totals) ** 2).sum()
    se_boxes = (
        math.sqrt(squares * boxes / (boxes - 1)) / total if (totals > 0).sum() > 1 else math.nan
    )
    return Rate(p, math.sqrt(p * (1 - p) / total), se_boxes)
