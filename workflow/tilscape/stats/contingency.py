"""Tests on a table of counts, with no empty row. Statistics also take a stack of such tables."""

from collections.abc import Callable

import numpy as np

from tilscape.base.arrays import Floats, Ints

SHUFFLES = 9999


def expected_counts(counts: Ints) -> Floats:
    """Under independence of rows and columns."""
    rows, columns = counts.sum(axis=-1, keepdims=True), counts.sum(axis=-2, keepdims=True)
    return rows * columns / rows.sum(axis=-2, keepdims=True)


def adjusted_residuals(counts: Ints) -> Floats:
    """(observed − expected) over its standard error: about standard normal under independence."""
    expected, n = expected_counts(counts), counts.sum()
    variance = expected * np.outer(1 - counts.sum(axis=1) / n, 1 - counts.sum(axis=0) / n)
    return (counts - expected) / np.sqrt(np.where(variance > 0, variance, np.inf))


def cochran_armitage(counts: Ints) -> Floats:
    """The extended statistic: do unordered rows differ in their mean over ordered columns?

    The columns score 1, 2, 3 and so on. It is n times the share of the scores' variance that lies
    between rows, and χ² on rows − 1 degrees of freedom. With two columns it is Pearson's.
    """
    score = np.arange(counts.shape[-1])
    shares = counts.sum(axis=-2, keepdims=True) / counts.sum(axis=(-2, -1), keepdims=True)
    centred = score - (shares * score).sum(axis=-1, keepdims=True)
    between = ((counts * centred).sum(axis=-1) ** 2 / counts.sum(axis=-1)).sum(axis=-1)
    return between / (shares * centred**2).sum(axis=(-2, -1))


def pearson(counts: Ints) -> Floats:
    """Σ (observed − expected)² / expected, over the columns that are not empty."""
    expected = expected_counts(counts)
    return ((counts - expected) ** 2 / np.where(expected > 0, expected, 1)).sum(axis=(-2, -1))


def is_sparse(counts: Ints) -> bool:
    """Whether χ² is a poor guide to p: some count is expected to be under five."""
    return bool(expected_counts(counts)[:, counts.any(axis=0)].min() < 5)


def shuffled_p(
    statistic: Callable[[Ints], Floats], counts: Ints, rng: np.random.Generator
) -> float:
    """The share of random tables with these margins, and this one, whose statistic is as large."""
    from scipy.stats import random_table

    used = counts.any(axis=0)
    tables = np.zeros((SHUFFLES, *counts.shape), dtype=np.int64)
    draw = random_table(counts.sum(axis=1), counts.sum(axis=0)[used])
    tables[:, :, used] = draw.rvs(SHUFFLES, method="patefield", random_state=rng)
    return (1 + (statistic(tables) >= statistic(counts) - 1e-9).sum()) / (1 + SHUFFLES)
