"""One ROI's SpaTIL clusters."""

from dataclasses import replace

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LogNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator
from matplotlib.transforms import Bbox, TransformedBbox

from tilscape.base.arrays import Bools, Floats
from tilscape.features.spatil import Example
from tilscape.features.spatil.clusters import IMMUNE, OTHER, Clusters
from tilscape.report import maps
from tilscape.report.style import INK, PAGE_INCHES, PALE, RED, log_axis, new_figure
from tilscape.slide.roi import Roi

WIDEST_UM = 1500.0  # in a wider view, clusters of three cells cannot be seen
CLOSE_UP_UM = 1000.0


def cluster_maps(roi: Roi, cell_type: str, example: Example) -> Figure:
    """The cells with their clusters' hulls; immune clusters by density; and the spanning trees."""
    view = _view(roi, example.clusters)
    clusters = _within(example.clusters, view)
    figure, (cells, density, trees) = new_figure(PAGE_INCHES, 3.8, 1, 3)
    size = np.clip(90 / len(view.cells) ** 0.5, 1, 4)
    handles = [
        *maps.draw_cells(cells, view, cell_type, size),
        _hulls(cells, clusters.other, OTHER, INK, alpha=0.07),
        _hulls(cells, clusters.immune, IMMUNE, RED, alpha=0.3),
    ]
    _tree(trees, clusters.other, example.other_tree_um[_meets(example.other_tree_um, view)], INK)
    _tree(trees, clusters.immune, example.immune_tree_um[_meets(example.immune_tree_um, view)], RED)
    _densities(figure, density, clusters)
    titles = "Cells and clusters", "Density of immune clusters", "Spanning trees over clusters"
    for axes, title in zip((cells, density, trees), titles, strict=True):
        maps.draw_area(axes, view.tissue, edge=PALE)
        maps.frame(axes, view)
        _clip(axes, view)
        axes.set_title(title)
    figure.legend(
        handles=handles,
        labels=[h.get_label() for h in handles],
        loc="outside lower center",
        ncols=5,
    )
    return figure


def _add(axes: Axes, shapes: PolyCollection | LineCollection) -> None:
    axes.add_collection(shapes, autolim=False)


def _hulls(axes: Axes, clusters: Clusters, name: str, edge: str, alpha: float) -> Patch:
    fill, hulls = to_rgba(edge, alpha), clusters.hulls()
    _add(axes, PolyCollection(hulls, facecolor=fill, edgecolor=edge, linewidth=0.5, zorder=3))
    return Patch(label=name, facecolor=fill, edgecolor=edge)


def _tree(axes: Axes, clusters: Clusters, edges_um: Floats, colour: str) -> None:
    _add(axes, LineCollection(list(edges_um), color=colour, linewidth=0.7))
    axes.plot(*clusters.centre_um.T, "o", color=colour, markersize=2.5, markeredgewidth=0)


def _clip(axes: Axes, view: Roi) -> None:
    """Keep hulls and trees that leave a close-up out of its margins."""
    box = TransformedBbox(Bbox.from_extents(*view.tissue.bounds).padded(5), axes.transData)
    for artist in (*axes.collections, *axes.lines):
        artist.set_clip_box(box)


def _densities(figure: Figure, axes: Axes, clusters: Clusters) -> None:
    _add(axes, PolyCollection(clusters.other.hulls(), color=to_rgba(INK, 0.07), linewidth=0))
    if not len(clusters.immune):
        return
    per_um2 = clusters.immune.density_per_um2
    scale = LogNorm(min(per_um2.min(), 0.01), np.clip(per_um2.max(), 0.1, 1))
    shapes = PolyCollection(clusters.immune.hulls(), array=per_um2, norm=scale, edgecolor="face")
    _add(axes, shapes)
    bar = figure.colorbar(shapes, ax=axes, shrink=0.6, label="Cells per µm²", extend="max")
    bar.set_ticks(LogLocator(subs=(1, 3)))
    log_axis(bar.ax.yaxis)


def _view(roi: Roi, clusters: Clusters) -> Roi:
    """A core whole; of a slide, a square at its largest immune cluster."""
    if np.ptp(np.reshape(roi.tissue.bounds, (2, 2)), axis=0).max() <= WIDEST_UM:
        return roi
    immune = clusters.immune
    middle_um = immune.corners_um[immune.spans[0, 0]] if len(immune) else roi.cells.xy_um[0]
    inside = (np.abs(roi.cells.xy_um - middle_um) <= CLOSE_UP_UM / 2).all(axis=1)
    square = shapely.box(*(middle_um - CLOSE_UP_UM / 2), *(middle_um + CLOSE_UP_UM / 2))
    return replace(roi, cells=roi.cells.take(inside), tissue=roi.tissue & square)


def _within(clusters: Clusters, view: Roi) -> Clusters:
    """Those with a corner in the view."""
    seen = np.concatenate([[0], _meets(clusters.corners_um[:, None], view).cumsum()])
    return clusters.take(seen[clusters.spans[:, 1]] > seen[clusters.spans[:, 0]])


def _meets(ends_um: Floats, view: Roi) -> Bools:
    low, high = np.reshape(view.tissue.bounds, (2, 2))
    return ((ends_um.max(axis=1) >= low) & (ends_um.min(axis=1) <= high)).all(axis=1)
