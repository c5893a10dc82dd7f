"""INFORM."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import shapely
from PIL import Image
from scipy.ndimage import gaussian_filter

from tests.benchmarks.harness import Row, cpu_seconds, process_cost
from tests.label_maps import CLASSES, map_roi
from tests.layouts import roi_of
from tilscape.config.inform import InformSettings
from tilscape.config.label_map import LabelMapSettings
from tilscape.features import inform
from tilscape.io.label_maps import read_label_map


def nests(side):
    """Codes of tumor nests in stroma, half tumor and a tenth lymphocytes."""
    field = gaussian_filter(np.random.default_rng(0).normal(size=(303, 303)), 10, mode="wrap")
    tile = 1 + np.digitize(field, np.quantile(field, [0.5, 0.9])).astype(np.uint8)
    return np.pad(tile, (0, side - 303), mode="wrap")


def measure(roi, components):
    for component in components:
        inform.measure(roi, component, InformSettings(), None)


def direct_sums(codes):
    """The paper's way: d and N at 500 random tumor pixels, from all pixels' distances."""
    (y, x), is_stroma = np.nonzero(codes), codes[codes > 0] == 2
    for row, column in np.random.default_rng(0).choice(np.argwhere(codes == 1), 500):
        squared = (y - row) ** 2 + (x - column) ** 2
        near = squared <= (600 / 3.3) ** 2
        yield 3.3 * np.sqrt(squared[is_stroma].min()), (near & is_stroma).sum() / near.sum()


def core_rows():
    codes = nests(303) * (np.hypot(*np.ogrid[-151:152, -151:152]) <= 151.5)
    yield Row(
        "INFORM over every tumor pixel of a simulated 1 mm core, with its PNG",
        cpu_seconds(lambda: measure(map_roi(codes), ["stroma"]), 10),
        "direct sums in NumPy at 500 pixels",
        cpu_seconds(lambda: list(direct_sums(codes))),
        "no slower",
    )
    pixels = np.random.default_rng(0).choice(np.argwhere(codes), 1800, replace=False)
    of_class = [3.3 * pixels[codes[tuple(pixels.T)] == code] for code in (1, 2, 3)]
    cells = dict(zip(CLASSES, of_class, strict=True))
    rois = iter([roi_of(**cells, tissue=shapely.Point(500, 500).buffer(500)) for _ in range(11)])
    yield Row(
        "INFORM, two components, from 1,800 simulated cells of a 1 mm core",
        cpu_seconds(lambda: measure(next(rois), ["stroma", "lymphocytes"]), 10),
    )


def run(data):
    yield from core_rows()
    for side_mm in (6.3, 20):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "map.png"
            Image.fromarray(nests(round(side_mm * 1000 / 3.3))).save(path, compress_level=1)
            cpu_s, peak_mb = process_cost(sys.executable, "-m", __spec__.name, path)
        work = f"INFORM, two components, on a simulated {side_mm} × {side_mm} mm map, with start-up"
        yield Row(work, cpu_s, target="under 4 GB, about linear", peak_mb=peak_mb)


if __name__ == "__main__":
    read = read_label_map(Path(sys.argv[1]), LabelMapSettings(classes=CLASSES), 3.3)
    measure(map_roi(read.codes), ["stroma", "lymphocytes"])
