"""Small pictures of ROIs with their tissue windows."""

import math
import textwrap
from collections.abc import Iterable, Sequence

from matplotlib.figure import Figure

from tilscape.report.maps import draw_area, draw_cells, frame
from tilscape.report.style import INK, PAGE_INCHES, new_figure
from tilscape.slide.roi import Roi

COLUMNS = 4


def tissue_windows(rois: Iterable[Roi], titles: Sequence[str], cell_type: str) -> Figure:
    """Each ROI's cells inside the outline of its tissue."""
    rows = math.ceil(len(titles) / COLUMNS)
    figure, grid = new_figure(PAGE_INCHES, 2.7 * rows, rows, COLUMNS, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, roi, title in zip(grid.flat, rois, titles, strict=False):
        frame(axes, roi)
        draw_area(axes, roi.tissue, "#F3F3F3", INK)
        draw_cells(axes, roi, cell_type, 1.6 if len(roi.cells) < 20_000 else 0.5)
        lines = (textwrap.fill(line, 40, max_lines=2) for line in title.splitlines())
        axes.set_title("\n".join(lines), fontsize=7.5)
    return figure
