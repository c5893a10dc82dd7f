import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from tilscape.base.errors import InputError
from tilscape.config.label_map import LabelMapSettings
from tilscape.io.label_maps import read_label_map

CODES = np.array([[0, 1, 1], [2, 2, 7]], dtype=np.uint8)
SETTINGS = LabelMapSettings(classes={"tumor": "1", "stroma": ["2"]}, microns_per_unit=3.3)


def saved(folder, image, name="map.png", **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(folder / name, **options)
    return folder / name


def palette_image():
    image = Image.fromarray(CODES)
    image.putpalette(np.random.default_rng(0).integers(0, 256, 768).tolist())
    return image


@pytest.mark.parametrize(
    ("image", "name"),
    [
        (CODES, "grey.png"),
        (palette_image(), "palette.png"),
        (palette_image(), "palette.tif"),
        (CODES.astype(np.uint16), "deep.png"),
        (CODES.astype(">u2"), "big-endian.tif"),
        (CODES.astype(np.int32), "int.tif"),
        (CODES.astype(np.float32), "float.tif"),
        (np.dstack([CODES] * 3), "grey-as-rgb.png"),
    ],
)
def test_every_way_to_store_codes_reads_the_same(tmp_path, image, name):
    read = read_label_map(saved(tmp_path, image, name), SETTINGS, None)
    assert read.codes.tolist() == CODES.tolist()
    assert read.codes.dtype == np.uint8
    assert read.classes == {"tumor": (1,), "stroma": (2,)}


def test_a_binary_mask_has_codes_0_and_1(tmp_path):
    read = read_label_map(saved(tmp_path, CODES == 1), SETTINGS, None)
    assert read.codes.tolist() == [[0, 1, 1], [0, 0, 0]]
    assert read.codes.max() == 1


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_fine_and_coarse_maps_come_to_one_pixel_size_by_the_sheets_scale(tmp_path, kind):
    fine = saved(tmp_path, np.kron(CODES, np.ones((12, 12))).astype(kind), "fine.png")
    coarse = saved(tmp_path, CODES.astype(kind), "coarse.png")
    expected = np.kron(CODES, np.ones((2, 2))).tolist()
    assert read_label_map(fine, SETTINGS, 0.55).codes.tolist() == expected
    assert read_label_map(coarse, SETTINGS, 6.6).codes.tolist() == expected


def test_scattered_pixels_keep_their_share(tmp_path):
    speckled = 1 + (np.random.default_rng(0).random((1000, 1000)) < 0.1).astype(np.uint8)
    codes = read_label_map(saved(tmp_path, speckled), SETTINGS, 0.5).codes
    assert (codes == 2).mean() == pytest.approx(0.1, abs=0.01)


def test_a_pyramid_gives_its_first_level_but_a_stack_is_refused(tmp_path):
    pyramid = saved(tmp_path, CODES, "p.tif", append_images=[Image.fromarray(CODES[:1, :1])])
    assert read_label_map(pyramid, SETTINGS, None).codes.tolist() == CODES.tolist()
    stack = saved(tmp_path, CODES, "s.tif", append_images=[Image.fromarray(CODES)])
    with pytest.raises(InputError, match="stack"):
        read_label_map(stack, SETTINGS, None)


@pytest.mark.parametrize(
    ("image", "name", "options", "cause"),
    [
        (np.dstack([CODES, CODES, CODES * 9]), "m.png", {}, "colour picture"),
        (CODES.astype(np.float32) / 7, "m.tif", {}, "not whole numbers"),
        (CODES, "m.tif", {"compression": "jpeg"}, "lossy"),
        (CODES, "m.jpg", {}, "PNG or TIFF"),
    ],
)
def test_images_that_are_not_label_maps(tmp_path, image, name, options, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_label_map(saved(tmp_path, image, name, **options), SETTINGS, None)


def test_a_file_cut_short(tmp_path):
    path = saved(tmp_path, np.random.default_rng(0).integers(0, 3, (99, 99), dtype=np.uint8))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="whole PNG"):
        read_label_map(path, SETTINGS, None)


def test_neither_scale_nor_classes_are_guessed(tmp_path):
    path = saved(tmp_path, CODES, dpi=(7700, 7700))
    with pytest.raises(InputError, match=r"label_map\.microns_per_unit"):
        read_label_map(path, LabelMapSettings(classes={"tumor": [1]}), None)
    with pytest.raises(InputError, match=r"label_map\.classes"):
        read_label_map(path, LabelMapSettings(), 1.0)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("side", "cause"), [(20_000, "once resampled"), (50_000, "2 GB"), (900_000, "2 GB")]
)
def test_limits_are_applied_to_the_header_alone(tmp_path, side, cause):
    path = saved(tmp_path, CODES)
    png = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    path.write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(InputError, match=cause):
        read_label_map(path, SETTINGS, None)


@pytest.mark.parametrize(
    ("classes", "cause"),
    [
        ({"stroma": [2]}, "must include `tumor`"),
        ({"tumor": [0]}, "background"),
        ({"tumor": []}, "no pixel value"),
        ({"tumor": [1], "stroma": [1, 2]}, "both tumor and 'stroma'"),
    ],
)
def test_contradictory_classes(classes, cause):
    with pytest.raises(ValidationError, match=cause):
        LabelMapSettings(classes=classes)
