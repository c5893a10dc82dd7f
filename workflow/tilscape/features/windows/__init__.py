"""Moving windows: density, clustering and a Thomas fit in overlapping squares of tissue."""

from dataclasses import dataclass

import numpy as np

from tilscape.config.windows import WindowSettings
from tilscape.features.seam import Measurement
from tilscape.features.windows.analysis import NOT_CLUSTERED, Analysis, Sample, analyse, samples
from tilscape.features.windows.envelopes import Curves, simulate_curves
from tilscape.features.windows.patients import features, pool, summarise
from tilscape.features.windows.rows import (
    curve_rows,
    curve_table,
    status_layer,
    window_row,
    window_table,
)
from tilscape.slide.roi import Roi

__all__ = ["example", "features", "measure", "pool", "summarise"]

EXAMPLE_CANDIDATES = 200


def measure(
    roi: Roi, cell_type: str, settings: WindowSettings, rng: np.random.Generator
) -> Measurement:
    """A row for each window, and its curves if envelopes were asked for."""
    rows, parts = [], []
    for sample in samples(roi, cell_type, settings, rng):
        analysis = analyse(sample, settings)
        curves = None
        if settings.envelopes and (
            curves := simulate_curves(sample, analysis, settings.simulations)
        ):
            parts.append(curve_rows(sample.window, curves))
        rows.append(window_row(sample, analysis, curves))
    tables = {"windows": window_table(rows), "window_curves": curve_table(parts)}
    return Measurement(tables, [status_layer(rows, roi, settings)] if rows else [])


@dataclass(frozen=True, eq=False)
class Example:
    sample: Sample
    analysis: Analysis
    curves: Curves


def example(
    roi: Roi, cell_type: str, settings: WindowSettings, rng: np.random.Generator
) -> list[Example]:
    """A typical fitted window and a typical unclustered one, where there are such, with envelopes.

    Typical is the median μ, or else Clark-Evans ratio, among up to 200 windows spread over the ROI.
    """
    tested = [
        sample
        for sample in samples(roi, cell_type, settings, rng)
        if len(sample.immune_um) >= settings.min_cells
    ]
    done = [(s, analyse(s, settings)) for s in tested[:: 1 + len(tested) // EXAMPLE_CANDIDATES]]
    done.sort(key=lambda pair: pair[1].fit.model.mu if pair[1].fit else pair[1].clark_evans_r)
    fitted = [p for p in done if p[1].status == "ok"] or [p for p in done if p[1].fit]
    unclustered = [p for p in done if p[1].status == NOT_CLUSTERED]
    chosen = [group[len(group) // 2] for group in (fitted, unclustered) if group]
    return [
        Example(sample, analysis, curves)
        for sample, analysis in chosen
        if (curves := simulate_curves(sample, analysis, settings.simulations))
    ]
