"""A window's L curve against simulations of no clustering and of its fitted model."""

import math
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.features.windows.analysis import Analysis, Sample
from tilscape.features.windows.layout import Window
from tilscape.features.windows.ripley import besag_l, ripley_k
from tilscape.geometry.scatter import uniform_points
from tilscape.stats.envelopes import Envelope, dao_genton, pointwise_envelope
from tilscape.stats.thomas import Thomas
from tilscape.stats.thomas_fit import fit_thomas

NULL_SIMULATIONS = 79


@dataclass(frozen=True, eq=False)
class Curves:
    """Curves of L(r) in µm. Those of the model are missing unless its fit is identifiable."""

    r_um: Floats
    observed: Floats
    null: Envelope  # pointwise
    fitted: Floats
    model: Envelope  # global
    p_fit: float


def simulate_curves(sample: Sample, analysis: Analysis, simulations: int) -> Curves | None:
    """Envelopes of a window that was tested. The null is the one that its test decided on."""
    if analysis.curve is None:
        return None
    (r_um, k_um2), window, rng = analysis.curve, sample.window, sample.rng("envelopes")
    patterns = (_null_pattern(sample, rng) for _ in range(NULL_SIMULATIONS))
    null = np.array([ripley_k(xy_um, window.edges, window.area_um2, r_um) for xy_um in patterns])
    fitted, p_fit, width_um = np.full(len(r_um), math.nan), math.nan, math.nan
    if analysis.fit and analysis.status == "ok":
        model, observed = analysis.fit.model, (len(sample.immune_um), k_um2)
        fitted = besag_l(model.k_um2(r_um))
        p_fit, width_um = _test_fit(window, r_um, observed, model, simulations, rng)
    band = Envelope(np.maximum(fitted - width_um, 0), fitted + width_um)
    return Curves(r_um, besag_l(k_um2), pointwise_envelope(besag_l(null)), fitted, band, p_fit)


def _null_pattern(sample: Sample, rng: np.random.Generator) -> Floats:
    n = len(sample.immune_um)
    if sample.all_um is None:
        return uniform_points(sample.window.shape, n, rng)
    return rng.choice(sample.all_um, n, replace=False)


Pattern = tuple[int, Floats]  # the number of cells, and their K̂


def _test_fit(
    window: Window,
    r_um: Floats,
    observed: Pattern,
    model: Thomas,
    simulations: int,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """The Dao-Genton test on the largest gap between L̂ and the model's L."""

    def simulate(model: Thomas) -> Pattern:
        xy_um = model.sample(window.shape, rng)
        return len(xy_um), ripley_k(xy_um, window.edges, window.area_um2, r_um)

    def refit(pattern: Pattern) -> Thomas:
        # Only identifiable fits are tested, so refits keep σ within the radii too.
        n, k_um2 = pattern
        return fit_thomas(k_um2, r_um[-1], max(n, 1) / window.area_um2, widest=1.0).model

    def deviation(pattern: Pattern, model: Thomas) -> float:
        return np.abs(besag_l(pattern[1]) - besag_l(model.k_um2(r_um))).max()

    return dao_genton(observed, model, simulate, refit, deviation, simulations)
