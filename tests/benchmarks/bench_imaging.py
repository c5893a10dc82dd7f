"""Images."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyvips
import shapely

from tests.benchmarks.harness import Row, cpu_seconds, process_cost
from tilscape.config.imaging import ImagingSettings
from tilscape.config.load import load_config
from tilscape.imaging.brightfield.slides import open_slide, read_whole
from tilscape.imaging.infrared.train import train_tissue
from tilscape.imaging.models import save_model
from tilscape.imaging.segment import segment_image
from tilscape.simulate import infrared

SEGMENT = """
import sys
from tilscape.imaging.segment import *
image, stain, model = Path(sys.argv[1]), sys.argv[2], sys.argv[3] or None
found = segment_image(image, ImagingSettings(stain=stain, model=model), None, image.parent)
if found.tissue:
    image.with_name("tissue.wkb").write_bytes(found.tissue.wkb)
"""


def in_new_process(image, stain, model=""):
    return process_cost(sys.executable, "-c", SEGMENT, image, stain, model)


def write_large_slide(svs, path, copies, side_pixels):
    """A pyramid of a square of copies of the real slide's densest part, on glass."""
    patch = read_whole(open_slide(svs, None), 0.499)[1900:2924, 700:1724]
    tissue = pyvips.Image.new_from_array(patch.copy()).replicate(copies, copies)
    image = tissue.embed(900, 900, side_pixels, side_pixels, extend="background", background=244)
    image.tiffsave(
        str(path), tile=True, pyramid=True, compression="jpeg", Q=80, xres=2000, yres=2000
    )


def bench_slides(data, work):
    svs = data / "images" / "cmu1_svs" / "CMU-1-Small-Region.svs"
    he = ImagingSettings(stain="he")
    area_mm2 = segment_image(svs, he, None, work).tissue.area / 1e6
    seconds = cpu_seconds(lambda: segment_image(svs, he, None, work), 2)
    yield Row(f"H&E, a mm² of a real SVS ({area_mm2:.2f} mm²)", seconds / area_mm2, target="3 s")
    write_large_slide(svs, work / "large.tif", 9, 33_000)
    seconds, peak_mb = in_new_process(work / "large.tif", "he")
    area_mm2 = shapely.from_wkb((work / "tissue.wkb").read_bytes()).area / 1e6
    what = f"H&E, a mm² of a 1.1-gigapixel slide with {area_mm2:.0f} mm² of copied tissue"
    yield Row(what, seconds / area_mm2, target="3 s; 3 GB", peak_mb=peak_mb)


def bench_cubes(work):
    settings = load_config(infrared.write_infrared_cohort(work, 1, seed=0)).imaging
    trained = train_tissue(settings, work, 0)
    save_model(settings.model, trained.model, trained.classifier)
    codes = infrared.simulate_classes(np.random.default_rng(0))
    core = infrared.simulate_spectra(codes, 0, "array", "patient", 1).astype(np.float32)
    cube = work / "large.img"
    infrared.write_envi(cube, np.tile(core, (1, 24, 1)), infrared.WAVENUMBERS_PER_CM, 10)
    strip, header = cube.read_bytes(), cube.with_suffix(".hdr")
    with cube.open("wb") as file:
        file.writelines([strip] * 24)
    header.write_text(header.read_text().replace("lines = 64", "lines = 1536"))
    seconds, peak_mb = in_new_process(cube, "infrared", settings.model)
    what = "Infrared, a simulated cube of 1536 × 1536 pixels and 181 bands"
    yield Row(what, seconds, target="3 GB", peak_mb=peak_mb)


def run(data):
    with tempfile.TemporaryDirectory() as work:
        yield from bench_slides(data, Path(work))
        yield from bench_cubes(Path(work))
