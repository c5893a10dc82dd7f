"""Windows as result tables and as a layer for the viewer."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.units import UM2_PER_MM2
from tilscape.config.windows import WindowSettings
from tilscape.features.seam import Columns
from tilscape.features.windows.analysis import NOT_CLUSTERED, TOO_FEW, Analysis, Sample
from tilscape.features.windows.envelopes import Curves
from tilscape.features.windows.layout import Window
from tilscape.features.windows.ripley import besag_l
from tilscape.slide.layers import Layer
from tilscape.slide.roi import Roi
from tilscape.stats.thomas import MEAN_DISTANCE_PER_SIGMA, RADIUS_95_PER_SIGMA

CURVE_STRIDE = 8  # the table keeps 65 of the 513 radii
CURVE_COLUMNS = (
    *("x0_um", "y0_um", "r_um", "k_um2", "l_um", "null_lower_um", "null_upper_um"),
    *("fitted_um", "fitted_lower_um", "fitted_upper_um"),
)
CATEGORIES = ("clustered", "clustered, fit not identifiable", NOT_CLUSTERED, TOO_FEW)


class Row(NamedTuple):
    x0_um: float
    y0_um: float
    whole_roi: bool
    area_um2: float
    n: int
    density_per_mm2: float
    clark_evans_r: float
    p: float
    p_relabelled: float
    status: str
    p_fit: float
    r_max_um: float = math.nan
    l_excess_um: float = math.nan
    kappa_per_um2: float = math.nan
    sigma_um: float = math.nan
    mu: float = math.nan
    contrast: float = math.nan
    mean_distance_um: float = math.nan
    radius_95_um: float = math.nan
    area_95_um2: float = math.nan


def window_row(sample: Sample, analysis: Analysis, curves: Curves | None) -> Row:
    window, n = sample.window, len(sample.immune_um)
    place = (window.x0_um, window.y0_um, window.whole_roi, window.area_um2)
    tests = (analysis.clark_evans_r, analysis.p, analysis.p_relabelled, analysis.status)
    per_mm2 = UM2_PER_MM2 * n / window.area_um2
    row = Row(*place, n, per_mm2, *tests, curves.p_fit if curves else math.nan)
    if analysis.curve:
        r_um, k_um2 = analysis.curve
        row = row._replace(r_max_um=r_um[-1], l_excess_um=(besag_l(k_um2) - r_um).mean())
    if not analysis.fit:
        return row
    model = analysis.fit.model
    return row._replace(
        **vars(model),
        contrast=analysis.fit.contrast,
        mean_distance_um=MEAN_DISTANCE_PER_SIGMA * model.sigma_um,
        radius_95_um=RADIUS_95_PER_SIGMA * model.sigma_um,
        area_95_um2=math.pi * (RADIUS_95_PER_SIGMA * model.sigma_um) ** 2,
    )


def window_table(rows: Sequence[Row]) -> Columns:
    numbers = {
        name: np.array([row[i] for row in rows], dtype=kind)
        for i, (name, kind) in enumerate(Row.__annotations__.items())
        if kind is not str
    }
    return numbers | {"status": [row.status for row in rows]}


def curve_rows(window: Window, curves: Curves) -> Floats:
    """A window's part of `curve_table`."""
    columns = (
        *(window.x0_um, window.y0_um, curves.r_um, np.pi * curves.observed**2, curves.observed),
        *(curves.null.lower, curves.null.upper),
        *(curves.fitted, curves.model.lower, curves.model.upper),
    )
    return np.array(np.broadcast_arrays(*columns))[:, ::CURVE_STRIDE].copy()


def curve_table(parts: Sequence[Floats]) -> Columns:
    columns = np.hstack([np.empty((len(CURVE_COLUMNS), 0)), *parts])
    return dict(zip(CURVE_COLUMNS, columns, strict=True))


def tiles_um(
    corners_um: Floats, whole_roi: bool, roi: Roi, settings: WindowSettings
) -> tuple[Floats, Floats]:
    """A ring and the centres to stamp it at. Windows overlap, so each shows one step of itself."""
    unit = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    if whole_roi:
        low, high = np.reshape(roi.tissue.bounds, (2, 2))
        return unit * (high - low), (low + high)[None] / 2
    return unit * settings.step_um, corners_um + settings.size_um / 2


def status_layer(rows: Sequence[Row], roi: Roi, settings: WindowSettings) -> Layer:
    known = {"ok": 0, NOT_CLUSTERED: 2, TOO_FEW: 3}
    codes = [known.get(row.status, 1) for row in rows]
    tile, centres_um = tiles_um(
        np.array([row[:2] for row in rows]), rows[0].whole_roi, roi, settings
    )
    return Layer("Moving windows (centres)", [tile], CATEGORIES, codes, centres_um)
