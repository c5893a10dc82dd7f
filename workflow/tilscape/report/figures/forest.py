"""Estimates with their intervals, a row each."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tilscape.report.style import GREY, INK, PAGE_INCHES, new_figure

WIDEST_RATIO = 50.0  # an interval is drawn no further from 1 than this


def forest(
    panels: Mapping[str, pd.DataFrame], axis_label: str, *, null: float = 1.0, log: bool = True
) -> Figure:
    """Titled panels side by side, which share their rows and scale.

    Each table has `label`, `estimate`, `lower` and `upper`; and optionally `colour`, and a `note`
    that follows the numbers, or stands alone where there is no estimate.
    """
    first = next(iter(panels.values()))
    figure, grid = new_figure(
        PAGE_INCHES if len(panels) > 1 else 8,
        0.9 + 0.27 * len(first),
        columns=2 * len(panels),
        width_ratios=[1, 1.35 if len(panels) > 1 else 0.8] * len(panels),
    )
    limits = _limits(pd.concat(panels.values()), null, log)
    for (title, rows), axes, beside in zip(panels.items(), grid[::2], grid[1::2], strict=True):
        _draw_intervals(axes, rows, limits, null, log)
        _write_numbers(beside, rows, log)
        axes.set(title=title, xlabel=axis_label)
    labels = [textwrap.fill(label, 48, max_lines=2, placeholder="…") for label in first["label"]]
    grid[0].set_yticks(range(len(first)), labels, size=7.5, linespacing=0.9)
    return figure


def _limits(rows: pd.DataFrame, null: float, log: bool) -> tuple[float, float]:
    ends = rows[["estimate", "lower", "upper"]].to_numpy(float)
    ends = np.append(ends[np.isfinite(ends)], null)
    if log:
        ends = np.clip(ends, 1 / WIDEST_RATIO, WIDEST_RATIO)
        return min(ends.min() / 1.1, 0.65), max(ends.max() * 1.1, 1.55)
    margin = 0.05 * np.ptp(ends) or 0.05
    return ends.min() - margin, ends.max() + margin


def _draw_intervals(
    axes: Any, rows: pd.DataFrame, limits: tuple[float, float], null: float, log: bool
) -> None:
    y, colours = np.arange(len(rows)), list(rows.get("colour", [INK] * len(rows)))
    axes.axvline(null, color=GREY, linewidth=0.8, linestyle="--")
    axes.hlines(y, rows["lower"].clip(*limits), rows["upper"].clip(*limits), colors=colours)
    axes.scatter(rows["estimate"], y, c=colours, marker="s", s=22, zorder=3)
    beyond = (rows["lower"] < limits[0]).to_numpy(), (rows["upper"] > limits[1]).to_numpy()
    for limit, cut, arrow in zip(limits, beyond, "<>", strict=True):
        if cut.any():
            own = np.array(colours)[cut]
            axes.scatter([limit] * cut.sum(), y[cut], 16, own, marker=arrow, clip_on=False)
    axes.set(xlim=limits, ylim=(len(rows) - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    if log:
        span = limits[1] / limits[0]
        above = np.array([1.5] if span < 4 else [2, 4] if span < 30 else [5, 25])
        ticks = [tick for tick in (*(1 / above), 1, *above) if limits[0] <= tick <= limits[1]]
        axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{tick:.2g}" for tick in ticks])
        axes.minorticks_off()


def ratio_text(ratio: float) -> str:
    """A hazard or odds ratio, which is never rounded to zero."""
    if not 0.001 <= ratio < 1000:
        return "<0.001" if ratio < 1 else ">1000"
    return f"{ratio:.2f}" if 0.1 <= ratio < 10 else f"{ratio:.3f}" if ratio < 1 else f"{ratio:.0f}"


def _write_numbers(axes: Any, rows: pd.DataFrame, log: bool) -> None:
    axes.set_axis_off()
    axes.set_ylim(len(rows) - 0.5, -0.5)
    text = ratio_text if log else "{:.3f}".format
    for y, row in enumerate(rows.to_dict("records")):
        value, lower, upper = (text(row[key]) for key in ("estimate", "lower", "upper"))
        numbers = "" if np.isnan(row["lower"]) else f"{value} ({lower} to {upper})  "
        axes.text(0, y, numbers + row.get("note", ""), va="center", size=7.5, in_layout=False)
