"""The lasso for any likelihood, as in glmnet: minimise -log L / n + λ Σ |β|.

Give it z-scored columns. `penalised` is false for an intercept.
"""

from collections.abc import Callable, Sequence

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.jit import kernel
from tilscape.stats.regression import Objective


@kernel
def _descend(start: Floats, gradient: Floats, information: Floats, penalty: Floats) -> Floats:
    """Coordinate descent on the quadratic approximation to the likelihood at `start`."""
    beta, slope = start.copy(), gradient.copy()
    for _ in range(1000):
        largest = 0.0
        for j in range(len(beta)):
            if information[j, j] < 1e-10:
                continue
            pull = slope[j] + information[j, j] * beta[j]
            shrunk = pull - min(max(pull, -penalty[j]), penalty[j])
            change = shrunk / information[j, j] - beta[j]
            beta[j] += change
            for k in range(len(beta)):
                slope[k] -= information[j, k] * change
            largest = max(largest, abs(change))
        if largest < 1e-7:
            break
    return beta


def _solve(objective: Objective, beta: Floats, penalty: Floats) -> Floats:
    """Proximal Newton steps from `beta`, halved where they overshoot."""
    value, gradient, information = objective(beta)
    for _ in range(50):
        step = _descend(beta, gradient, information, penalty) - beta
        while np.abs(step).max() > 1e-4:
            trial = objective(beta + step)
            if trial[0] - penalty @ np.abs(beta + step) >= value - penalty @ np.abs(beta):
                break
            step /= 2
        else:
            return beta + step
        beta = beta + step
        value, gradient, information = trial
    return beta


def lasso_path(objective: Objective, n: int, penalised: Bools, lambdas: Sequence[float]) -> Floats:
    """The coefficients at each λ, a row each. Falling λ is quickest."""
    path = [np.zeros(len(penalised))]
    for strength in lambdas:
        path.append(_solve(objective, path[-1], np.where(penalised, n * strength, 0.0)))
    return np.array(path[1:])


def cross_validated_lasso(
    objective_of: Callable[[Bools], Objective], penalised: Bools, fold: Ints
) -> tuple[float, Floats]:
    """The λ with the best cross-validated likelihood, and the coefficients there.

    `objective_of` gives the likelihood of some rows. A fold scores the likelihood of all rows less
    that of its training rows, which suits Cox's risk sets (Verweij and van Houwelingen).
    """
    n = len(fold)
    whole = objective_of(np.ones(n, dtype=bool))
    empty = lasso_path(whole, n, penalised, [1e6])[0]
    largest = np.abs(whole(empty)[1][penalised]).max() / n
    lambdas = list(1.001 * largest * np.logspace(0, -2, 25))
    score = np.zeros(len(lambdas))
    for held_out in np.unique(fold):
        training = objective_of(fold != held_out)
        path = lasso_path(training, int((fold != held_out).sum()), penalised, lambdas)
        score += [whole(beta)[0] - training(beta)[0] for beta in path]
    best = int(np.argmax(score))
    return lambdas[best], lasso_path(whole, n, penalised, lambdas[: best + 1])[-1]
