"""Cluster shapes and the tissue window."""

import numpy as np
import pandas as pd
import shapely

from tests.layouts import roi_of
from tests.reference.test_shapes import shapes_beside_r
from tilscape.config.clusters import ClusterSettings
from tilscape.features.clusters import measure
from tilscape.geometry.closing import closing

COHORTS = {
    "crc_tipc": (["tumor_ids", "core_ids"], ["X", "Y"]),
    "lung_vectra": (["patientImage_id"], ["x", "y"]),
    "breast_imc": (["image_number"], ["cell_x", "cell_y"]),
}


def run(data):
    ours, expected = shapes_beside_r(data)
    same = ours["alpha_um"] == expected["alpha_um"]
    error = (ours / expected - 1)[same].abs().max(axis=None)
    yield "Clusters with alphahull's α", f"{same.sum()} of {len(same)}", "99%"
    yield "Largest relative error of their measures", f"{error:.0e}", "1e-6"
    yield from simulated()
    for name, (ids, columns) in COHORTS.items():
        cells = pd.read_parquet(data / "cohorts" / name / "cells.parquet", columns=ids + columns)
        rois = [rows[columns].to_numpy(float) for _, rows in cells.groupby(ids)]
        ratios = [area_ratio(xy) for xy in rois[:: len(rois) // 25]]
        measured = f"median {np.median(ratios):.3f}, {min(ratios):.3f} to {max(ratios):.3f}"
        yield f"Tissue area over the exact closing's, {len(ratios)} ROIs of {name}", measured, ""


def area_ratio(xy_um):
    grown = shapely.union_all(shapely.buffer(shapely.points(xy_um), 40, quad_segs=16))
    return closing(xy_um, 40)[0].area / grown.buffer(-40).area


def dense_flags(xy_um):
    roi = roi_of(cd8=xy_um, tissue=shapely.box(0, 0, 1000, 1000))
    return measure(roi, "cd8", ClusterSettings(), None).tables["clusters"]["dense"]


def simulated():
    rng = np.random.default_rng(0)
    noise = np.concatenate([dense_flags(rng.uniform(0, 1000, (3000, 2))) for _ in range(100)])
    yield (
        f"Dense among {len(noise):,} clusters of simulated uniform cells",
        f"{noise.mean():.1%}",
        "",
    )
    none = [not len(dense_flags(rng.uniform(0, 1000, (48, 2)))) for _ in range(200)]
    yield "Simulated ROIs of 48 uniform cells with no cluster", f"{np.mean(none):.1%}", "all"
    for n in (50, 200, 1000):
        layouts = ((rng.normal(500, 30, (n, 2)), rng.uniform(0, 1000, (10, 2))) for _ in range(200))
        one = [len(dense_flags(np.vstack(layout))) == 1 for layout in layouts]
        yield f"Simulated lone aggregates of {n} cells found as one", f"{np.mean(one):.1%}", "all"
