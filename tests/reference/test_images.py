"""Real files: an Aperio slide, Agilent cubes, and labelled nuclei and spectra."""

import shutil

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("openslide", reason="the imaging extra is not installed")

from tests.benchmarks import check_imaging
from tilscape.base.errors import InputError
from tilscape.config.imaging import ImagingSettings
from tilscape.geometry.matching import match_points
from tilscape.imaging.brightfield import tiles
from tilscape.imaging.infrared.cubes import open_cube
from tilscape.imaging.infrared.train import train_tissue
from tilscape.imaging.segment import segment_image

HE = ImagingSettings(stain="he")


def test_a_real_slide_has_the_same_cells_whatever_the_tiles(data, tmp_path, monkeypatch):
    places = []
    for side in (1024, 400):
        monkeypatch.setattr(tiles, "TILE_PIXELS", side)
        found = segment_image(data / "images/cmu1_svs/CMU-1-Small-Region.svs", HE, None, tmp_path)
        places.append(pd.read_parquet(found.cells)[["x_um", "y_um"]].to_numpy())
    assert found.microns_per_pixel == 0.499
    assert len(match_points(*places, 0.01)[0]) == len(places[0]) == len(places[1]) > 2000


def test_most_labelled_nuclei_are_found_once(data, tmp_path):
    folder = data / "images" / "monusac"
    held_out = check_imaging.split_tiles(folder, lambda tiles: tiles.patient)[1]
    hits, _, _ = check_imaging.nucleus_counts(folder, held_out, HE, tmp_path)
    assert np.mean(hits == 1) >= 0.85


def test_real_spectra_are_classified(data, tmp_path):
    assert (
        train_tissue(check_imaging.collagen_settings(data, tmp_path), tmp_path, 0).mean_auc > 0.93
    )


@pytest.mark.parametrize(
    ("native", "header", "pixel_um"),
    [
        ("4_noimage_agg256.dat", "4_noimage_agg256.hdr", 88),
        ("5_mosaic_agg1024.dmt", "5_mosaic_agg1024.hdr", 176),
    ],
)
def test_agilent_files_equal_the_instruments_envi_export_upside_down(
    data, native, header, pixel_um
):
    cube, export = (open_cube(data / "images/ftir_agilent" / name) for name in (native, header))
    values = np.empty((*cube.shape, 9), np.float32)
    for place, block in cube.blocks():
        values[place] = block
    np.testing.assert_array_equal(values[::-1], next(export.blocks())[1])
    np.testing.assert_allclose(cube.wavenumbers_per_cm, export.wavenumbers_per_cm, atol=1e-4)
    assert cube.pixel_um == pixel_um


def test_a_mosaic_with_a_cut_tile_is_refused(data, tmp_path):
    for path in (data / "images/ftir_agilent").glob("5_*.dm?"):
        shutil.copyfile(path, tmp_path / path.name)
    (tmp_path / "5_Mosaic_agg1024_0000_0001.dmd").write_bytes(b"0" * 100)
    with pytest.raises(InputError, match="cut short"):
        open_cube(tmp_path / "5_mosaic_agg1024.dmt")
