"""How closely a method's features follow plain immune density."""

import pandas as pd
from matplotlib.figure import Figure

from tilscape.report.style import BLUE, GREY, ORANGE, PAGE_INCHES, new_figure

STRONG_RHO = 0.7
MOST_NAMED = 20


def density_correlations(rho: pd.Series, density_of: str) -> Figure:
    """Bars for the features that follow density most, by name, beside a histogram of all."""
    named = rho.loc[rho.abs().nlargest(MOST_NAMED).index].sort_values()
    spread = len(rho) > MOST_NAMED
    figure, panels = new_figure(
        PAGE_INCHES if spread else 6.5, 0.8 + 0.17 * len(named), 1, 1 + spread, squeeze=False
    )
    colours = [ORANGE if abs(value) >= STRONG_RHO else BLUE for value in named]
    panels[0, 0].barh(range(len(named)), named, color=colours, tick_label=named.index)
    panels[0, 0].margins(y=0.01)
    if spread:
        panels[0, 1].hist(rho, bins=20, range=(-1, 1), color=GREY)
        panels[0, 1].locator_params(axis="y", integer=True)
        panels[0, 1].set_ylabel(f"Features (all {len(rho)})")
    for axes in panels[0]:
        axes.set(xlim=(-1, 1), xlabel=f"Spearman's ρ with {density_of} density")
        axes.set_xticks([-1, -0.5, 0, 0.5, 1])
        axes.axvline(0, color=GREY, linewidth=0.6)
    return figure
