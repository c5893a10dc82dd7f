"""One window after another: test for clustering, estimate K, and fit the Thomas process."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.seeds import stream
from tilscape.config.windows import WindowSettings
from tilscape.features.windows.clark_evans import clark_evans, relabelling_p
from tilscape.features.windows.layout import Window, cells_in, find_windows
from tilscape.features.windows.ripley import radii_um, ripley_k
from tilscape.slide.roi import Roi
from tilscape.stats.thomas_fit import ThomasFit, fit_thomas

TOO_FEW, NOT_CLUSTERED = "too few cells", "not clustered"


@dataclass(frozen=True, eq=False)
class Sample:
    """A window and its cells, sorted by x."""

    window: Window
    immune_um: Floats
    all_um: Floats | None  # the cells to relabel; none where the Z test decides
    seed: int

    def rng(self, purpose: str) -> np.random.Generator:
        """The window's own stream, so that the report can redo it alone."""
        return stream(self.seed, purpose, self.window.x0_um, self.window.y0_um)


@dataclass(frozen=True, eq=False)
class Analysis:
    status: str
    clark_evans_r: float = math.nan
    p: float = math.nan
    p_relabelled: float = math.nan
    curve: tuple[Floats, Floats] | None = None  # r in µm, and K̂(r) in µm²
    fit: ThomasFit | None = None


def samples(
    roi: Roi, cell_type: str, settings: WindowSettings, rng: np.random.Generator
) -> Iterator[Sample]:
    """The ROI's windows. Untyped cells could not have been called immune, so none is relabelled.

    Nor is a file of immune types alone, whose other cells gather in the same aggregates.
    """
    immune = roi.cells.of_type(cell_type)
    others = roi.cells.typed & ~immune
    relabel = settings.test == "auto" and others.any() and not roi.single_type
    rows = np.flatnonzero(immune | others if relabel else immune)
    xy_um, immune = roi.cells.xy_um.take(rows, axis=0), immune[rows]
    windows, seed = find_windows(roi.tissue, settings), int(rng.integers(2**63))
    for window, inside in zip(windows, cells_in(windows, xy_um, settings.size_um), strict=True):
        all_um = xy_um.take(inside, axis=0) if relabel else None
        yield Sample(window, xy_um.take(inside[immune[inside]], axis=0), all_um, seed)


def analyse(sample: Sample, settings: WindowSettings) -> Analysis:
    """The window's tests and K, and its Thomas fit if it is clustered."""
    window, xy_um = sample.window, sample.immune_um
    if len(xy_um) < settings.min_cells:
        return Analysis(TOO_FEW)
    ratio, p = clark_evans(xy_um, window.area_um2)
    relabelled = math.nan
    if sample.all_um is not None:
        rng = sample.rng("relabelling")
        relabelled = relabelling_p(xy_um, sample.all_um, settings.relabellings, settings.alpha, rng)
    r_um = radii_um(len(xy_um), window.area_um2, settings.radius_um)
    k_um2 = ripley_k(xy_um, window.edges, window.area_um2, r_um)
    if (p if sample.all_um is None else relabelled) > settings.alpha:
        return Analysis(NOT_CLUSTERED, ratio, p, relabelled, (r_um, k_um2))
    fit = fit_thomas(k_um2, r_um[-1], len(xy_um) / window.area_um2)
    return Analysis(fit.status, ratio, p, relabelled, (r_um, k_um2), fit)
