import dataclasses
import io

import numpy as np
import pytest
import shapely
from PIL import Image
from scipy.spatial.distance import cdist

from tests.label_maps import CLASSES, map_roi
from tests.layouts import roi_of
from tilscape.base.errors import InputError
from tilscape.config.inform import InformSettings
from tilscape.config.label_map import LabelMapSettings
from tilscape.config.root import Config
from tilscape.features import inform
from tilscape.features.apply import analyse
from tilscape.features.inform.pixels import disc_counts, distances
from tilscape.features.inform.raster import Grid, fill, nearest_cells
from tilscape.features.registry import METHODS


def d_n_i(roi, component="stroma", **settings):
    """The three values, each replaced by its reason if it is missing."""
    table = inform.measure(roi, component, InformSettings(**settings), None).tables["inform_rois"]
    return [reason or value for value, reason in zip(table["value"], table["reason"], strict=True)]


def test_a_disc_of_tumor_in_a_ring_of_stroma():
    # Mean depth in a disc is a third of its radius, and 600 µm from any tumor covers all tissue.
    radius_um = np.hypot(*np.ogrid[-350:351, -350:351])
    d, n, i = d_n_i(map_roi(np.select([radius_um < 240, radius_um < 350], [1, 2]), 1.0))
    assert d == pytest.approx(240 / 3, abs=0.5)  # half a pixel
    assert n == pytest.approx(1 - (240 / 350) ** 2, rel=1e-3)
    assert i == pytest.approx(d * n)


def test_a_stripe_of_tumor_in_stroma():
    codes = np.full((601, 500), 2)
    codes[:, 200:300] = 1
    risk = inform.example(map_roi(codes), "stroma", InformSettings(), None)
    assert risk.distance_um.mean() == pytest.approx(3.3 * (100 / 4 + 1 / 2))
    # The disc's share beyond a line at u radii from its centre is (acos u − u√(1 − u²)) / π.
    left = 3.3 * (np.arange(100) + 0.5) / 600
    share = sum(np.arccos(u) - u * np.sqrt(1 - u**2) for u in (left, left[::-1])) / np.pi
    assert risk.share.reshape(601, 100)[300] == pytest.approx(share, rel=1e-3)


def test_i_is_the_mean_of_products_and_n_counts_only_tissue():
    # The tumor pixels have d = 10 and 20, and N = 1/3 and 0: the glass beside them is left out.
    assert d_n_i(map_roi([[2, 1, 1, 0]], 10), radius_um=10) == pytest.approx([15, 1 / 6, 5 / 3])


def test_unlisted_codes_are_tissue_and_a_class_may_have_several():
    assert d_n_i(map_roi([[3, 4, 9, 1]], 10), "lymphocytes") == pytest.approx([20, 1 / 2, 10])


def test_annotations_cut_the_label_map():
    roi = map_roi(
        [[2, 2, 1, 2, 2]], 10, tissue=shapely.box(0, 0, 30, 10), exclude=shapely.box(10, 0, 20, 10)
    )
    assert d_n_i(roi) == pytest.approx([20, 1 / 2, 10])


def test_what_cannot_be_measured_says_why():
    assert d_n_i(map_roi([[1, 1, 3]])) == ["none of the component", 0, 0]
    assert d_n_i(map_roi([[1] + [2] * 20])) == ["under 5% tumor"] * 3
    assert d_n_i(map_roi([[1] + [2] * 19 + [0]]))[0] == pytest.approx(3.3)
    assert d_n_i(map_roi([[0, 0]]), min_tumor_share=0) == ["no tumor"] * 3
    assert d_n_i(map_roi([[1, 2]]), "cd8") == ["no label map or cell type with this component"] * 3
    assert d_n_i(roi_of(tumor=[], stroma=[])) == ["no cells that span an area of tissue"] * 3


def test_a_vast_tissue_is_refused_before_any_grid_is_made():
    roi = roi_of(tumor=[(1, 1)], stroma=[(9, 9)], tissue=shapely.box(0, 0, 1e5, 1e5))
    assert d_n_i(roi)[0].startswith("too large a map")


@pytest.mark.parametrize(("shape", "radius"), [((30, 41), 5), ((3, 1300), 7.5), ((9, 1), 200)])
@pytest.mark.parametrize("share", [0.01, 0.6])
def test_distances_and_counts_equal_direct_sums(shape, radius, share):
    rng = np.random.default_rng(0)
    mask, at = rng.random(shape) < share, rng.random(shape) < 0.5
    mask[-1, -1] = True
    apart = cdist(np.argwhere(at), np.argwhere(mask))
    assert distances(mask, at) == pytest.approx(apart.min(axis=1))
    assert (disc_counts(mask, at, radius) == (apart <= radius).sum(axis=1)).all()


def test_counts_pass_16_bits_along_rows_and_in_all():
    at = np.zeros((4, 70_000), dtype=bool)
    at[0, 60_000] = True
    assert disc_counts(np.ones_like(at), at, 9000.5).tolist() == [4 * 18_001]


