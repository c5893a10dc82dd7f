"""Feature selection by minimum redundancy and maximum relevance."""

import numpy as np

from tilscape.base.arrays import Floats, Ints

# A column that shares this much of its variance with a chosen one is a copy of it.
_COPY = 1 - 1e-9


def mutual_information(r_squared: Floats) -> Floats:
    """−½ ln(1 − ρ²), in nats: exact for Gaussian pairs, and blind to non-monotone dependence."""
    return -0.5 * np.log1p(-np.minimum(r_squared, _COPY))


def select_mrmr(x: Floats, labels: np.ndarray, count: int) -> Ints:
    """Up to `count` columns of the finite matrix `x`, in the order chosen, to predict `labels`.

    Each step takes the column whose information about the class, less its mean information about
    the columns already taken, is greatest (Peng, Long and Ding 2005, doi:10.1109/TPAMI.2005.159).
    ρ² with the class is the share of variance between classes, which for two is Pearson's ρ².
    Constant columns and copies of a chosen one are never taken. A tie goes to the earlier column.
    """
    free = np.ptp(x, axis=0) > 0
    unit = x - x.mean(axis=0)
    unit /= np.where(free, np.linalg.norm(unit, axis=0), np.inf)
    members = (np.unique(labels)[:, None] == labels).astype(float)
    between = ((members @ unit) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
    relevance, redundancy = mutual_information(between), np.zeros(x.shape[1])
    chosen: list[int] = []
    while len(chosen) < count and free.any():
        merit = np.round(relevance - redundancy / max(len(chosen), 1), 12)
        chosen.append(int(np.argmax(np.where(free, merit, -np.inf))))
        shared = (unit[:, chosen[-1]] @ unit) ** 2
        redundancy += mutual_information(shared)
        free &= shared < _COPY
    return np.array(chosen, dtype=np.int64)
