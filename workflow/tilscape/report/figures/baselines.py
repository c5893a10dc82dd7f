"""One ROI, with what each baseline measures in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch

from tilscape.base.arrays import Floats
from tilscape.base.units import UM2_PER_MM2
from tilscape.config.baselines import BaselineSettings
from tilscape.features.baselines.cross import CrossCurves
from tilscape.features.baselines.values import Players
from tilscape.geometry.neighbours import nearest_distances
from tilscape.report import maps
from tilscape.report.style import (
    GREEN,
    GREY,
    INK,
    PAGE_INCHES,
    PALE,
    RED,
    REGION_COLOURS,
    new_figure,
    number_text,
)
from tilscape.slide.roi import Roi

CLOSE_UP_UM = 200.0


def _titled(axes: Axes, title: str, value: float, unit: str = "") -> None:
    axes.set_title(title if np.isnan(value) else f"{title}: {number_text(value)} {unit}".strip())


def what_baselines_measure(
    roi: Roi,
    cell_type: str,
    example: tuple[Players, Sequence[CrossCurves]],
    values: Mapping[str, float],
    settings: BaselineSettings,
) -> Figure:
    """The ROI; and if it has tumor and immune cells, a close-up and the G and L curves."""
    players, curves = example
    if not (curves and len(players.immune_um)):
        figure, axes = new_figure(5, 4.5)
        _overview(axes, roi, cell_type, values)
        return figure
    figure, panels = new_figure(PAGE_INCHES, 7.2, 2, 2, height_ratios=[1.9, 1])
    _overview(panels[0, 0], roi, cell_type, values)
    box = _close_up(panels[0, 1], roi, cell_type, players, settings)
    panels[0, 0].plot(*box.T, color=INK, linewidth=1)
    _titled(
        panels[0, 1], "Mean distance to the nearest tumor cell", values["nearest_tumor_um"], "µm"
    )
    _curves(panels[1], curves, values)
    return figure


def _overview(axes: Axes, roi: Roi, cell_type: str, values: Mapping[str, float]) -> None:
    tint = to_hex(to_rgba(REGION_COLOURS["tumor"], 0.25), keep_alpha=True)
    maps.draw_area(axes, roi.tissue)
    maps.draw_area(axes, roi.regions.tumor, fill=tint, edge="none")
    size = float(np.clip(130 / np.sqrt(len(roi.cells) + 1), 0.6, 3))
    handles: list = maps.draw_cells(axes, roi, cell_type, size)
    if not roi.regions.tumor.is_empty:
        handles.append(Patch(facecolor=tint, label="tumor region"))
    maps.frame(axes, roi)
    labels = [handle.get_label() for handle in handles]
    axes.legend(
        handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, handletextpad=0.3
    )
    _titled(axes, "Density", values["density_per_mm2"], "cells/mm²")


def _close_up(
    axes: Axes, roi: Roi, cell_type: str, players: Players, settings: BaselineSettings
) -> Floats:
    """Draw the surroundings of an immune cell that is fairly near the tumor; return their ring."""
    distance_um = nearest_distances(players.immune_um, players.tumor_um)
    chosen = np.argsort(distance_um, kind="stable")[len(distance_um) // 4]
    half_um = max(CLOSE_UP_UM / 2, 2 * settings.radius_um)
    low, high = np.reshape(roi.tissue.bounds, (2, 2))
    centre_um = np.clip(players.immune_um[chosen], low + half_um, high - half_um)
    box = shapely.box(*centre_um - half_um, *centre_um + half_um)

    def around(xy_um: Floats, reach_um: float) -> np.ndarray:
        return np.abs(xy_um - centre_um).max(axis=1) <= reach_um

    view = replace(roi, tissue=box, cells=roi.cells.take(around(roi.cells.xy_um, half_um)))
    _squares(axes, box.bounds, roi.tissue.bounds[:2], settings.square_um)
    tumor_um = players.tumor_um[around(players.tumor_um, distance_um[chosen] + 4 * half_um)]
    immune = shapely.points(players.immune_um[around(players.immune_um, half_um)])
    links = shapely.intersection(shapely.shortest_line(immune, shapely.multipoints(tumor_um)), box)
    segments = [shapely.get_coordinates(link) for link in links]
    axes.add_collection(LineCollection(segments, colors=INK, linewidths=0.7, zorder=1))
    maps.draw_cells(axes, view, cell_type, size=5)
    nearest_um = tumor_um[np.hypot(*(tumor_um - centre_um).T).argmin()]
    axes.add_patch(Circle(nearest_um, settings.radius_um, fill=False, color=INK, zorder=3))
    maps.frame(axes, view)
    return shapely.get_coordinates(box)


def _squares(axes: Axes, view: Sequence[float], origin_um: Sequence[float], side_um: float) -> None:
    """The Morisita-Horn grid where it crosses the view."""
    x0, y0, x1, y1 = view
    line: dict = {"color": PALE, "linewidth": 0.8, "zorder": 0}
    axes.vlines(np.arange(x0 + (origin_um[0] - x0) % side_um, x1, side_um), y0, y1, **line)
    axes.hlines(np.arange(y0 + (origin_um[1] - y0) % side_um, y1, side_um), x0, x1, **line)
    axes.plot([x0, x1, x1, x0, x0], [y0, y0, y1, y1, y0], color=INK, linewidth=1)


def _curves(
    panels: Sequence[Axes], curves: Sequence[CrossCurves], values: Mapping[str, float]
) -> None:
    (g_axes, l_axes), (every, stromal), r_um = panels, curves, curves[0].r_um
    uniform = -np.expm1(-np.pi * r_um**2 * values["density_per_mm2"] / UM2_PER_MM2)
    for axes, of_all, of_stromal, independent in (
        (g_axes, every.g["kaplan_meier"], stromal.g["kaplan_meier"], uniform),
        (l_axes, every.l_um["isotropic"], stromal.l_um["isotropic"], r_um),
    ):
        axes.fill_between(r_um, of_all, color=RED, alpha=0.15, linewidth=0)
        axes.plot(r_um, of_all, color=RED, label="all immune cells")
        axes.plot(r_um, of_stromal, color=GREEN, label="stromal ones")
        axes.plot(r_um, independent, "--", color=GREY, label="all, if placed at random")
        axes.set(xlabel="r (µm)", xlim=(0, r_um[-1]), ylim=(0, None))
    g_axes.set_ylabel("Share of tumor cells with\nan immune cell within r")
    l_axes.set_ylabel("L(r) (µm)")
    g_axes.legend(loc="upper left")
    _titled(g_axes, "Area under G-cross", values["g_cross_auc"], "µm")
    _titled(l_axes, "Area under L-cross", values["l_cross_auc"], "µm²")
