"""Real cells and label maps, against the plain definitions."""

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image
from scipy.ndimage import distance_transform_edt
from scipy.signal import fftconvolve

from tests.label_maps import CLASSES, map_roi
from tests.layouts import roi_of
from tests.plain_spatil import plain_features
from tilscape.config.inform import InformSettings
from tilscape.config.label_map import LabelMapSettings
from tilscape.config.spatil import SpatilSettings
from tilscape.features import inform, spatil
from tilscape.io.label_maps import read_label_map

COHORTS = {
    "crc_tipc": (["X", "Y"], ["tumor_ids", "core_ids"], "Phenotype", ["immune"]),
    "lung_vectra": (["x", "y"], ["patientImage_id"], "phenotype_cd8", ["CD8+"]),
    "breast_imc": (["cell_x", "cell_y"], ["image_number"], "cell_type", ["3", "5"]),
}
TISSUE = shapely.box(-1e5, -1e5, 1e5, 1e5)


def cores(data, name, count):
    """The immune and other cells of the first cores with 150 to 3,000 of each."""
    xy, ids, column, labels = COHORTS[name]
    cells = pd.read_parquet(data / "cohorts" / name / "cells.parquet", columns=[*xy, *ids, column])
    cells["immune"] = cells[column].astype(str).isin(labels)
    pairs = (
        [own.loc[own["immune"] == wanted, xy].to_numpy(float) for wanted in (True, False)]
        for _, own in cells.groupby(ids)
    )
    return [pair for pair in pairs if all(150 <= len(part) <= 3000 for part in pair)][:count]


def spatil_values(immune, other):
    roi = roi_of(cd8=immune, tumor=other, tissue=TISSUE)
    table = spatil.measure(roi, "cd8", SpatilSettings(), None).tables["spatil_rois"]
    return pd.Series(table["value"], table["feature"])


@pytest.mark.parametrize("name", COHORTS)
def test_real_cores_moved_about_give_the_same_spatil(data, name):
    rng, turn = np.random.default_rng(0), np.array([[0.6, 0.8], [-0.8, 0.6]])
    chosen = cores(data, name, 25)
    assert len(chosen) >= 10
    for pair in chosen:
        moved = spatil_values(*(rng.permutation(xy) @ turn + 1234.5 for xy in pair))
        kept = ~moved.index.str.contains("grid")
        np.testing.assert_allclose(moved[kept], spatil_values(*pair)[kept], rtol=1e-6)


def test_real_cores_agree_with_the_plain_spatil(data):
    for pair in cores(data, "breast_imc", 3):
        plain = pd.Series(plain_features(*pair, TISSUE.area))
        np.testing.assert_allclose(spatil_values(*pair)[plain.index], plain, rtol=1e-6)


def test_bcss_masks_agree_with_scipy_and_keep_their_shares(data):
    paths = sorted((data / "images" / "bcss_masks").glob("*.png"))
    assert len(paths) == 5
    disc = np.hypot(*np.ogrid[-182:183, -182:183]) <= 600 / 3.3
    for path in paths:
        codes = read_label_map(path, LabelMapSettings(classes=CLASSES), 0.25).codes
        shares = np.array(Image.open(path).histogram()[:4]) / np.prod(Image.open(path).size)
        assert np.bincount(codes.ravel())[:4] / codes.size == pytest.approx(shares, abs=0.003)
        risk = inform.example(map_roi(codes), "stroma", InformSettings(), None)
        near = [
            fftconvolve(1.0 * mask, disc, "same")[codes == 1] for mask in (codes == 2, codes > 0)
        ]
        np.testing.assert_allclose(risk.share, near[0] / near[1], atol=1e-9)
        distance_um = distance_transform_edt(codes != 2, 3.3)[codes == 1]
        np.testing.assert_allclose(risk.distance_um, distance_um)
