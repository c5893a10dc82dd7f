"""How an association changes with the settings: subtypes over size × k, and Morisita-Horn."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from tilscape.report.style import DIVERGING, GREY, INK, PAGE_INCHES, PALE, new_figure, p_text

MOST_LABELS = 100  # cells of the grid that have room for a p-value
DOTS_END = 0.68  # the share of a cell's width that its subtypes take


def stability_grid(subtypes: pd.DataFrame, measure: str, alpha: float) -> Figure:
    """A cell for each size and k, with a dot a subtype, in the order of the rows.

    Columns: `hex_um, k, chosen, reference, n, estimate, p`, and the solution's `overall_p`.
    """
    sizes_um, column = np.unique(subtypes["hex_um"], return_inverse=True)
    cells = subtypes.assign(column=column).groupby(["column", "k"])
    slot = DOTS_END / cells.size().max()
    dots = subtypes.assign(x=column + 0.04 + slot * (cells.cumcount() + 0.5))
    ks = np.unique(subtypes["k"])
    figure, axes = new_figure(PAGE_INCHES, 1.0 + 0.3 * max(np.ptp(ks) + 1, 5))
    widest_points = min(15.0, 1.3 * slot * 590 / len(sizes_um))
    area = widest_points**2 * np.maximum(dots["n"] / dots["n"].max(), 0.12)
    _draw_dots(axes, dots.assign(area=area), measure, alpha)
    for (x, k), cell in cells[["overall_p", "chosen"]].first().iterrows():
        if cell["chosen"]:
            axes.add_patch(Rectangle((x + 0.01, k - 0.46), 0.98, 0.92, fill=False, color=INK))
        if cells.ngroups <= MOST_LABELS and len(sizes_um) <= 6 and pd.notna(cell["overall_p"]):
            colour = INK if cell["overall_p"] <= alpha else GREY
            text = p_text(cell["overall_p"]).replace(" ", "")
            axes.text(x + 0.98, k, text, ha="right", va="center", size=6.5, color=colour)
    axes.vlines(np.arange(1, len(sizes_um)), ks[0] - 0.5, ks[-1] + 0.5, color=PALE, linewidth=0.8)
    axes.set_xticks(np.arange(len(sizes_um)) + 0.5, [f"{size:g}" for size in sizes_um])
    axes.set(xlim=(0, len(sizes_um)), ylim=(ks[-1] + 0.6, ks[0] - 0.6), yticks=ks)
    axes.set(xlabel="Hexagon side (µm)", ylabel="Clusters asked for (k)")
    return figure


def _draw_dots(axes: Any, dots: pd.DataFrame, measure: str, alpha: float) -> None:
    reference, fitted = dots[dots["reference"]], dots[dots["estimate"].notna()]
    failed = dots[~dots["reference"] & dots["estimate"].isna()]
    axes.scatter(
        reference["x"], reference["k"], 0.7 * reference["area"], GREY, marker="s", linewidths=0
    )
    axes.scatter(failed["x"], failed["k"], 16, GREY, marker="x", linewidths=0.8)
    marks = axes.scatter(
        fitted["x"],
        fitted["k"],
        fitted["area"],
        fitted["estimate"].to_numpy(),
        cmap=DIVERGING,
        norm=LogNorm(1 / 6, 6),
        edgecolors=np.where(fitted["p"] <= alpha, INK, PALE),
        linewidths=0.9,
    )
    bar = axes.figure.colorbar(marks, label=measure.capitalize(), extend="both", pad=0.015)
    bar.set_ticks([0.2, 0.5, 1, 2, 5], labels=["0.2", "0.5", "1", "2", "5"])
    bar.minorticks_off()


def cutoff_scan(points: pd.DataFrame, alpha: float) -> Figure:
    """A panel for each `panel` and a colour for each `square_um`, from `morisita_horn_scan`."""
    panels = list(points.groupby("panel", sort=False))
    figure, grid = new_figure(PAGE_INCHES, 3.0, 1, len(panels), sharey=True, squeeze=False)
    colours = {size: f"C{i}" for i, size in enumerate(np.unique(points["square_um"]))}
    for (title, rows), axes in zip(panels, grid[0], strict=True):
        rows = rows.assign(height=-np.log10(rows["fdr"].clip(lower=1e-300)))
        for (size, half), line in rows.groupby(["square_um", "half"], sort=False):
            style = ".-" if half == "discovery" else ".--"
            axes.plot(line["percentile"], line["height"], style, color=colours[size], lw=1, ms=3)
        both = rows[rows["replicated"]]
        axes.scatter(
            both["percentile"], both["height"], 30, "none", edgecolors=INK, lw=0.6, zorder=3
        )
        axes.axhline(-np.log10(alpha), color=GREY, linestyle=":")
        axes.set(title=title, xlabel="Cut-off (percentile in the discovery half)")
    grid[0, 0].set(ylabel="−log10 false discovery rate", ylim=(0, None))
    lines = [Line2D([], [], color=colour, label=f"{size:g} µm") for size, colour in colours.items()]
    figure.legend(handles=lines, loc="outside right upper", title="Square")
    return figure
