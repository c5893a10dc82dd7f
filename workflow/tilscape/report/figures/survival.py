"""Survival and cumulative incidence by group, with numbers at risk."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tilscape.base.arrays import Bools, Floats
from tilscape.report.style import new_figure
from tilscape.stats import survival

MOST_BANDS = 3  # more than this hide each other
MOST_MARKS = 150  # censoring marks a curve
NAME_WIDTH = 30  # characters a line


def kaplan_meier(
    time: Floats,
    event: Bools,
    group: np.ndarray,
    colours: Mapping[str, str],
    time_unit: str,
    *,
    title: str = "",
    note: str = "",
    competing: Bools | None = None,
) -> Figure:
    """A curve for each group in `colours` that has patients, in that order.

    `note` is for a test's result. With `competing` events, the curves are cumulative incidence.
    """
    time, event, group = np.asarray(time, float), np.asarray(event, bool), np.asarray(group)
    members = {name: group == name for name in colours if (group == name).any()}
    wrapped = any(len(name) > NAME_WIDTH for name in members)
    table_inches = 0.2 + (0.27 if wrapped else 0.17) * len(members)
    figure, (axes, table) = new_figure(
        5, 3.1 + table_inches, 2, height_ratios=[2.4, table_inches], sharex=True
    )
    curves = {name: survival.kaplan_meier(time[m], event[m]) for name, m in members.items()}
    for name, m in members.items():
        if competing is None:
            _draw_survival(axes, curves[name], colours[name], band=len(members) <= MOST_BANDS)
        else:
            times, risk = survival.cumulative_incidence(time[m], event[m], competing[m])
            axes.step(np.append(0, times), np.append(0, risk), where="post", color=colours[name])
    end = time.max(initial=0.0) or 1.0
    ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(0, end))
    ticks = ticks[ticks <= end * (1 + 1e-9)]
    axes.set(xlim=(-0.06 * end, 1.04 * end), xticks=ticks, ylim=(0, 1.03))
    axes.set_xlabel(f"Time ({time_unit})")
    axes.set_ylabel("Share free of the event" if competing is None else "Cumulative incidence")
    axes.set_title(textwrap.fill(title, 44), loc="center")
    axes.tick_params(labelbottom=True)
    axes.text(0.03, 0.03 if competing is None else 0.92, note, transform=axes.transAxes)
    _draw_at_risk(table, curves, colours, ticks)
    return figure


def _draw_survival(axes: Any, curve: survival.Curve, colour: str, band: bool) -> None:
    corners = (curve.events > 0) | (curve.time == curve.time[-1])
    times = np.append(0, curve.time[corners])
    axes.step(times, np.append(1, curve.survival[corners]), where="post", color=colour)
    if band:
        lower, upper = (np.append(1, end[corners]) for end in (curve.lower, curve.upper))
        axes.fill_between(times, lower, upper, step="post", color=colour, alpha=0.13, linewidth=0)
    censored = curve.censored > 0
    if censored.sum() <= MOST_MARKS:
        marks = curve.time[censored], curve.survival[censored]
        axes.plot(*marks, "|", color=colour, markersize=4, markeredgewidth=0.7)


def _draw_at_risk(
    axes: Any, curves: Mapping[str, survival.Curve], colours: Mapping[str, str], ticks: Floats
) -> None:
    """The numbers at risk, whose coloured row names are the legend."""
    axes.set_axis_off()
    axes.set_ylim(len(curves) - 0.4, -1.4)
    beside = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center", "size": 7.5}
    axes.text(-0.02, -1, "At risk", weight="bold", **beside)
    for row, (name, curve) in enumerate(curves.items()):
        label = textwrap.fill(name, NAME_WIDTH, max_lines=2, placeholder="…")
        axes.text(-0.02, row, label, color=colours[name], linespacing=0.85, **beside)
        for tick, count in zip(ticks, curve.at_risk_at(ticks), strict=True):
            axes.text(tick, row, str(count), ha="center", va="center", size=7.5, in_layout=False)
