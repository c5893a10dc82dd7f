"""Subtypes against clinical variables, features by stage, and agreement."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tilscape.report.style import BLUE, DIVERGING, INK, PAGE_INCHES, PALE, SEQUENTIAL, new_figure

STRONGEST_RESIDUAL = 4.0
MOST_LEGEND_ROWS = 6


def _wrapped(labels: Iterable[str], width: int) -> list[str]:
    return [textwrap.fill(label, width, max_lines=2, placeholder="…") for label in labels]


def stacked_bars(shares: Mapping[str, pd.DataFrame]) -> Figure:
    """A titled panel for each table of subtypes × levels. All have the same subtypes."""
    subtypes = next(iter(shares.values())).index
    legend_rows = min(MOST_LEGEND_ROWS, max(table.shape[1] for table in shares.values()))
    bars, below = 0.9 + 0.3 * len(subtypes), 0.1 + 0.16 * legend_rows
    width = min(PAGE_INCHES, 2.2 + 2.2 * len(shares))
    figure, grid = new_figure(
        width, bars + below, 2, len(shares), height_ratios=[bars - 0.8, below], squeeze=False
    )
    for axes, key, (title, table) in zip(*grid, shares.items(), strict=True):
        colours = mpl.colormaps[SEQUENTIAL](np.linspace(0.9, 0.1, table.shape[1]))
        starts = table.cumsum(axis=1) - table
        handles = [
            axes.barh(range(len(table)), table[level], left=starts[level], color=colour)
            for level, colour in zip(table.columns, colours, strict=True)
        ]
        axes.set(xlim=(0, 1), ylim=(len(table) - 0.5, -0.5), yticks=[], title=title)
        axes.set_xticks([0, 0.5, 1], ["0", "50", "100%"])
        columns = -(-table.shape[1] // MOST_LEGEND_ROWS)
        labels = _wrapped(table.columns, 22)
        legend = key.legend(handles, labels, loc="upper center", ncols=columns, borderaxespad=0)
        legend.set_in_layout(False)
        key.set_axis_off()
    grid[0, 0].set_yticks(range(len(subtypes)), _wrapped(subtypes, 26))
    return figure


def residual_map(residuals: pd.DataFrame) -> Figure:
    """A heat map of levels (rows) × subtypes (columns)."""
    rows, columns = residuals.shape
    figure, axes = new_figure(min(PAGE_INCHES, 4 + 0.9 * columns), 1.3 + 0.22 * rows)
    limit = STRONGEST_RESIDUAL
    image = axes.imshow(residuals, cmap=DIVERGING, vmin=-limit, vmax=limit, aspect="auto")
    labels = [textwrap.fill(name, 12) for name in residuals.columns]
    axes.set_xticks(range(columns), labels, size=7.5)
    axes.set_yticks(range(rows), [name[:60] for name in residuals.index], size=7.5)
    figure.colorbar(image, label="Adjusted residual", extend="both", aspect=max(8, 1.5 * rows))
    return figure


def stage_boxes(summaries: Mapping[str, pd.DataFrame]) -> Figure:
    """A titled panel for each table of levels with their percentiles."""
    width = min(PAGE_INCHES, 0.6 + 2.6 * len(summaries))
    figure, grid = new_figure(width, 3.1, columns=len(summaries), squeeze=False)
    names = {"p5": "whislo", "median": "med", "p95": "whishi"}
    for axes, (title, rows) in zip(grid[0], summaries.items(), strict=True):
        axes.bxp(
            rows.rename(columns=names).to_dict("records"),
            showfliers=False,
            patch_artist=True,
            boxprops={"facecolor": PALE, "edgecolor": INK},
            medianprops={"color": BLUE, "linewidth": 2},
        )
        pairs = zip(_wrapped(rows["level"], 10), rows["patients"], strict=True)
        axes.set_xticks(np.arange(len(rows)) + 1, [f"{level}\n({n})" for level, n in pairs], size=7)
        axes.set_title(title, size=8)
    return figure


def grade_table(counts: pd.DataFrame, reader: str, other_reader: str) -> Figure:
    """The number of patients for each grade of one reader (rows) and of the other (columns)."""
    figure, axes = new_figure(4, 3.4)
    axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
    for (row, column), count in np.ndenumerate(counts.to_numpy()):
        colour = "white" if count > 0.6 * counts.to_numpy().max() else INK
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    axes.set_xticks(range(counts.shape[1]), _wrapped(counts.columns, 10))
    axes.set_yticks(range(len(counts)), _wrapped(counts.index, 10))
    axes.set(xlabel=other_reader, ylabel=reader)
    return figure


def core_agreement(correlations: Mapping[str, pd.Series]) -> Figure:
    """A row of dots for each label's features, with a bar at their median."""
    figure, axes = new_figure(7, 0.9 + 0.3 * len(correlations))
    for row, values in enumerate(correlations.values()):
        _strip(axes, row, np.sort(values.to_numpy()))
    lowest = min(0.0, *(values.min() for values in correlations.values()))
    axes.set(xlim=(lowest - 0.03, 1.03), ylim=(len(correlations) - 0.5, -0.5))
    axes.set_yticks(range(len(correlations)), _wrapped(correlations, 30))
    axes.set_xlabel("Intraclass correlation of a patient's ROIs")
    return figure


def _strip(axes: Any, row: int, values: np.ndarray) -> None:
    offsets = np.resize([0.0, -0.2, 0.1, -0.1, 0.2], len(values))
    axes.plot(values, row + offsets, "o", color=BLUE, alpha=0.5, markersize=3.5, markeredgewidth=0)
    axes.vlines(np.median(values), row - 0.35, row + 0.35, color=INK)
