"""How stable TIPC's subtypes are over resamples, k and hexagon size."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from tilscape.report.figures.subtypes import subtype_colours
from tilscape.report.style import BLUE, INK, ORANGE, PAGE_INCHES, SEQUENTIAL, new_figure


def _matrix(axes: Axes, matrix: pd.DataFrame, colours: Mapping[int, str]) -> None:
    n = matrix["row"].max() + 1
    values = matrix["consensus"].to_numpy().reshape(n, n)
    image = axes.imshow(values, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    sizes = matrix["subtype"].iloc[::n].value_counts().sort_index()
    starts, fills = sizes.cumsum() - sizes - 0.5, [colours[subtype] for subtype in sizes.index]
    axes.barh(-0.5 - 0.04 * n, sizes, height=0.05 * n, left=starts, color=fills)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5 - 0.07 * n))
    axes.set(frame_on=False, xlabel=f"{n} patients")
    axes.figure.colorbar(image, ax=axes, label="consensus", ticks=[0, 0.5, 1], pad=0.02)


def _cdf(axes: Axes, cdf: pd.DataFrame, chosen: int) -> None:
    shade = ScalarMappable(Normalize(1.5, cdf["k"].max() + 0.5), colormaps[SEQUENTIAL])
    for k, rows in cdf.groupby("k"):
        width = 2.2 if k == chosen else 0.9
        axes.plot(rows["consensus"], rows["share"], color=shade.cmap(shade.norm(k)), lw=width)
    axes.set(xlabel="consensus", ylabel="cumulative share of pairs", xlim=(0, 1), ylim=(0, 1.01))
    ticks = MaxNLocator(5, integer=True, min_n_ticks=1)
    axes.figure.colorbar(shade, ax=axes, ticks=ticks, pad=0.02).ax.set_xlabel("k")


def _scores(axes: Axes, scores: pd.DataFrame, k_stable: int, k_paper: int) -> None:
    by_k = scores.set_index("k")
    for column, label, colour, k in (
        ("silhouette", "silhouette", BLUE, k_stable),
        ("delta_area", "delta area", ORANGE, k_paper),
    ):
        axes.plot(by_k[column], "o-", color=colour, markersize=3, label=label)
        axes.plot(k, by_k.loc[k, column], "o", color=colour, markersize=10, fillstyle="none")
    axes.set(xlabel="k", ylim=(min(0, axes.get_ylim()[0]) - 0.02, 1.15))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(loc="upper center", ncols=2, columnspacing=1, handlelength=1.2)


def consensus(
    matrix: pd.DataFrame,
    cdf: pd.DataFrame,
    scores: pd.DataFrame,
    choice: pd.Series,
    colours: Mapping[int, str],
) -> Figure:
    """The consensus matrix, its CDF at every k, and what the two rules for k look at."""
    figure, (left, middle, right) = new_figure(PAGE_INCHES, 2.9, 1, 3)
    _matrix(left, matrix, colours)
    _cdf(middle, cdf, choice["k"])
    _scores(right, scores, choice["k_stable"], choice["k_paper"])
    return figure


def _tracking(axes: Axes, grid: pd.DataFrame, chosen: int) -> None:
    subtype = grid.pivot(index="patient", columns="k", values="subtype")
    ks = list(subtype.columns)
    subtype = subtype.sort_values([chosen, *(k for k in ks if k != chosen)])
    rows = []
    for k, named in grid.drop_duplicates(["k", "subtype"]).sort_values("subtype").groupby("k"):
        palette = np.array([to_rgb(colour) for colour in subtype_colours(named["name"]).values()])
        rows.append(palette[subtype[k].to_numpy() - 1])
    extent = (0, len(subtype), ks[-1] + 0.5, ks[0] - 0.5)
    axes.imshow(np.array(rows), aspect="auto", interpolation="none", extent=extent)
    axes.hlines(np.array(ks[1:]) - 0.5, 0, len(subtype), "white", linewidth=1.5)
    axes.set(xticks=[], yticks=ks, xlabel=f"{len(subtype):,} patients", ylabel="k")


def _outliers(axes: Axes, profiles: pd.DataFrame, choice: pd.Series) -> None:
    small = profiles.assign(patients=profiles["patients"] * profiles["outlier"])
    table = small.pivot_table("patients", "k", "hex_um", aggfunc="sum")
    counts, most = table.to_numpy(float), max(table.max(axis=None), 1)
    axes.imshow(counts, cmap="Oranges", vmin=0, vmax=2 * most, aspect="auto", interpolation="none")
    if table.shape[1] <= 12:
        for row, column in np.argwhere(np.isfinite(counts)):
            axes.text(column, row, f"{counts[row, column]:.0f}", ha="center", va="center", size=7)
    corner = table.columns.get_loc(choice["hex_um"]) - 0.5, table.index.get_loc(choice["k"]) - 0.5
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=INK, clip_on=False))
    step = 1 + table.shape[1] // 11
    axes.set_xticks(range(table.shape[1])[::step], [f"{size:g}" for size in table.columns[::step]])
    axes.set_yticks(range(len(table)), table.index)
    axes.set(xlabel="hexagon side (µm)", title="patients in outlier subtypes")


def tracking(grid: pd.DataFrame, profiles: pd.DataFrame, choice: pd.Series) -> Figure:
    """Patients' subtypes as k grows at the chosen size, and the outliers at every size and k."""
    height = max(2.8, 0.9 + 0.17 * choice["max_k"])
    figure, (left, right) = new_figure(PAGE_INCHES, height, 1, 2, width_ratios=[2, 1])
    _tracking(left, grid, choice["k"])
    left.set_title(f"subtypes at {choice['hex_um']:g} µm")
    _outliers(right, profiles, choice)
    return figure
