"""ROC curves and calibration of risk models."""

import textwrap
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tilscape.report.style import GREY, colours_for, new_figure


def roc_curves(curves: Mapping[str, pd.DataFrame], title: str) -> Figure:
    """A curve for each label, from its `false_positive_rate` and `sensitivity`."""
    figure, axes = _square(title, "1 − specificity", "Sensitivity", len(curves))
    lines = [
        axes.plot([0, *rows["false_positive_rate"]], [0, *rows["sensitivity"]], color=colour)[0]
        for rows, colour in zip(curves.values(), colours_for(curves).values(), strict=True)
    ]
    _legend(figure, lines, curves)
    return figure


def calibration(groups: Mapping[str, pd.DataFrame], title: str) -> Figure:
    """For each label, its groups' `observed` share, `lower` to `upper`, against `predicted`."""
    figure, axes = _square(title, "Predicted probability", "Observed share", len(groups))
    lines = []
    for rows, colour in zip(groups.values(), colours_for(groups).values(), strict=True):
        axes.vlines(rows["predicted"], rows["lower"], rows["upper"], color=colour, alpha=0.45)
        lines += axes.plot(rows["predicted"], rows["observed"], "o-", color=colour, markersize=3.5)
    _legend(figure, lines, groups)
    return figure


def _square(title: str, x_label: str, y_label: str, labels: int) -> tuple[Figure, Any]:
    figure, axes = new_figure(5, 3.9 + 0.09 * labels)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), xlabel=x_label, ylabel=y_label)
    axes.set_title(textwrap.fill(title, 60))
    return figure, axes


def _legend(figure: Figure, lines: list, labels: Mapping[str, object]) -> None:
    names = [textwrap.fill(label, 38, max_lines=2, placeholder="…") for label in labels]
    figure.legend(lines, names, loc="outside lower center", ncols=2, fontsize=7.5)
