"""The regions as the paper counts in them: the front takes its cells from tumor and normal."""

import numpy as np
import shapely

from tilscape.base.arrays import Floats, Ints
from tilscape.slide.roi import Roi

# In order of precedence: for a cell, for a cluster, and for a patient's analysis region.
ZONES = ("front", "tumor", "normal", "unassigned")


def zone_of_cells(roi: Roi, xy_um: Floats) -> Ints:
    """Each cell's position in `ZONES`."""
    zone = np.full(len(xy_um), len(ZONES) - 1)
    rows = np.arange(len(xy_um))
    for code, name in enumerate(ZONES[:-1]):
        region = getattr(roi.regions, name)
        shapely.prepare(region)
        inside = shapely.intersects_xy(region, xy_um[rows])
        zone[rows[inside]], rows = code, rows[~inside]
    return zone


def zone_areas_um2(roi: Roi) -> Floats:
    """The area of each of `ZONES`. They add up to the tissue's."""
    regions = roi.regions
    beyond = shapely.area(shapely.difference([regions.tumor, regions.normal], regions.front))
    areas = np.array([regions.front.area, *beyond, 0.0])
    areas[-1] = roi.tissue.area - areas.sum()
    return np.where(areas < 1, 0.0, areas)  # overlays leave slivers of rounding error
