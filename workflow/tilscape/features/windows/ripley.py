"""Ripley's K and L of the cells in a window."""

import math

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel
from tilscape.geometry.edges import isotropic_weights, look_around, make_outline
from tilscape.geometry.pairs import close_to, make_grid

STEPS = 512


def radii_um(n: int, area_um2: float, limit_um: float) -> Floats:
    """513 radii from 0 to the limit, or to where a circle holds 1,000 cells if that is less."""
    return np.linspace(0, min(limit_um, math.sqrt(1000 * area_um2 / math.pi / n)), STEPS + 1)


def ripley_k(xy_um: Floats, edges: Floats, area_um2: float, r_um: Floats) -> Floats:
    """K̂(r) = A / (n(n − 1)) × the isotropic weights of the ordered pairs at most r apart.

    `r_um` comes from `radii_um`. With under two cells there are no pairs, and K̂ is 0.
    """
    n = len(xy_um)
    return _weighted_pairs(xy_um, edges, r_um[-1]).cumsum() * (area_um2 / max(n * (n - 1), 1))


def besag_l(k_um2: Floats) -> Floats:
    """L = √(K / π), which is r for uniform cells and more for clustered ones."""
    return np.sqrt(k_um2 / np.pi)


@kernel
def _weighted_pairs(xy: Floats, edges: Floats, radius: float) -> Floats:
    """The weight of the pairs in each step of distance."""
    n, scale = len(xy), STEPS / radius
    grid, outline = make_grid(xy, radius / 4), make_outline(edges, radius)
    found, squared = np.empty(n, np.int64), np.empty(n)
    inverse, weights, step = np.empty(n), np.empty(n), np.empty(n, np.uint32)
    totals = np.zeros(STEPS + 1)
    for i in range(n):
        x, y = grid.x[i], grid.y[i]
        count = close_to(grid, x, y, radius, found, squared)
        for j in range(count):
            distance = math.sqrt(squared[j])
            inverse[j], step[j] = 1 / distance, min(np.ceil(distance * scale), float(STEPS))
        near, _, angle = look_around(outline, x, y)
        isotropic_weights(outline.near, near, angle, inverse, count, weights)
        for j in range(count):
            totals[step[j]] += weights[j] if found[j] != i else 0.0
    return totals
