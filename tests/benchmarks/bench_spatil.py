"""SpaTIL."""

import sys

import numpy as np
import shapely

from tests.benchmarks.harness import Row, cpu_seconds, process_cost
from tests.layouts import roi_of
from tests.plain_spatil import plain_features
from tilscape.config.spatil import SpatilSettings
from tilscape.features import spatil


def patchy_roi(n_cells, per_mm2=3000):
    """A square with a fifth of its cells in immune foci. This density gives very many clusters."""
    rng, side_um = np.random.default_rng(0), 1000 * np.sqrt(n_cells / per_mm2)
    foci = rng.uniform(0, side_um, (n_cells // 100, 2))
    immune = rng.normal(np.repeat(foci, 20, axis=0), 20) % side_um
    other = rng.uniform(0, side_um, (n_cells - len(immune), 2))
    return roi_of(cd8=immune, tumor=other, tissue=shapely.box(0, 0, side_um, side_um))


def measure(roi):
    return spatil.measure(roi, "cd8", SpatilSettings(), None)


def run(data):
    core = patchy_roi(2000)
    classes = [core.cells.xy_um[core.cells.types[name]] for name in ("cd8", "tumor")]
    yield Row(
        "SpaTIL and DenTIL on a simulated core of 2,000 cells",
        cpu_seconds(lambda: measure(core), 20),
        "the plain version in the tests",
        cpu_seconds(lambda: plain_features(*classes, core.tissue.area)),
        "20×, and about 5 ms",
    )
    for n_cells in (500_000, 5_000_000):
        cpu_s, peak_mb = process_cost(sys.executable, "-m", __spec__.name, n_cells)
        work = f"SpaTIL and DenTIL on {n_cells:,} simulated cells, with start-up and simulation"
        yield Row(work, cpu_s, target="under 4 GB, about linear", peak_mb=peak_mb)


if __name__ == "__main__":
    measure(patchy_roi(int(sys.argv[1])))