def test_fill_and_nearest_cells_equal_direct_tests():
    area = shapely.Point(50, 50).buffer(45) - shapely.box(30, 30, 55, 60) | shapely.box(
        99, 0, 120, 9
    )
    grid = Grid.around(area, 1.7)
    y, x = (np.indices(grid.shape) + 0.5) * 1.7
    tissue = fill(area, grid)
    assert (tissue == shapely.contains_xy(area, x + 5, y)).all()
    xy = np.random.default_rng(0).normal(25, 8, (200, 2))
    direct = cdist(np.argwhere(tissue)[:, ::-1], xy).argmin(axis=1)
    assert (nearest_cells(xy, tissue)[tissue] == direct).all()


def banded_cells():
    """Bands 10 µm wide of tumor, tumor, stroma and cd8."""
    xy = [(5, 5), (15, 5), (25, 5), (35, 5)]
    return roi_of(tumor=xy[:2], stroma=xy[2:3], cd8=xy[3:], tissue=shapely.box(0, 0, 40, 10))


def with_types(roi, stroma_is_rest=False, **types):
    types = {name: np.array(mask, dtype=bool) for name, mask in types.items()}
    cells = dataclasses.replace(roi.cells, types=types, stroma_is_rest=stroma_is_rest)
    return dataclasses.replace(roi, cells=cells)


def test_pixels_take_the_type_of_their_nearest_cell():
    roi = banded_cells()
    assert d_n_i(roi, "stroma", cell_pixel_um=1) == pytest.approx([10.5, 1 / 4, 10.5 / 4])
    assert d_n_i(roi, "cd8", cell_pixel_um=1) == pytest.approx([20.5, 1 / 4, 20.5 / 4])
    assert d_n_i(roi, "cd8", cell_pixel_um=2)[0] == pytest.approx(21)


def test_an_immune_type_comes_before_tumor_and_is_not_the_rest():
    roi = with_types(banded_cells(), True, tumor=[1, 1, 0, 0], cd8=[0, 1, 0, 1])
    assert d_n_i(roi, "cd8", cell_pixel_um=1) == pytest.approx([5.5, 1 / 2, 5.5 / 2])
    assert d_n_i(roi, "stroma", cell_pixel_um=1) == pytest.approx([10.5, 1 / 4, 10.5 / 4])


def test_the_png_holds_classes_and_a_logarithmic_scale():
    made = inform.measure(map_roi([[0, 9, 2, 1, 2]], 20), "stroma", InformSettings(), None)
    image = Image.open(io.BytesIO(made.files[".png"]))
    assert np.asarray(image).tolist() == [[0, 1, 2, 3 + 2 * 63, 2]]  # I is 10 µm
    assert not inform.measure(banded_cells(), "cd8", InformSettings(), None).files


def test_a_patient_is_the_mean_of_rois_with_enough_tumor():
    maps = {"a": [[1, 2]], "b": [[1, 9, 9, 2]], "c": [[1] + [2] * 99], "d": [[1, 1]]}
    rois = [map_roi(codes, 10, name) for name, codes in maps.items()]
    features = analyse(METHODS["inform"], rois, Config(label_map={"classes": CLASSES}))["features"]
    stroma = features.query("cell_type == 'stroma'")["value"]
    assert stroma.tolist() == pytest.approx([20, (1 / 2 + 1 / 4 + 0) / 3, (5 + 7.5 + 0) / 3])


def test_which_components():
    labels, none, types = LabelMapSettings(classes=CLASSES), LabelMapSettings(), ["stroma", "cd8"]
    assert InformSettings().components_of(labels, types, ["cd8"]) == ("stroma", "lymphocytes")
    assert InformSettings().components_of(none, types, ["cd8"]) == ("stroma", "cd8")
    assert InformSettings().components_of(none, ["cd8"], ["cd8"]) == ("cd8",)
    assert InformSettings(components=["cd8"]).components_of(labels, types, []) == ("cd8",)
    with pytest.raises(InputError, match="Did you mean 'stroma'"):
        InformSettings(components=["stoma"]).components_of(labels, types, [])
    with pytest.raises(InputError, match="nothing to measure"):
        InformSettings().components_of(none, ["tumor"], [])


def test_an_infrared_models_classes_are_components():
    def components(**config):
        return METHODS["inform"].cell_types(Config(**config))

    infrared = {"stain": "infrared", "model": "tissue.npz"}
    training = {"classes": {"tumor": 1, "mucin": 2}}
    assert components(imaging=infrared | {"training": training}) == ("mucin",)
    assert components(imaging=infrared, inform={"components": ["muscle"]}) == ("muscle",)


def test_bands_of_rows_find_the_same_nearest_cells(monkeypatch):
    xy, tissue = np.random.default_rng(0).normal(30, 9, (80, 2)), np.ones((60, 50), dtype=bool)
    monkeypatch.setattr("tilscape.features.inform.raster.BAND_PIXELS", 300)
    pixels = np.argwhere(tissue)[:, ::-1]
    assert (nearest_cells(xy, tissue).ravel() == cdist(pixels, xy).argmin(axis=1)).all()


def test_a_map_past_the_memory_limit_is_missing_with_the_cure(monkeypatch):
    monkeypatch.setattr("tilscape.features.inform.maps.MOST_BYTES", 2000)
    assert all("raise" in reason for reason in d_n_i(map_roi(np.ones((10, 10), int), 3.3)))
