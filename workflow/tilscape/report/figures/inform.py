"""INFORM's risk map of one ROI."""

from dataclasses import replace

import numpy as np
import shapely
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tilscape.base.arrays import Bools, Ints
from tilscape.features.inform import RiskMap
from tilscape.report import maps
from tilscape.report.style import BLUE, ORANGE, PAGE_INCHES, PALE, new_figure
from tilscape.slide.roi import Roi

MOST_PIXELS = 500  # along a panel; a page cannot show more


def risk_maps(roi: Roi, risk: RiskMap, component: str) -> Figure:
    """The tissue classes, then d, N and I at each tumor pixel."""
    step = 1 + max(risk.grid.shape) // MOST_PIXELS
    shown = np.s_[::step, ::step]
    x0, y0, x1, y1 = risk.grid.bounds_um
    place = {"extent": (x0, x1, y1, y0), "interpolation": "nearest"}
    classes = risk.tissue[shown] + risk.component[shown].astype(int) + 2 * risk.tumor[shown]
    height = 1.35 + PAGE_INCHES / 4 * np.clip((y1 - y0) / (x1 - x0), 0.4, 1.4)
    figure, panels = new_figure(PAGE_INCHES, height, 1, 4)

    colours = ListedColormap(["white", PALE, ORANGE, BLUE])
    panels[0].imshow(classes, cmap=colours, vmin=0, vmax=3, **place)
    names = {"tumor": BLUE, component: ORANGE, "other tissue": PALE}
    handles = [Patch(color=colour) for colour in names.values()]
    panels[0].legend(handles, list(names), loc="upper center", bbox_to_anchor=(0.5, 0))
    panels[0].set_title("Tissue classes")
    tumor, pixels = risk.tumor[shown], _tumor_pixels(risk.tumor, step)
    quantities = (
        ("d: distance", " µm", risk.distance_um[pixels], risk.distance_um.mean()),
        ("N: local share", "", risk.share[pixels], risk.share.mean()),
        ("I = d × N", " µm", risk.interaction_um(pixels), risk.mean_interaction_um),
    )
    for axes, (title, unit, values, mean) in zip(panels[1:], quantities, strict=True):
        axes.imshow(classes > 0, cmap=ListedColormap(["white", PALE]), vmin=0, vmax=1, **place)
        picture = np.full(tumor.shape, np.nan)
        picture[tumor] = values
        image = axes.imshow(picture, **place)
        figure.colorbar(
            image, cax=axes.inset_axes((0.1, -0.1, 0.8, 0.04)), orientation="horizontal"
        )
        axes.set_title(f"{title} (mean {mean:.3g}{unit})")
    for axes in panels:
        maps.frame(axes, replace(roi, tissue=shapely.box(x0, y0, x1, y1)))
    return figure


def _tumor_pixels(tumor: Bools, step: int) -> Ints:
    """Where the tumor pixels of every `step`th row and column come among all, in row order."""
    in_row = np.count_nonzero(tumor, axis=1)
    places = (in_row.cumsum() - in_row - 1)[::step, None] + tumor[::step].cumsum(axis=1)
    return places[:, ::step][tumor[::step, ::step]]
