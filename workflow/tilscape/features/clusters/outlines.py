"""Cluster outlines for QuPath and for the slide viewer."""

import json
from collections.abc import Sequence

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.features.clusters.shapes import CLASSES
from tilscape.features.seam import Columns
from tilscape.slide.layers import Layer

COLOURS = {"circular": (0, 114, 178), "elongated": (230, 159, 0), "other": (0, 158, 115)}
MEASURES = ("n", "area_um2", "density_per_mm2", "convexity", "circularity", "eccentricity", "dense")


def viewer_layer(clusters: Columns, rings: Sequence[Floats]) -> Layer:
    drawn = [i for i, ring in enumerate(rings) if len(ring)]
    codes = [CLASSES.index(clusters["shape"][i]) for i in drawn]
    return Layer("Clusters", [rings[i] for i in drawn], CLASSES, codes)


def qupath_files(
    clusters: Columns, rings: Sequence[Floats], cell_type: str, microns_per_pixel: float | None
) -> dict[str, bytes]:
    """GeoJSON in the image's pixels, by file ending. With no pixel size it is named as in µm."""
    features = [
        _feature(clusters, row, ring / (microns_per_pixel or 1), cell_type)
        for row, ring in enumerate(rings)
        if len(ring)
    ]
    if not features:
        return {}
    content = json.dumps({"type": "FeatureCollection", "features": features}, separators=(",", ":"))
    return {".geojson" if microns_per_pixel else ".um.geojson": content.encode()}


def _feature(clusters: Columns, row: int, ring: Floats, cell_type: str) -> dict:
    shape = clusters["shape"][row]
    closed = np.concatenate((ring, ring[:1])).round(4).tolist()
    return {
        "type": "Feature",
        "geometry": {"type": "Polygon", "coordinates": [closed]},
        "properties": {
            "objectType": "annotation",
            "name": f"{cell_type} cluster {clusters['cluster'][row]} ({clusters['region'][row]})",
            "classification": {"name": f"{shape.capitalize()} cluster", "color": COLOURS[shape]},
            "measurements": {name: float(clusters[name][row]) for name in MEASURES},
        },
    }
