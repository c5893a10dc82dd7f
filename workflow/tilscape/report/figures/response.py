"""Features and subtypes against response to treatment."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from tilscape.report.style import BLUE, INK, ORANGE, PAGE_INCHES, new_figure

GOLDEN = 0.6180339887  # its multiples spread points evenly with no random numbers


def responder_boxes(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """A titled panel for each feature, from patients' `value` and `event`."""
    width = min(PAGE_INCHES, max(2.5 * len(panels), 3.5))
    figure, grid = new_figure(width, 3.3, 1, len(panels), squeeze=False)
    for (title, rows), axes in zip(panels.items(), grid[0], strict=True):
        sides = [rows.loc[rows["event"] == side, "value"].to_numpy() for side in (False, True)]
        size = float(np.clip(1500 / len(rows), 1.0, 14.0))
        for x, (values, colour) in enumerate(zip(sides, (BLUE, ORANGE), strict=True), 1):
            spread = 0.44 * ((np.arange(len(values)) * GOLDEN) % 1 - 0.5)
            dense = len(rows) > 300
            axes.scatter(x + spread, values, size, colour, alpha=0.6, lw=0, rasterized=dense)
        axes.boxplot(sides, widths=0.55, showfliers=False, medianprops={"color": INK, "lw": 1.5})
        names = f"No response\n({len(sides[0]):,})", f"Response\n({len(sides[1]):,})"
        axes.set_xticks([1, 2], names)
        lines = (textwrap.fill(line, 32) for line in title.splitlines())
        axes.set_title("\n".join(lines), size=7.5)
    return figure


def response_bars(group: pd.Series, level: pd.Series, levels: Sequence[str], title: str) -> Figure:
    """Each group's shares of the response levels. `group` is categorical, in the order to draw."""
    counts = pd.crosstab(group, level).reindex(columns=list(levels), fill_value=0)
    totals = counts.sum(axis=1)
    shares = counts.div(totals, axis=0)
    figure, axes = new_figure(5, 1.5 + 0.34 * len(counts))
    colours = colormaps["PuOr_r"](np.linspace(0.12, 0.85, len(levels)))
    y, starts = np.arange(len(counts)), shares.cumsum(axis=1) - shares
    bars = [
        axes.barh(y, shares[name], left=starts[name], color=colour, edgecolor="white")
        for name, colour in zip(levels, colours, strict=True)
    ]
    axes.set_yticks(
        y, [textwrap.fill(f"{name} ({n:,})", 26) for name, n in totals.items()], size=7.5
    )
    axes.set(xlim=(0, 1), ylim=(len(counts) - 0.5, -0.5), xlabel="Share of patients")
    axes.set_title(textwrap.fill(title, 44))
    figure.legend(bars, levels, loc="outside lower center", ncols=min(len(levels), 4))
    return figure
