"""TIPC's fractions by subtype, hexagon size and grid."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tilscape.base.arrays import Floats
from tilscape.features.tipc.categories import CATEGORIES, SHIFTS, category_titles
from tilscape.report.figures.tipc_maps import CATEGORY_COLOURS
from tilscape.report.style import DIVERGING, GREY, INK, PAGE_INCHES, PALE, new_figure

Z_LIMIT = 2.5
LINEAR_PER_MM2 = 10  # the density axis is linear below this, so that zero can be shown
DENSITY_LABEL = "cells per mm²"


def _density_axis(axes: Axes, name: str, density: pd.Series) -> None:
    getattr(axes, f"set_{name}scale")("symlog", linthresh=LINEAR_PER_MM2, linscale=0.4)
    getattr(axes, f"{name}axis").set_major_formatter("{x:,.0f}")
    low, high = 0.6 * density.min(), max(1.5 * density.max(), LINEAR_PER_MM2)
    if density.notna().any():
        # Whole decades below, so that a narrow range still has two ticks.
        floor = 10 ** np.floor(np.log10(low)) if low > LINEAR_PER_MM2 else -1
        axes.set(**{f"{name}lim": (floor, max(high, 10 * floor))})


def heat_map(patients: pd.DataFrame, z: Floats, partner: str, colours: Mapping[str, str]) -> Figure:
    """A column for each patient, in the order given; `z` is by patient, grid and category."""
    n, grids = len(patients), len(SHIFTS)
    figure, (top, strip, main) = new_figure(
        PAGE_INCHES, 4.2, 3, sharex=True, height_ratios=[4, 0.8, 12]
    )
    rows = z.transpose(2, 1, 0).reshape(-1, n)
    image = main.imshow(
        rows, cmap=DIVERGING, vmin=-Z_LIMIT, vmax=Z_LIMIT, aspect="auto", interpolation="none"
    )
    main.set_yticks(np.arange(len(CATEGORIES)) * grids + grids // 2, category_titles(partner))
    main.hlines(np.arange(grids, len(rows), grids) - 0.5, -0.5, n - 0.5, "white", linewidth=1)
    main.set(xticks=[], xlabel=f"{n:,} patients", xlim=(-0.5, n - 0.5))
    figure.colorbar(image, ax=main, label="z-score", extend="both", pad=0.01, fraction=0.03)

    sizes = patients.groupby("name", sort=False).size()
    starts, fills = sizes.cumsum() - sizes - 0.5, [colours[name] for name in sizes.index]
    strip.barh(0, sizes, left=starts, color=fills, edgecolor="white", linewidth=0.5)
    strip.set_axis_off()
    main.vlines(starts.iloc[1:], -0.5, len(rows) - 0.5, INK, linewidth=0.7)
    top.plot(patients["density"].to_numpy(), ".", color=INK, markersize=2.5, rasterized=n > 500)
    top.set_ylabel(DENSITY_LABEL)
    _density_axis(top, "y", patients["density"])

    label = patients["name"].mask(patients["outlier"], "outliers")
    counts = label.groupby(label, sort=False).size()
    handles = [Patch(color=colours.get(k, GREY), label=f"{k} ({v:,})") for k, v in counts.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 3))
    return figure


def _by_subtype(
    axes: Axes, patients: pd.DataFrame, column: str, colours: Mapping[str, str]
) -> None:
    """A row of dots and a box for each subtype, with the outliers together in the last."""
    label = patients["name"].mask(patients["outlier"], "outliers")
    groups = {str(name): v.dropna() for name, v in patients[column].groupby(label, sort=False)}
    for row, (name, values) in enumerate(groups.items()):
        spread = 0.6 * (np.arange(len(values)) * 0.618034 % 1 - 0.5)
        (dots,) = axes.plot(values, row + spread, "o", color=colours.get(name, GREY), alpha=0.7)
        dots.set(markersize=3.5, markeredgewidth=0, rasterized=len(patients) > 500)
        if len(values):
            lower, median, upper = np.percentile(values, [25, 50, 75])
            x = [median, upper, upper, lower, lower, median, median]
            y = row + 0.36 * np.array([1, 1, -1, -1, 1, 1, -1])
            axes.plot(x, y, color=INK, linewidth=0.8)
    axes.set_yticks(range(len(groups)), list(groups))
    axes.set_ylim(len(groups) - 0.4, -0.6)


def _height(patients: pd.DataFrame) -> float:
    return 1.0 + 0.36 * (patients.loc[~patients["outlier"], "name"].nunique() + 1)


def density_by_subtype(
    patients: pd.DataFrame, cell_type: str, colours: Mapping[str, str]
) -> Figure:
    figure, axes = new_figure(0.75 * PAGE_INCHES, _height(patients))
    _by_subtype(axes, patients, "density", colours)
    _density_axis(axes, "x", patients["density"])
    axes.set_xlabel(f"{cell_type} {DENSITY_LABEL}")
    return figure


def votes(patients: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    """How firmly a frozen model assigned each patient. The far ones lie in the shade."""
    figure, (left, right) = new_figure(PAGE_INCHES, _height(patients), 1, 2, sharey=True)
    _by_subtype(left, patients, "vote_share", colours)
    _by_subtype(right, patients, "distance", colours)
    left.set(xlim=(0, 1.04), xlabel="share of the neighbours' vote")
    right.set(xlim=(0, None), xlabel="distance to the nearest training patient (z-scores)")
    if patients["far"].any():
        nearest_far = patients.loc[patients["far"], "distance"].min()
        right.axvspan(0.99 * nearest_far, right.get_xlim()[1], color=PALE, zorder=0, linewidth=0)
    return figure


def trends(means: pd.DataFrame, sizes: pd.DataFrame, hex_um: float, partner: str) -> Figure:
    """Mean fractions against size and against shift, and the two criteria for a size."""
    figure, (by_size, by_shift, criteria) = new_figure(PAGE_INCHES, 3.2, 1, 3)
    over_sizes = 100 * means.groupby("hex_um")[list(CATEGORIES)].mean()
    over_shifts = 100 * means[means["hex_um"] == hex_um].set_index("shift")[list(CATEGORIES)]
    handles = []
    for category, colour in zip(CATEGORIES, CATEGORY_COLOURS, strict=True):
        style = {"color": colour, "marker": "o", "markersize": 4}
        handles += by_size.plot(over_sizes[category], **style)
        by_shift.plot(list(over_shifts.index), over_shifts[category].to_numpy(), **style)
    by_size.axvline(hex_um, color=GREY, linestyle=":")
    by_size.set(xlabel="hexagon side (µm)", ylabel="occupied hexagons (%)", ylim=(0, None))
    by_shift.set(xlabel=f"grid, at {hex_um:g} µm", ylim=by_size.get_ylim())
    figure.legend(handles, category_titles(partner), loc="outside upper center", ncols=6)

    x, y = sizes["category_iqr_percent"], sizes["shift_sd_percent"]
    criteria.scatter(x, y, s=22, c=np.where(sizes["hex_um"] == hex_um, INK, PALE), edgecolors=INK)
    for size, *place in zip(sizes["hex_um"], x, y, strict=True):
        criteria.annotate(f"{size:g}", place, (4, 4), textcoords="offset points")
    criteria.margins(0.15)
    criteria.set_xlabel("interquartile range of categories (%)")
    criteria.set_ylabel("standard deviation over grids (%)")
    return figure
