"""Agreement between readers, and among the cores of a patient."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, fdtri, stdtr

from tilscape.base.arrays import Floats, Ints
from tilscape.stats.contingency import expected_counts
from tilscape.stats.ranks import midranks
from tilscape.stats.regression import OK, Z_95, normal_p


@dataclass(frozen=True)
class Agreement:
    """An estimate with its 95% interval, and the p-value against no agreement beyond chance."""

    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan
    status: str = OK


def cohen_kappa(counts: Ints, weighted: bool = False) -> Agreement:
    """κ = (agreement − chance) / (1 − chance), from a square table of two readers' grades.

    Weighted, a disagreement costs the square of the number of grades between the readers. The
    variances are those of Fleiss, Cohen and Everitt (1969, doi:10.1037/h0028106).
    """
    if min(np.count_nonzero(counts.sum(axis=0)), np.count_nonzero(counts.sum(axis=1))) < 2:
        return Agreement(status="no variation")
    n, grades = counts.sum(), np.arange(len(counts))
    apart = np.subtract.outer(grades, grades) / grades[-1]
    credit = 1 - apart**2 if weighted else np.eye(len(counts))
    seen, by_chance = counts / n, expected_counts(counts) / n
    chance = (credit * by_chance).sum()
    kappa = ((credit * seen).sum() - chance) / (1 - chance)
    margins = np.add.outer(credit @ seen.sum(axis=0), seen.sum(axis=1) @ credit)

    def se(shares: Floats, value: float) -> float:
        influence = (credit - margins * (1 - value)) / (1 - chance)
        return math.sqrt((shares * (influence - (shares * influence).sum()) ** 2).sum() / n)

    half, null_se = Z_95 * se(seen, kappa), se(by_chance, 0)
    p = float(normal_p(kappa / null_se)) if null_se > 1e-12 else 1.0
    return Agreement(kappa, max(kappa - half, -1), min(kappa + half, 1), p)


def spearman(a: Floats, b: Floats) -> Agreement:
    """ρ of finite pairs, with the t test and Bonett and Wright's (2000) interval."""
    if len(a) < 4:
        return Agreement(status="fewer than 4 patients")
    if np.ptp(a) == 0 or np.ptp(b) == 0:
        return Agreement(status="no variation")
    rho = float(np.clip(np.corrcoef(midranks(a), midranks(b))[0, 1], -1 + 1e-15, 1 - 1e-15))
    t = abs(rho) * math.sqrt((len(a) - 2) / (1 - rho**2))
    z, half = math.atanh(rho), Z_95 * math.sqrt((1 + rho**2 / 2) / (len(a) - 3))
    return Agreement(rho, math.tanh(z - half), math.tanh(z + half), 2 * stdtr(len(a) - 2, -t))


def intraclass_correlation(values: Floats, group: Ints) -> Agreement:
    """ICC(1): the share of one value's variance that lies between groups, by one-way ANOVA.

    Groups of one are left out. The interval and test take the values to be normal, and unequal
    groups to have their effective size (Σm − Σm² / Σm) / (groups − 1).
    """
    repeated = np.bincount(group)[group] > 1
    values = values[repeated]
    _, group, sizes = np.unique(group[repeated], return_inverse=True, return_counts=True)
    if len(sizes) < 3:
        return Agreement(status="fewer than 3 patients with two values")
    if np.ptp(values) == 0:
        return Agreement(status="no variation")
    means = np.bincount(group, values) / sizes
    df = len(sizes) - 1, len(values) - len(sizes)
    between = sizes @ (means - values.mean()) ** 2 / df[0]
    within = max(((values - means[group]) ** 2).sum() / df[1], 1e-15 * between)
    f = between / within / np.array([1, fdtri(*df, 0.975), fdtri(*df, 0.025)])
    size = (len(values) - sizes @ sizes / len(values)) / df[0]
    estimate, lower, upper = (f - 1) / (f - 1 + size)
    return Agreement(estimate, lower, upper, fdtrc(*df, f[0]))


def pairwise_kappa(counts: Ints) -> Agreement:
    """Fleiss's κ for groups of any size, from a table of groups × labels with rows of 2 or more.

    Agreement is the mean over groups of the share of their pairs with one label. The interval and
    test come from the jackknife over groups.
    """
    n, sizes = len(counts), counts.sum(axis=1)
    if n < 3:
        return Agreement(status="fewer than 3 patients with two values")
    agree = (counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))
    shares = counts / sizes[:, None]
    chance = (shares.mean(axis=0) ** 2).sum()
    chance_without = (((shares.sum(axis=0) - shares) / (n - 1)) ** 2).sum(axis=1)
    if chance_without.max() > 1 - 1e-12:
        return Agreement(status="no variation")
    kappa = (agree.mean() - chance) / (1 - chance)
    without = ((agree.sum() - agree) / (n - 1) - chance_without) / (1 - chance_without)
    se = max(math.sqrt((n - 1) * without.var()), 1e-12)
    lower, upper = kappa - Z_95 * se, min(kappa + Z_95 * se, 1)
    return Agreement(kappa, lower, upper, float(normal_p(kappa / se)))
