"""Minimum-contrast fit of the Thomas process to Ripley's K."""

import math
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel
from tilscape.stats.thomas import Thomas

MU_BOUNDS = (0.01, 1e6)
SIGMA_BOUNDS = (0.002, 10.0)  # as multiples of the largest radius
AT_BOUND, TOO_WIDE = "fit ran to a bound", "σ exceeds the largest radius"


@dataclass(frozen=True)
class ThomasFit:
    model: Thomas
    contrast: float
    status: str  # "ok", or why the fit is not identifiable


def fit_thomas(
    k_um2: Floats, r_max_um: float, per_um2: float, widest: float = SIGMA_BOUNDS[1]
) -> ThomasFit:
    """Minimise the mean of (K̂^¼ − K^¼)² over κ and σ; μ is the density over κ.

    `k_um2` is K̂ at evenly spaced radii from 0 to `r_max_um`, and σ is at most `widest` times that.
    Where σ exceeds the radii only κσ² is determined, so κ, σ and μ mean little.
    """
    # In units of the largest radius, the parameters are log(1/κ) and log σ.
    cells = per_um2 * r_max_um**2
    bounds = np.log([[mu / cells for mu in MU_BOUNDS], [SIGMA_BOUNDS[0], widest]])
    contrast, height, width = _minimise(np.sqrt(np.sqrt(k_um2 / r_max_um**2)), bounds)
    kappa_per_um2 = math.exp(-height) / r_max_um**2
    model = Thomas(kappa_per_um2, math.exp(width) * r_max_um, per_um2 / kappa_per_um2)
    at_bound = np.abs(bounds - [[height], [width]]).min() < 0.01  # a ridge may end just short
    status = AT_BOUND if at_bound else TOO_WIDE if width > 0 else "ok"
    return ThomasFit(model, contrast * r_max_um, status)


@kernel
def _contrast(root: Floats, height: float, width: float) -> tuple[float, ...]:
    """The contrast, then the gradient (2 terms) and normal matrix (3) of a Gauss-Newton step."""
    step = 1 / (len(root) - 1)
    excess, rate = math.exp(height), step * step / (4 * math.exp(2 * width))
    # exp(−rate·k²) by recurrence, to spare an exponential at every radius.
    tail, factor, growth = 1.0, math.exp(-rate), math.exp(-2 * rate)
    total, gh, gw, hh, hw, ww = root[0] ** 2, 0.0, 0.0, 0.0, 0.0, 0.0
    for k in range(1, len(root)):
        tail, factor = (tail * factor, factor * growth) if tail > 1e-20 else (0.0, 0.0)
        model = math.pi * (k * step) ** 2 + excess * (1 - tail)
        model_root = math.sqrt(math.sqrt(model))
        slope, error = excess * model_root / (4 * model), root[k] - model_root
        by_height, by_width = slope * (1 - tail), -2 * slope * tail * rate * k * k
        total += error * error
        gh, gw = gh + error * by_height, gw + error * by_width
        hh, hw, ww = hh + by_height**2, hw + by_height * by_width, ww + by_width**2
    return total / len(root), gh, gw, hh, hw, ww


@kernel
def _descend(
    root: Floats, bounds: Floats, height: float, width: float, tolerance: float
) -> tuple[float, float, float]:
    """Levenberg-Marquardt within the bounds: the contrast and parameters at a local minimum."""
    best, damping = _contrast(root, height, width), 1e-4
    for _ in range(200):
        contrast, gh, gw, hh, hw, ww = best
        if (height == bounds[0, 0] and gh < 0) or (height == bounds[0, 1] and gh > 0):
            gh, hw = 0.0, 0.0
        if (width == bounds[1, 0] and gw < 0) or (width == bounds[1, 1] and gw > 0):
            gw, hw = 0.0, 0.0
        hh, ww = hh * (1 + damping) + 1e-100, ww * (1 + damping) + 1e-100
        up, out = (gh * ww - gw * hw) / (hh * ww - hw**2), (gw * hh - gh * hw) / (hh * ww - hw**2)
        size = max(abs(up), abs(out))
        if not size > tolerance:
            break
        next_height = min(max(height + up / max(size, 1.0), bounds[0, 0]), bounds[0, 1])
        next_width = min(max(width + out / max(size, 1.0), bounds[1, 0]), bounds[1, 1])
        trial = _contrast(root, next_height, next_width)
        if trial[0] < contrast:
            best, height, width, damping = trial, next_height, next_width, max(damping / 10, 1e-10)
        else:
            damping = max(damping * 10, 1e-3)
    return best[0], height, width


@kernel
def _minimise(root: Floats, bounds: Floats) -> tuple[float, float, float]:
    """The contrast can have several minima: descend from four widths, then refine the best."""
    coarse = np.empty((len(root) - 1) // 8 + 1)
    for k in range(len(coarse)):
        coarse[k] = root[8 * k]
    best = (np.inf, 0.0, 0.0)
    for sigma in (0.02, 0.08, 0.25, 0.8):
        k = min(int(2 * sigma * len(coarse)) + 1, len(coarse) - 1)
        excess = coarse[k] ** 4 - math.pi * (k / (len(coarse) - 1)) ** 2
        height = min(max(math.log(max(excess, sigma * sigma)), bounds[0, 0]), bounds[0, 1])
        _, height, width = _descend(coarse, bounds, height, math.log(sigma), 1e-2)
        contrast = _contrast(root, height, width)[0]
        if contrast < best[0]:
            best = (contrast, height, width)
    return _descend(root, bounds, best[1], best[2], 1e-5)
