import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import pyvips
import shapely
from PIL import Image, ImageDraw

from tests.unit.imaging.drawn import LYMPHOCYTE, PIXEL_UM, draw, draw_ihc, mixed_cells
from tilscape.base.errors import InputError
from tilscape.config.imaging import ImagingSettings
from tilscape.geometry.matching import match_points
from tilscape.imaging.brightfield import tiles
from tilscape.imaging.brightfield.nuclei import colour_features, neighbour_mean, shape_features
from tilscape.imaging.brightfield.objects import Objects
from tilscape.imaging.brightfield.stains import REFERENCE_HE, macenko
from tilscape.imaging.segment import segment_image

HE, DAB = ImagingSettings(stain="he"), ImagingSettings(stain="dab")
CELLS = mixed_cells()


@pytest.fixture(scope="module")
def picture():
    return draw(CELLS, glass_um=100)


def segment(picture, folder, settings=HE, pixel_um=PIXEL_UM, name="slide.png"):
    picture.save(folder / name)
    found = segment_image(folder / name, settings, pixel_um, folder)
    return found, pd.read_parquet(found.cells)


def paired(cells, truth=CELLS, within_um=0.6):
    """The detections in the order of the drawn cells; each must be found, and nothing else."""
    drawn, rows = match_points(truth[:, :2], cells[["x_um", "y_um"]].to_numpy(), within_um)
    assert len(drawn) == len(cells) == len(truth)
    return cells.iloc[rows]


def test_drawn_nuclei_are_found_measured_and_named(picture, tmp_path):
    found, cells = segment(picture, tmp_path)
    cells = paired(cells)
    assert list(cells.type == "lymphocyte") == list(CELLS[:, 2] == LYMPHOCYTE[0])
    assert np.median(cells.nuclear_area_um2 / (np.pi * CELLS[:, 2] ** 2)) == pytest.approx(1, 0.1)
    assert found.tissue.bounds == pytest.approx((0, 0, 200, 200), abs=4)
    assert found.tissue.area == pytest.approx(200 * 200, rel=0.025)
    assert max(Image.open(tmp_path / "overlay.jpg").size) < 1600


def test_outlines_are_in_pixels_and_around_their_cells(picture, tmp_path):
    _, cells = segment(picture, tmp_path)
    features = json.loads((tmp_path / "detections.geojson").read_text())["features"]
    outlines = [shapely.geometry.shape(feature["geometry"]) for feature in features]
    assert [f["properties"]["classification"]["name"] for f in features] == list(cells.type)
    assert shapely.is_valid(outlines).all()
    assert shapely.contains_xy(outlines, cells.x_um / PIXEL_UM, cells.y_um / PIXEL_UM).all()
    np.testing.assert_allclose(shapely.area(outlines) * PIXEL_UM**2, cells.nuclear_area_um2, 0.15)


@pytest.mark.parametrize(("pixel_um", "atol"), [(0.5, 1e-6), (0.37, 0.005)])
def test_seams_change_nothing(picture, tmp_path, monkeypatch, pixel_um, atol):
    """Resampling may round a pixel either way, and one grey level is 0.005 in density."""
    picture = picture.resize([round(side * PIXEL_UM / pixel_um) for side in picture.size])
    whole = paired(segment(picture, tmp_path, pixel_um=pixel_um)[1])
    monkeypatch.setattr(tiles, "TILE_PIXELS", 88)  # seams at 44 and 88 µm pass through cells
    tiled = paired(segment(picture, tmp_path, pixel_um=pixel_um)[1])
    pd.testing.assert_frame_equal(
        whole.reset_index(drop=True), tiled.reset_index(drop=True), rtol=0.02, atol=atol
    )


def test_a_pyramid_is_read_at_its_stated_pixel_size(picture, tmp_path):
    fine = np.asarray(picture.resize((picture.width * 2, picture.height * 2)))
    path = tmp_path / "50% [a].tif"
    image = pyvips.Image.new_from_array(fine)
    image.tiffsave(str(path), tile=True, pyramid=True, xres=4000, yres=4000, resunit="cm")
    found = segment_image(path, HE, None, tmp_path)
    assert found.microns_per_pixel == pytest.approx(0.25)
    paired(pd.read_parquet(found.cells))


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "RGB"), ("a[1].png", "RGBA"), ("a.png[1]", "RGB"), ("a.tif", "RGB")],
)
def test_flat_formats(picture, tmp_path, name, mode):
    form = "PNG" if "png" in name else None
    picture.convert(mode).save(tmp_path / name, form, quality=92)
    paired(pd.read_parquet(segment_image(tmp_path / name, HE, PIXEL_UM, tmp_path).cells))


def test_grey_glass_white_padding_and_pen_are_not_tissue(picture, tmp_path):
    dim = picture.point(lambda value: value * 0.88)
    pen = ImageDraw.Draw(dim)
    for left, colour in [(440, (40, 150, 110)), (480, (25, 25, 28)), (540, "white")]:
        pen.rectangle((left, 0, left + (30 if left < 500 else 60), 400), colour)
    found, cells = segment(dim, tmp_path)
    assert found.tissue.area == pytest.approx(200 * 200, rel=0.025)
    paired(cells)


