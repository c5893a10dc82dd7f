"""ROIs as cells and as TIPC's coloured hexagons."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tilscape.features.tipc.categories import category_titles
from tilscape.features.tipc.counts import NONE, Tessellation
from tilscape.geometry.hexagons import outline_um
from tilscape.report import maps
from tilscape.report.style import BLUE, GREEN, INK, ORANGE, PAGE_INCHES, PINK, RED, SKY, new_figure
from tilscape.slide.roi import Roi

CATEGORY_COLOURS = (BLUE, ORANGE, RED, SKY, GREEN, PINK)
MOST_COLUMNS = 6
OUTLINED_HEXAGONS = 1500  # with more, the outlines would hide the colours


@dataclass(frozen=True, eq=False)
class Example:
    title: str
    note: str
    roi: Roi
    tiles: Tessellation


def draw_hexagons(axes: Axes, tiles: Tessellation) -> None:
    """A hexagon in two categories shows the tumor's in its top half, the partner's below."""
    colours = np.array([*CATEGORY_COLOURS, INK])
    tumor, partner = tiles.sides
    whole = np.where(tumor != NONE, tumor, np.where(partner != NONE, 3 + partner, -1))
    both = (tumor != NONE) & (partner != NONE)
    rings = tiles.grid.centres_um(tiles.numbers)[:, None] + outline_um(tiles.grid.side_um)
    many = len(rings) > OUTLINED_HEXAGONS
    for shapes, style in (
        (rings, {"facecolors": colours[whole], "linewidths": 0}),
        (rings[both, :4], {"facecolors": colours[3 + partner[both]], "linewidths": 0}),
        (rings[: 0 if many else None], {"facecolors": "none", "edgecolors": "white"}),
    ):
        drawn = PolyCollection(list(shapes), antialiased=not many, **{"linewidths": 0.5, **style})
        axes.add_collection(drawn, autolim=False).set_rasterized(len(rings) > 200)


def _frame(axes: Axes, example: Example) -> None:
    """Leave room for the hexagons, which reach past the tissue."""
    maps.frame(axes, example.roi)
    grid = example.tiles.grid
    centres_um = grid.centres_um(example.tiles.numbers)
    low, high = centres_um.min(axis=0) - grid.side_um, centres_um.max(axis=0) + grid.side_um
    (x0, x1), (y1, y0), bar_um = axes.get_xlim(), axes.get_ylim(), 0.1 * (high - low).max()
    axes.set_xlim(min(x0, low[0]), max(x1, high[0]))
    axes.set_ylim(max(y1, high[1] + bar_um), min(y0, low[1]))


def roi_maps(examples: Sequence[Example], cell_type: str, partner: str) -> Figure:
    """Cells above hexagons for each example; side by side for a single one."""
    bands = -(-len(examples) // MOST_COLUMNS)
    columns = -(-len(examples) // bands)
    if len(examples) == 1:
        inches = PAGE_INCHES / 2
        figure, grid = new_figure(PAGE_INCHES, inches + 0.6, 1, 2)
        pairs = grid[None]
    else:
        inches = min(PAGE_INCHES / columns, 3.0)
        height = bands * (2.15 * inches + 0.55) + 0.5
        width = max(inches * columns, 7.5)
        figure, grid = new_figure(width, height, 2 * bands, columns, squeeze=False)
        pairs = grid.reshape(bands, 2, columns).transpose(0, 2, 1).reshape(-1, 2)
    dots: dict[object, Artist] = {}
    for example, (cells, hexagons) in zip(examples, pairs, strict=False):
        size = np.clip(55 * inches / np.sqrt(len(example.roi.cells) + 1), 0.8, 4)
        dots |= {h.get_label(): h for h in maps.draw_cells(cells, example.roi, cell_type, size)}
        draw_hexagons(hexagons, example.tiles)
        _frame(cells, example)
        _frame(hexagons, example)
        lines = [
            fill(text, int(13 * inches)) for text in (example.title, *example.note.split("\n"))
        ]
        cells.set_title("\n".join(lines), fontsize=8)
    for axes in pairs[len(examples) :].ravel():
        axes.set_axis_off()
    titles = (*category_titles(partner), "neither")
    fills = [Patch(color=c, label=t) for c, t in zip((*CATEGORY_COLOURS, INK), titles, strict=True)]
    handles = [*dots.values(), *fills]
    labels = [*(f"{label} cell" for label in dots), *titles]
    figure.legend(handles, labels, loc="outside lower center", ncols=5)
    return figure
