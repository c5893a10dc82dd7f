"""Pictures of an ROI: its tissue, its cells and a method's layers."""

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredOffsetbox, AuxTransformBox, TextArea, VPacker
from shapely.geometry.base import BaseGeometry
from shapely.plotting import patch_from_polygon

from tilscape.report.style import CELL_COLOURS, GREY, INK
from tilscape.slide.roi import Roi, RoiKey

MOST_DOTS = 60_000  # of one colour; more cannot be told apart on a page


def roi_title(key: RoiKey) -> str:
    """An ROI as a panel's title names it, short enough for a quarter of the page."""
    name = " / ".join(filter(None, [key.patient, key.roi]))
    return name if len(name) <= 40 else f"{name[:18]}…{name[-18:]}"


def frame(axes: Axes, roi: Roi) -> None:
    """Show the whole ROI as a microscope does, y downwards, with a scale bar."""
    if roi.tissue.is_empty:
        xy_um = roi.cells.xy_um if len(roi.cells) else np.zeros((1, 2))
        (x0, y0), (x1, y1) = xy_um.min(axis=0), xy_um.max(axis=0)
    else:
        x0, y0, x1, y1 = roi.tissue.bounds
    span_um = max(x1 - x0, y1 - y0, 50.0)
    spare_um = max(0.0, 0.3 * span_um - (x1 - x0)) / 2  # room for the scale bar
    x0, x1, margin_um = x0 - spare_um, x1 + spare_um, 0.04 * span_um
    axes.set(xlim=(x0 - margin_um, x1 + margin_um), ylim=(y1 + 3 * margin_um, y0 - margin_um))
    axes.set_aspect("equal")
    axes.set_axis_off()
    _scale_bar(axes, span_um)


def _scale_bar(axes: Axes, span_um: float) -> None:
    decade = 10 ** np.floor(np.log10(span_um / 4))
    length_um = max(step * decade for step in (1, 2, 5) if step * decade <= span_um / 4)
    bar = AuxTransformBox(axes.transData)
    bar.add_artist(Line2D([0, length_um], [0, 0], color=INK, linewidth=1.5))
    label = TextArea(f"{length_um:g} µm", textprops={"size": 7})
    both = VPacker(children=[bar, label], align="center", sep=2)
    axes.add_artist(AnchoredOffsetbox("lower right", child=both, frameon=False, pad=0, borderpad=0))


def draw_area(axes: Axes, area: BaseGeometry, fill: str = "none", edge: str = GREY) -> None:
    """Polygons with their holes."""
    polygons = [
        part for part in shapely.get_parts(area) if part.geom_type == "Polygon" and part.area
    ]
    if polygons:
        shape = shapely.orient_polygons(shapely.MultiPolygon(polygons))
        patch = patch_from_polygon(shape, facecolor=fill, edgecolor=edge, linewidth=0.6, zorder=0)
        axes.add_artist(patch)


def draw_cells(axes: Axes, roi: Roi, cell_type: str, size: float = 2.0) -> list[Line2D]:
    """Cells as dots, immune on top. Returns handles for a legend."""
    immune, tumor, _ = roi.cells.roles(cell_type)
    groups = [("other", "other", ~immune & ~tumor), ("tumor", "tumor", tumor)]
    handles = []
    for role, label, mask in [*groups, ("immune", cell_type, immune)]:
        if mask.any():
            x, y = roi.cells.xy_um[mask][:: 1 + int(mask.sum()) // MOST_DOTS].T
            colour = CELL_COLOURS[role]
            axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, rasterized=True)
            handles.append(Line2D([], [], marker="o", linestyle="", color=colour, label=label))
    return handles