@pytest.mark.parametrize("settings", [HE, DAB])
@pytest.mark.parametrize("size", [(300, 200), (3, 2)])
def test_bare_glass_gives_no_cells(tmp_path, settings, size):
    found, cells = segment(Image.new("RGB", size, (238, 238, 240)), tmp_path, settings)
    assert found.tissue.is_empty
    assert cells.empty and "nuclear_area_um2" in cells
    assert json.loads((tmp_path / "detections.geojson").read_text())["features"] == []


@pytest.mark.parametrize("settings", [HE, DAB])
def test_tissue_without_nuclei_gives_no_cells(tmp_path, settings):
    found, cells = segment(draw([], 100, 40), tmp_path, settings)
    assert found.tissue.area > 9000
    assert cells.empty


def test_touching_positive_cells_are_split_and_a_ring_is_one_cell(tmp_path):
    ring = [(70, 30, 4.5, 0.2, 1.8), (70, 30, 2.7, 1.0, 0.4)]
    touching = [(25, 30, 3.6, 0.6, 1.6), (32, 30, 3.6, 0.6, 1.6)]
    negative, speck = (50, 70, 3.5, 1.2, 0.05), (20, 75, 1, 0, 2)
    _, cells = segment(draw_ihc([*ring, *touching, negative, speck]), tmp_path, DAB)
    cells = paired(cells, np.array([ring[0], *touching, negative]), 1)
    assert list(cells.type) == ["positive"] * 3 + ["negative"]


def test_even_background_staining_makes_no_positive_cell(tmp_path):
    _, cells = segment(draw_ihc([(50, 50, 3.5, 1.6, 0.9)], ground=(0.1, 0.9)), tmp_path, DAB)
    assert "positive" not in set(cells.type)


def test_features_on_paper():
    bar = Objects((4, 4), np.array([0, 1, 2, 3], np.int32), np.array([4]))
    shape = shape_features(bar, 0.5)
    assert [v[0] for v in shape.values()] == pytest.approx([1, np.sqrt(15) / 4, 4])
    colours = np.array([[10] * 3, [20] * 3, [30] * 3, [200] * 3], np.uint8)  # bins 0, 0, 1, 7
    assert [v[0] for v in colour_features(bar, colours).values()] == pytest.approx(
        [25, 1.5, 10, 200]
    )


def test_a_neighbour_at_half_the_width_has_half_the_weight():
    xy = np.array([[0, 0], [10, 0], [500, 0]], float)
    means = neighbour_mean(xy, np.array([[0.0], [3], [7]]), 20)
    assert means[:, 0] == pytest.approx([1, 2, 7])


def test_normalisation_undoes_other_stains_and_strengths():
    amounts = np.random.default_rng(0).uniform(0.8, 1.5, (6000, 2))
    amounts[:2000, 0] = amounts[2000:4000, 1] = 0
    other = np.array([[0.65, 0.70, 0.29], [0.25, 0.93, 0.27]])
    found = []
    for stains in (REFERENCE_HE, other * [[0.8], [1.2]]):
        rgb = np.rint(241 * np.exp(-amounts @ stains) - 1).astype(np.uint8)
        found.append(macenko(rgb, np.full(3, 240.0)).amounts(rgb[None]))
    np.testing.assert_allclose(*found, atol=0.08)


@pytest.mark.parametrize(
    ("pixel_um", "change", "message"),
    [
        (None, lambda image: image, "imaging.microns_per_unit"),
        (8, lambda image: image, "8 µm"),
        (0.5, lambda image: image.convert("L"), "not a colour image"),
    ],
)
def test_refusals(picture, tmp_path, pixel_um, change, message):
    with pytest.raises(InputError, match=message):
        segment(change(picture), tmp_path, pixel_um=pixel_um)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_file_is_refused_and_leaves_nothing(picture, tmp_path, name, kept):
    path = tmp_path / name
    picture.save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match="damaged"):
        segment_image(path, HE, PIXEL_UM, tmp_path / "out")
    assert not list(tmp_path.glob("out/*"))


def test_without_the_extra_the_message_names_the_install_command():
    code = (
        "import sys; sys.modules['cv2'] = None\n"
        "from tilscape.imaging.segment import *\n"
        "segment_image(Path('a.svs'), ImagingSettings(stain='he'), 0.5, Path())"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "InputError" in done.stderr and 'pip install ".[imaging]"' in done.stderr


def test_a_thin_membrane_makes_a_cell_positive_but_not_its_neighbour(tmp_path):
    ring = [(50, 50, 4.8, 0.1, 1.6), (50, 50, 3.9, 0.15, 0.1), (50, 50, 3, 1.0, 0.1)]
    neighbour = (58.5, 50, 3, 1.0, 0.05)
    _, cells = segment(draw_ihc([*ring, neighbour]), tmp_path, DAB)
    assert list(paired(cells, np.array([ring[0], neighbour]), 1).type) == ["positive", "negative"]
