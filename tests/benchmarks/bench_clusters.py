"""Cluster shapes.

The real cells are those of the CD8 slide.
"""

import math
import sys
import tempfile
import time
from pathlib import Path

import hdbscan
import numpy as np
import pandas as pd

from tests.benchmarks.harness import Row, cpu_seconds, process_cost, r_seconds
from tests.layouts import roi_of
from tilscape.config.clusters import ClusterSettings
from tilscape.features.clusters import measure
from tilscape.features.clusters.find import find_clusters
from tilscape.features.clusters.shapes import describe

SETTINGS = ClusterSettings()


def run(data):
    yield alpha_shapes(data)
    yield clustering(data)
    yield from simulated_slides()


def alpha_shapes(data):
    members = pd.read_parquet(data / "expected/shapes/members.parquet")
    groups = [rows[["x_um", "y_um"]].to_numpy() for _, rows in members.groupby("cluster")]
    ours = cpu_seconds(lambda: [describe(xy, SETTINGS) for xy in groups])
    with tempfile.TemporaryDirectory() as folder:
        members.to_csv(path := Path(folder) / "members.csv", index=False)
        peer = r_seconds("alpha_shapes.R", path)
    work = f"{len(groups)} alpha shapes, with hulls and ellipses"
    if math.isnan(peer):
        return Row(work, ours, "R alphahull (not installed)", target="100×")
    return Row(work, ours, "R alphahull, the search for α alone", peer, "100×")


def clustering(data):
    cells = pd.read_parquet(data / "slides/tnbc_cd8/cells.parquet")
    roi = roi_of(cd8=cells[["x_um", "y_um"]].to_numpy())
    library = hdbscan.HDBSCAN(30, 4, approx_min_span_tree=False, core_dist_n_jobs=1)
    ours = cpu_seconds(lambda: find_clusters(roi.cells.xy_um, roi.tissue.area, SETTINGS))
    peer = cpu_seconds(lambda: library.fit(roi.cells.xy_um))
    return Row(f"Clustering {len(cells):,} cells", ours, "hdbscan alone", peer, "at most 10% more")


def simulated_slides():
    for cells in (500_000, 5_000_000):
        with tempfile.NamedTemporaryFile("r") as times:
            module = "tests.benchmarks.bench_clusters"
            _, peak_mb = process_cost(
                sys.executable, "-m", module, cells, times.name, cwd=Path(__file__).parents[2]
            )
            window_s, regions_s, clusters_s = map(float, times.read().split())
        slide = f"a simulated slide of {cells:,} cells"
        target = "under 4 GB; at most 15× a tenth" if cells == 5_000_000 else ""
        yield Row(f"Sorting and tissue window of {slide}", window_s)
        yield Row(f"Regions from the tumor cells of {slide}", regions_s)
        yield Row(f"Clusters of {slide}, a fifth immune", clusters_s, "", None, target, peak_mb)


def simulated_cells(cells):
    """5,000 cells/mm² with wavy tumor nests. Half of the immune cells lie in aggregates."""
    rng, side_um = np.random.default_rng(0), 1000 * math.sqrt(cells / 5000)
    others = rng.uniform(0, side_um, (cells * 4 // 5, 2))
    x, y = others.T
    is_tumor = np.sin(x / 310 + np.sin(y / 170)) + np.sin(y / 420 + np.sin(x / 130)) > 0.3
    centres = rng.uniform(0, side_um, (cells // 1000, 2))
    gathered = rng.normal(rng.choice(centres, cells // 10), 40)
    immune = np.concatenate((gathered, rng.uniform(0, side_um, (cells // 10, 2))))
    return {"cd8": immune, "tumor": others[is_tumor], "stroma": others[~is_tumor]}


def stage_seconds(cells):
    layout = simulated_cells(cells)
    marks = [time.process_time()]
    roi = roi_of(**layout)
    marks.append(time.process_time())
    assert roi.regions.front.area > 0
    marks.append(time.process_time())
    measure(roi, "cd8", SETTINGS, None)
    return np.diff([*marks, time.process_time()])


if __name__ == "__main__":
    stage_seconds(20_000)  # to load the kernels
    Path(sys.argv[2]).write_text(" ".join(map(str, stage_seconds(int(sys.argv[1])))))
