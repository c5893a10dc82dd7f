"""Simulation envelopes of a summary curve, and the Dao-Genton test of a fitted model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from tilscape.base.arrays import Floats

Model = TypeVar("Model")
Pattern = TypeVar("Pattern")
LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Envelope:
    lower: Floats
    upper: Floats


def pointwise_envelope(curves: Floats) -> Envelope:
    """The band that a further curve leaves with 5% chance at any one radius. Needs 39 curves."""
    rank = int(LEVEL / 2 * (len(curves) + 1))
    ordered = np.sort(curves, axis=0)
    return Envelope(ordered[rank - 1], ordered[-rank])


def dao_genton(
    observed: Pattern,
    model: Model,
    simulate: Callable[[Model], Pattern],
    refit: Callable[[Pattern], Model],
    deviation: Callable[[Pattern, Model], float],
    simulations: int,
) -> tuple[float, float]:
    """The adjusted p value of a model fitted to `observed`, and the largest deviation it accepts.

    A plain Monte Carlo test hardly ever rejects a model fitted to the same data. Here its p is
    ranked among those of patterns simulated from the model, each refitted and tested in turn
    (Dao and Genton 2014). The second stage has one simulation
    fewer, so that p values do not tie. The deviation is the half-width of a 95% global envelope.
    """

    def rank(pattern: Pattern, fitted: Model, others: list[Pattern]) -> int:
        own = deviation(pattern, fitted)
        return 1 + sum(deviation(other, fitted) >= own for other in others)

    patterns = [simulate(model) for _ in range(simulations)]
    ranks = np.sort(
        [
            rank(pattern, fitted, [simulate(fitted) for _ in range(simulations - 1)])
            for pattern, fitted in zip(patterns, map(refit, patterns), strict=True)
        ]
    )
    plain_p = rank(observed, model, patterns) / (simulations + 1)
    p = (1 + np.count_nonzero(ranks / simulations < plain_p)) / (simulations + 1)
    critical_rank = ranks[int(LEVEL * (simulations + 1)) - 1]
    return p, sorted(deviation(pattern, model) for pattern in patterns)[-critical_rank]
