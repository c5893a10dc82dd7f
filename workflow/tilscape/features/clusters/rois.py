"""One ROI's clusters, and its cells and area in each region."""

from collections.abc import Sequence

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.units import UM2_PER_MM2
from tilscape.config.clusters import ClusterSettings
from tilscape.features.clusters.find import find_clusters
from tilscape.features.clusters.outlines import qupath_files, viewer_layer
from tilscape.features.clusters.shapes import Shape, classify, describe
from tilscape.features.clusters.zones import ZONES, zone_areas_um2, zone_of_cells
from tilscape.features.seam import Columns, Measurement
from tilscape.slide.layers import area_layer
from tilscape.slide.roi import Roi


def measure(
    roi: Roi, cell_type: str, settings: ClusterSettings, rng: np.random.Generator
) -> Measurement:
    """The tables `clusters` and `cluster_regions`, and the outlines. Nothing here is random."""
    area_um2 = roi.tissue.area
    xy_um = np.asarray(roi.cells.xy_um[roi.cells.of_type(cell_type) & (area_um2 > 0)], dtype=float)
    members = find_clusters(xy_um, area_um2, settings)
    described = [describe(xy_um[rows], settings) for rows in members]
    shapes, rings = [shape for shape, _ in described], [ring for _, ring in described]
    zone = zone_of_cells(roi, xy_um)
    clusters = {
        **_places(xy_um, members, zone),
        **_measures(members, shapes, len(xy_um) / (area_um2 or np.nan), settings),
        "status": ["ok" if len(ring) else "cells on a line" for ring in rings],
    }
    regions: Columns = {
        "region": list(ZONES),
        "n": np.bincount(zone, minlength=len(ZONES)),
        "area_um2": zone_areas_um2(roi),
    }
    return Measurement(
        {"clusters": clusters, "cluster_regions": regions},
        [area_layer("Regions", vars(roi.regions)), viewer_layer(clusters, rings)],
        qupath_files(clusters, rings, cell_type, roi.microns_per_pixel),
    )


def example(
    roi: Roi, cell_type: str, settings: ClusterSettings, rng: np.random.Generator
) -> Measurement:
    """The outlines that the report draws."""
    return measure(roi, cell_type, settings, rng)


def _places(xy_um: Floats, members: Sequence[Ints], zone: Ints) -> Columns:
    """A cluster belongs to the first region that holds any of its cells."""
    centres = np.array([xy_um[rows].mean(axis=0) for rows in members]).reshape(-1, 2)
    return {
        "cluster": np.arange(1, len(members) + 1),
        "x_um": centres[:, 0],
        "y_um": centres[:, 1],
        "region": [ZONES[zone[rows].min()] for rows in members],
    }


def _measures(
    members: Sequence[Ints], shapes: Sequence[Shape], roi_per_um2: float, settings: ClusterSettings
) -> Columns:
    n = np.array([len(rows) for rows in members], dtype=np.int64)
    values = np.array(shapes, dtype=float).reshape(-1, len(Shape._fields))
    measures = dict(zip(Shape._fields, values.T, strict=True))
    expected = roi_per_um2 * measures["hull_area_um2"]
    return {
        "n": n,
        **measures,
        "density_per_mm2": UM2_PER_MM2 * n / measures["area_um2"],
        "relative_density": n / measures["area_um2"] / roi_per_um2,
        "dense": (n - expected) / np.sqrt(expected) >= settings.dense_z,
        "shape": [classify(shape, settings) for shape in shapes],
    }
