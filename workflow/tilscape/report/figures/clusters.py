"""Cluster outlines over the regions of an ROI."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from tilscape.base.arrays import Bools
from tilscape.report.maps import MOST_DOTS, draw_area, frame, roi_title
from tilscape.report.style import INK, PAGE_INCHES, PALETTE, REGION_COLOURS, new_figure
from tilscape.slide.layers import Layer
from tilscape.slide.roi import Roi


class ClusterMap(NamedTuple):
    roi: Roi
    outlines: Layer
    dense: Bools  # for each outline


def cluster_maps(maps: Sequence[ClusterMap], cell_type: str) -> Figure:
    """ROIs side by side, with one legend."""
    figure, panels = new_figure(
        PAGE_INCHES, {1: 7.0, 2: 5.0}.get(len(maps), 3.8), 1, len(maps), squeeze=False
    )
    regions: dict[str, Patch] = {}
    for axes, shown in zip(panels[0], maps, strict=True):
        regions |= _draw_regions(axes, shown.roi)
        _draw_clusters(axes, shown, cell_type, 1.0 if len(maps) == 1 else 0.7)
        frame(axes, shown.roi)
        axes.set_title(roi_title(shown.roi.key))
        axes.set_anchor("N")
    classes = [
        Patch(facecolor=to_rgba(colour, 0.75), edgecolor=colour, label=name.capitalize())
        for name, colour in zip(maps[0].outlines.categories, PALETTE, strict=False)
    ]
    sparse = Patch(facecolor="none", edgecolor=INK, label="Not dense")
    cell = Line2D([], [], marker=".", linestyle="", color=INK, label="Cell")
    handles = [*regions.values(), *classes, sparse, cell]
    figure.legend(
        handles=handles, loc="outside lower center", ncols=len(handles), columnspacing=1.2
    )
    figure.set_layout_engine("compressed")  # made for axes of fixed aspect
    return figure


def _tint(*regions: str) -> str:
    """White washed with each region's colour in turn."""
    rgb = np.ones(3)
    for name in regions:
        rgb = 0.7 * rgb + 0.3 * np.array(to_rgb(REGION_COLOURS[name]))
    red, green, blue = rgb
    return to_hex((red, green, blue))


def _draw_regions(axes: Axes, roi: Roi) -> dict[str, Patch]:
    regions = roi.regions
    areas = {
        "Normal": (regions.normal, _tint("normal")),
        "Tumor": (regions.tumor, _tint("tumor")),
        "Front, outer": (regions.front, _tint("normal", "front")),
        "Front, inner": (regions.front & regions.tumor, _tint("tumor", "front")),
    }
    handles = {}
    for label, (area, colour) in areas.items():
        if area.area:
            draw_area(axes, area, colour, "none")
            handles[label] = Patch(facecolor=colour, label=label)
    draw_area(axes, roi.tissue)
    return handles


def _draw_clusters(axes: Axes, shown: ClusterMap, cell_type: str, scale: float) -> None:
    xy_um = shown.roi.cells.xy_um[shown.roi.cells.of_type(cell_type)]
    size = scale * np.clip(90 / np.sqrt(1 + len(xy_um)), 0.5, 3)
    x, y = xy_um[:: 1 + len(xy_um) // MOST_DOTS].T
    dots = {"markersize": size, "markeredgewidth": 0, "alpha": 0.6, "rasterized": True}
    axes.plot(x, y, "o", color=INK, zorder=1, **dots)
    edges = [PALETTE[code] for code in shown.outlines.codes]
    fills = [to_rgba(edge, 0.75 * dense) for edge, dense in zip(edges, shown.dense, strict=True)]
    shapes = PolyCollection(shown.outlines.rings, facecolors=fills, edgecolors=edges, zorder=2)
    shapes.set(linewidth=0.5 if len(edges) > 100 else 1.1, rasterized=len(edges) > 200)
    axes.add_collection(shapes, autolim=False)
