"""How a trained image classifier did."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tilscape.base.arrays import Bools, Floats
from tilscape.report.style import GREY, PAGE_INCHES, colours_for, new_figure
from tilscape.stats.roc import area_under_roc, sensitivity_at

Scores = Mapping[str, tuple[Floats, Bools]]  # by class: the votes for it, and its true members


def _draw_roc(axes: Any, scores: Scores, colours: Mapping[str, str], held_out: str) -> None:
    rates = np.linspace(0, 1, 501)
    lines, labels = [], []
    for name, (score, is_member) in scores.items():
        heights = sensitivity_at(rates, score, is_member)
        lines += axes.plot([0, *rates], [0, *heights], color=colours[name], linewidth=1.3)
        labels.append(f"{name} ({area_under_roc(score, is_member).value:.3f})")
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
    axes.legend(lines, labels, title="Class (AUC)", loc="lower right", alignment="left")
    axes.set(xlabel="False positive rate", ylabel="True positive rate", aspect="equal")
    axes.set_title(f"Each class against the rest\nHeld out: {held_out}")


def roc_by_class(scores: Scores, held_out: str) -> Figure:
    figure, axes = new_figure(4.6, 4.6)
    _draw_roc(axes, scores, colours_for(scores), held_out)
    return figure


def spectra_and_roc(
    wavenumbers_per_cm: Floats, spectra: Mapping[str, Floats], scores: Scores, held_out: str
) -> Figure:
    """Each class's mean spectrum, one above another, beside the ROC curves."""
    figure, (left, right) = new_figure(PAGE_INCHES, 4.6, 1, 2, width_ratios=[1.3, 1])
    colours = colours_for(spectra)
    for place, (name, spectrum) in enumerate(reversed(list(spectra.items()))):
        raised = spectrum + 0.25 * place
        left.plot(wavenumbers_per_cm, raised, color=colours[name], linewidth=1.1)
        end = wavenumbers_per_cm[0], raised[0]
        left.annotate(name, end, (4, 0), textcoords="offset points", va="center")
    left.set_xlim(wavenumbers_per_cm[-1], wavenumbers_per_cm[0])
    left.set(xlabel="Wavenumber (cm⁻¹)", ylabel="Absorbance over amide I, raised by 0.25 a class")
    left.set_title("Mean spectra of the labelled pixels")
    _draw_roc(right, scores, colours, held_out)
    return figure
