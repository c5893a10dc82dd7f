"""One look for every figure, safe for colour-blind readers."""

import io
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette, then three of Paul Tol's for cohorts with many subtypes.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, RED, YELLOW = "#56B4E9", "#D55E00", "#F0E442"
INK, GREY, PALE = "#222222", "#8A8A8A", "#D9D9D9"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#332288", "#999933", "#882255", INK)
CELL_COLOURS = {"immune": RED, "tumor": BLUE, "other": "#BDBDBD"}
REGION_COLOURS = {"tumor": SKY, "normal": YELLOW, "front": PINK}
SEQUENTIAL, DIVERGING = "viridis", "RdBu_r"
PAGE_INCHES = 10.0  # figures up to 5 inches wide sit two to a row

STYLE: Any = {
    "text.parse_math": False,  # users' labels may hold dollar signs
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.formatter.use_mathtext": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "image.cmap": SEQUENTIAL,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "tilscape",
}


def styled() -> Any:
    """The context in which figures are made and saved. It leaves a notebook's own style alone."""
    return mpl.rc_context(STYLE)


def svg_text(figure: Figure) -> str:
    """The figure as SVG, which is the same text on every run."""
    text = io.StringIO()
    with styled():
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def new_figure(
    width: float, height: float, rows: int = 1, columns: int = 1, **grid: Any
) -> tuple[Figure, Any]:
    """A figure of this size in inches, and its axes as `Figure.subplots` gives them."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **grid)


def colours_for(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name, by position."""
    return {name: PALETTE[i % len(PALETTE)] for i, name in enumerate(names)}


def log_axis(axis: Any) -> None:
    """Label a logarithmic axis with plain numbers, since mathematical text is switched off."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def number_text(value: float) -> str:
    """Three significant digits, and never an exponent for a large number."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def p_text(p: float, symbol: str = "p") -> str:
    """A p or q value as a journal prints it."""
    return f"{symbol} < 0.001" if p < 0.001 else f"{symbol} = {p:.2g}"
