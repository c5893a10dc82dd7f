"""Each patient's spread of a measure, with patients in order of immune density."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from tilscape.base.arrays import Floats
from tilscape.report.style import BLUE, GREY, INK, PAGE_INCHES, RED, SKY, log_axis, new_figure

MOST_ABREAST = 4  # so few patients leave room for the panels side by side
MOST_NAMED = 60
MOST_BOXES = 200
LONGEST_NAME = 14
HOW_TO_READ = (
    "Patients are in order of overall density. A box spans a patient's quartiles, with the median "
    "as a line, the mean as an orange dot and whiskers from the 5th to the 95th percentile. Beyond "
    f"{MOST_BOXES} patients, a box pools neighbours in that order."
)


def boxes_by_patient(
    rows: pd.DataFrame,
    columns: Mapping[str, str],
    density: pd.Series,
    log: bool = False,
) -> Figure:
    """A panel of box plots for each column, by its axis label. `HOW_TO_READ` is for the caption.

    `rows` has a `patient` column, and `density` (cells/mm², by patient) says who is shown and in
    what order. With `log` the axes are logarithmic, but for a linear stretch down to any zeros.
    """
    density = density.dropna().sort_index().sort_values(kind="stable")
    per_box = max(1, -(-len(density) // MOST_BOXES))
    box_of = pd.Series(np.arange(len(density)) // per_box, index=density.index)
    box = box_of.reindex(rows["patient"]).to_numpy(float)
    abreast = len(density) <= MOST_ABREAST
    layout = (2.4, 1, len(columns)) if abreast else (0.9 + 1.45 * len(columns), len(columns), 1)
    figure, panels = new_figure(PAGE_INCHES, *layout, sharex=True, squeeze=False)
    for axes, (column, label) in zip(panels.flat, columns.items(), strict=True):
        values = rows[column].to_numpy(float)
        shown = np.isfinite(values + box)
        axes.set_ylabel(label)
        if shown.any():
            _boxes(axes, pd.Series(values[shown], box[shown]), len(density) > MOST_NAMED)
            if log:
                _logarithmic(axes, values[shown])
        else:
            axes.text(0.5, 0.5, "No values", color=GREY, ha="center", transform=axes.transAxes)
            axes.set_yticks([])
    for axes in panels[-1]:
        _patient_axis(axes, density, per_box)
    figure.align_ylabels()
    return figure


def _boxes(axes: Axes, values: pd.Series, crowded: bool) -> None:
    """All the boxes as four artists, whatever their number."""
    groups = values.groupby(level=0)
    low, q1, median, q3, high = (
        groups.quantile(np.array([0.05, 0.25, 0.5, 0.75, 0.95])).unstack().T.values
    )
    mean = groups.mean()
    x, half = mean.index.to_numpy(), 0.38
    corners = np.array([(x - half, q1), (x + half, q1), (x + half, q3), (x - half, q3)])
    axes.vlines(x, low, high, color=GREY, linewidth=0.4 if crowded else 0.8, zorder=1)
    boxes = PolyCollection(list(corners.transpose(2, 0, 1)), facecolors=SKY, edgecolors=BLUE)
    boxes.set(linewidth=0 if crowded else 0.6, zorder=2)
    axes.add_collection(boxes)
    axes.hlines(median, x - half, x + half, color=INK, linewidth=1.1, zorder=3)
    axes.plot(
        x, mean, "o", color=RED, markersize=1.6 if crowded else 3, markeredgewidth=0, zorder=4
    )


def _logarithmic(axes: Axes, values: Floats) -> None:
    if values.min() > 0:
        axes.set_yscale("log")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
    elif values.any():
        linear = 10 ** np.ceil(np.log10(values[values > 0].min()))
        axes.set_yscale("symlog", linthresh=linear, linscale=0.5)
        axes.autoscale_view()
    axes.minorticks_off()
    log_axis(axes.yaxis)


def _patient_axis(axes: Axes, density: pd.Series, per_box: int) -> None:
    """Name the patients while their names fit; after that, give their densities."""
    boxes = -(-len(density) // per_box)
    axes.set_xlim(-1, boxes)
    if len(density) <= MOST_NAMED:
        cut = LONGEST_NAME - 1
        names = [n if len(n) <= LONGEST_NAME else f"…{n[-cut:]}" for n in map(str, density.index)]
        upright = boxes > 8 or 1 < boxes <= MOST_ABREAST
        axes.set_xticks(range(boxes), names, rotation=90 * upright, fontsize=7)
        axes.set_xlabel("Patients, by increasing density" if boxes > 1 else "Patient")
        return
    at = np.linspace(0, boxes - 1, 11).round().astype(int)
    typical = density.groupby(np.arange(len(density)) // per_box).median().to_numpy()
    axes.set_xticks(
        at, [f"{value:,.0f}" if value >= 10 else f"{value:.2g}" for value in typical[at]]
    )
    pooled = f", {per_box} to a box" if per_box > 1 else ""
    axes.set_xlabel(f"Overall density (cells/mm²) of {len(density):,} patients in order{pooled}")
