"""Moving windows and baselines.

The windows are those of the CD8 slide.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from tests.benchmarks.harness import Row, cpu_seconds, r_seconds
from tests.point_patterns import cd8_slide, cohort_rois
from tilscape.config.baselines import BaselineSettings
from tilscape.config.windows import WindowSettings
from tilscape.features import baselines, windows
from tilscape.features.baselines.cross import cross_curves
from tilscape.features.baselines.overlap import morisita_horn
from tilscape.features.windows.analysis import analyse, samples
from tilscape.geometry.neighbours import nearest_distances
from tilscape.simulate.whole_slides import simulate_slide
from tilscape.stats.thomas import Thomas

METHODS = {"windows": (windows, WindowSettings()), "baselines": (baselines, BaselineSettings())}


def measure(method, rois):
    module, settings = METHODS[method]
    return [module.measure(roi, "cd8", settings, np.random.default_rng(0)) for roi in rois]


def against_r(script, *tables):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{i}.csv") for i in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            table.to_csv(path, index=False)
        return r_seconds(script, *paths)


def points(xy):
    return pd.DataFrame(xy, columns=["x", "y"])


def square_windows(data):
    roi = cd8_slide(data, clipped=False)
    listed = pd.read_csv(data / "expected/windows/square_windows.csv")
    ours = cpu_seconds(lambda: measure("windows", [roi]))
    peer = against_r("windows.R", points(roi.cells.xy_um), listed)
    return Row(f"{len(listed)} square windows, tested and fitted", ours, "spatstat", peer, "30×")


def clipped_windows(data):
    roi, settings = cd8_slide(data, clipped=True), WindowSettings()
    listed = pd.read_csv(data / "expected/windows/clipped_windows.csv")
    corners = set(zip(listed.x0_um, listed.y0_um, strict=True))

    def work():
        for sample in samples(roi, "cd8", settings, np.random.default_rng(0)):
            if (sample.window.x0_um, sample.window.y0_um) in corners:
                analyse(sample, settings)

    ring = shapely.get_coordinates(shapely.orient_polygons(roi.tissue))[:-1]
    peer = against_r("windows.R", points(roi.cells.xy_um), listed, points(ring))
    return Row(f"{len(listed)} clipped windows", cpu_seconds(work), "spatstat", peer, "20×")


def breast_baselines(data):
    listed = set(pd.read_csv(data / "expected/cross/cross.csv", dtype=str).image_number)
    rois = [roi for roi in cohort_rois(data, "breast_imc", boxed=True) if roi.key.roi in listed]

    def as_in_r():
        for roi in rois:
            immune, tumor = (roi.cells.xy_um[roi.cells.types[name]] for name in ("cd8", "tumor"))
            nearest_distances(immune, tumor).mean()
            cross_curves(tumor, immune, np.ones((1, len(immune)), bool), roi.tissue, 20.0)
            for side_um in (5, 50):
                morisita_horn(immune, tumor, roi.tissue.bounds, side_um)

    def cells_of(roi):
        types = np.select(
            [roi.cells.types["cd8"], roi.cells.types["tumor"]], ["immune", "tumor"], ""
        )
        return points(roi.cells.xy_um).assign(image=roi.key.roi, type=types)

    peer = against_r("baselines.R", pd.concat(map(cells_of, rois)))
    work = f"Distance, G-cross, L-cross and Morisita-Horn on {len(rois)} breast images"
    yield Row(work, cpu_seconds(as_in_r), "spatstat and vegan", peer, "20×")
    everything = cpu_seconds(lambda: measure("baselines", rois))
    yield Row("All 27 baseline features on those images, given their regions", everything)
    fresh = cpu_seconds(lambda: measure("baselines", map(replace, rois)), repeats=1)
    yield Row("The same, with finding the tumor region and front", fresh)


def large_slide(cells):
    """Print each method's CPU seconds, and the process's peak MB, on a fifth immune cells."""
    rng, model = np.random.default_rng(0), Thomas(2500 / 15 / 1e6, 20.0, 15.0)
    for area_mm2 in (1, cells / 12_500):  # the first warms the code
        roi, cost = simulate_slide(model, area_mm2, 10_000, rng).roi(), {}
        for method in METHODS:
            start = time.process_time()
            measure(method, [roi])
            cost[method] = time.process_time() - start
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps(cost | {"peak_mb": peak_mb, "cells": len(roi.cells)}))


def scaling():
    command = [sys.executable, "-m", "tests.benchmarks.bench_point_patterns"]
    small, large = (
        json.loads(subprocess.check_output([*command, str(n)], cwd=Path(__file__).parents[2]))
        for n in (500_000, 5_000_000)
    )
    for method in METHODS:
        growth = "at most 15× a tenth" if method == "windows" else "about linear"
        for cost, target in ((small, ""), (large, f"under 4 GB; {growth}")):
            work = f"{method.capitalize()} on {cost['cells']:,} simulated cells, a fifth immune"
            yield Row(work, cost[method], target=target, peak_mb=cost["peak_mb"])


def run(data):
    yield square_windows(data)
    yield clipped_windows(data)
    yield from breast_baselines(data)
    yield from scaling()


if __name__ == "__main__":
    large_slide(int(sys.argv[1]))
