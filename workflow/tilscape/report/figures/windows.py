"""Maps of the moving windows, and single windows with their K and L curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from tilscape.config.windows import WindowSettings
from tilscape.features.windows import Example
from tilscape.features.windows.envelopes import Curves
from tilscape.features.windows.rows import tiles_um
from tilscape.report import maps
from tilscape.report.style import (
    GREEN,
    GREY,
    INK,
    PAGE_INCHES,
    PALE,
    RED,
    SEQUENTIAL,
    log_axis,
    new_figure,
    p_text,
)
from tilscape.slide.roi import Roi


def _scale(values: pd.Series) -> Normalize:
    """Logarithmic over the middle 96% of the positive values, and at least 2.5-fold."""
    positive = values[values > 0]
    low, high = positive.quantile([0.02, 0.98]) if len(positive) else (1.0, 10.0)
    spare = max(2.5 * low / high, 1.0) ** 0.5
    return LogNorm(low / spare, high * spare)


def window_maps(
    slides: Sequence[tuple[Roi, pd.DataFrame]], columns: Mapping[str, str], settings: WindowSettings
) -> Figure:
    """A row of maps for each ROI and its windows; a column, with one scale, for each measure."""
    height = 0.7 + 2.7 * len(slides)
    figure, panels = new_figure(PAGE_INCHES, height, len(slides), len(columns), squeeze=False)
    colours = colormaps[SEQUENTIAL].with_extremes(bad=PALE)
    for stack, (column, label) in zip(panels.T, columns.items(), strict=True):
        norm = _scale(pd.concat([rows[column] for _, rows in slides]))
        for axes, (roi, rows) in zip(stack, slides, strict=True):
            corners_um = rows[["x0_um", "y0_um"]].to_numpy()
            tile, centres_um = tiles_um(corners_um, rows["whole_roi"].any(), roi, settings)
            tiles = PolyCollection(list(centres_um[:, None] + tile), cmap=colours, norm=norm)
            tiles.set(array=rows[column].clip(lower=norm.vmin), zorder=-1, antialiased=False)
            tiles.set(linewidth=0, rasterized=len(rows) > 200)
            axes.add_collection(tiles, autolim=False)
            maps.draw_area(axes, roi.tissue, edge=INK)
            maps.frame(axes, roi)
        bar = figure.colorbar(tiles, ax=stack, location="bottom", shrink=0.8, pad=0.01, aspect=25)
        bar.set_label(label)
        bar.set_ticks([float(f"{tick:.2g}") for tick in norm.inverse(np.linspace(0.06, 0.94, 5))])
        bar.minorticks_off()
        log_axis(bar.ax.xaxis)
    for axes, (roi, _) in zip(panels[:, 0], slides, strict=True):
        axes.set_title(maps.roi_title(roi.key), loc="left")
    figure.set_layout_engine("compressed")  # made for axes of fixed aspect
    return figure


def example_windows(roi: Roi, cell_type: str, examples: Sequence[Example]) -> Figure:
    """A row for each window: its cells, K, and L(r) − r with the envelopes."""
    figure, panels = new_figure(
        PAGE_INCHES, 0.3 + 2.8 * len(examples), len(examples), 3, squeeze=False
    )
    for (cells_axes, k_axes, l_axes), example in zip(panels, examples, strict=True):
        _window(cells_axes, roi, cell_type, example)
        _k_curves(k_axes, example)
        _l_curves(l_axes, example.curves, example.sample.all_um is not None)
    handles, labels = panels[0, 2].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
    return figure


def _window(axes: Axes, roi: Roi, cell_type: str, example: Example) -> None:
    shape, analysis = example.sample.window.shape, example.analysis
    own = replace(
        roi, tissue=shape, cells=roi.cells.take(shapely.intersects_xy(shape, roi.cells.xy_um))
    )
    maps.draw_area(axes, shape)
    maps.draw_cells(axes, own, cell_type, size=2.4)
    maps.frame(axes, own)
    p = analysis.p if example.sample.all_um is None else analysis.p_relabelled
    verdict = "Clustered" if analysis.fit else "Not called clustered"
    axes.set_title(f"{verdict}: R = {analysis.clark_evans_r:.2f}, {p_text(p)}")


def _k_curves(axes: Axes, example: Example) -> None:
    curves, fit = example.curves, example.analysis.fit
    axes.plot(curves.r_um, np.pi * curves.r_um**2, "--", color=INK, linewidth=0.8)
    axes.plot(curves.r_um, np.pi * curves.fitted**2, color=GREEN)
    axes.plot(curves.r_um, np.pi * curves.observed**2, color=RED, linewidth=1.1)
    axes.set(xlabel="r (µm)", ylabel="K(r) (µm²)")
    if fit:
        fitted = f"Thomas fit: σ = {fit.model.sigma_um:.3g} µm, μ = {fit.model.mu:.3g}"
        axes.set_title(fitted if fit.status == "ok" else f"Unidentifiable: {fit.status}")


def _l_curves(axes: Axes, curves: Curves, relabelled: bool) -> None:
    r_um, null, model = curves.r_um, curves.null, curves.model
    axes.plot(r_um, curves.observed - r_um, color=RED, linewidth=1.1, zorder=4, label="observed")
    axes.plot(r_um[[0, -1]], [0, 0], "--", color=INK, linewidth=0.8, label="uniform")
    name = "relabelled" if relabelled else "uniform"
    band: dict = {"color": GREY, "alpha": 0.35, "linewidth": 0, "label": f"95% of {name} patterns"}
    axes.fill_between(r_um, null.lower - r_um, null.upper - r_um, **band)
    axes.set(xlabel="r (µm)", ylabel="L(r) − r (µm)")
    if not np.isnan(curves.p_fit):
        axes.plot(r_um, curves.fitted - r_um, color=GREEN, label="Thomas fit")
        band |= {"color": GREEN, "alpha": 0.15, "label": "Dao-Genton envelope"}
        axes.fill_between(r_um, model.lower - r_um, model.upper - r_um, **band)
        axes.set_title(f"Goodness of fit: {p_text(curves.p_fit)}")
