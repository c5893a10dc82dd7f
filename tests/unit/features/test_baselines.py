import numpy as np
import pytest
import shapely

from tests.layouts import roi_of
from tests.point_patterns import AWKWARD, run_method
from tilscape.features.baselines.overlap import morisita_horn
from tilscape.simulate.whole_slides import WholeSlide, ragged_tissue, uniform_cells
from tilscape.slide.regions import Annotations

SQUARE = shapely.box(0, 0, 100, 100)


def measured(*rois, **settings):
    features = run_method("baselines", rois, **settings)["features"].set_index("feature")
    return features["value"], features["reason"]


def test_three_cells_worked_on_paper():
    # One tumor cell is 5 µm from the edge, with the immune cell 10 µm further in.
    value, _ = measured(
        roi_of(tissue=SQUARE, tumor=[(5, 50), (70, 50)], cd8=[(15, 50)]), min_cells=1
    )
    assert (value["density_per_mm2"], value["nearest_tumor_um"]) == (100, 10)
    assert value["g_cross_auc_uncorrected"] == pytest.approx(0.5 * 10, rel=0.003)
    assert value[["g_cross_auc", "g_cross_auc_border", "l_cross_auc_border"]].tolist() == [0, 0, 0]
    for name, weight in (("l_cross_auc", 3 / 2), ("l_cross_auc_translation", 100 / 90)):
        assert value[name] == pytest.approx(10 * np.sqrt(10_000 * weight / 2 / np.pi), rel=0.003)
    assert value["morisita_horn_tumor"] == pytest.approx(2 * 0.5 / (1 + 0.5))


def test_morisita_horn_is_that_of_counting_every_square():
    rng = np.random.default_rng(0)
    a, b = (xy[np.argsort(xy[:, 0])] for xy in (rng.uniform(3, 90, (n, 2)) for n in (70, 200)))
    for side in (4.5, 30):
        breaks = 3 + side * np.arange(21)
        p, q = (np.histogram2d(*xy.T, breaks)[0] / len(xy) for xy in (a, b))
        expected = 2 * (p * q).sum() / ((p**2).sum() + (q**2).sum())
        assert morisita_horn(a, b, (3.0, 3.0, 90.0, 90.0), side) == pytest.approx(expected)


def test_every_correction_removes_the_effect_of_edges_and_holes():
    rng = np.random.default_rng(0)
    slits = shapely.union_all([shapely.box(x, 0, x + 15, 9000) for x in range(0, 9000, 80)])
    tissue = ragged_tissue(12, rng).tissue - slits
    cells = {"cd8": uniform_cells(tissue, 1500, rng), "tumor": uniform_cells(tissue, 3000, rng)}
    value, _ = measured(roi_of(tissue=tissue, **cells))
    r_um = np.linspace(0, 20, 999)
    g_area = np.trapezoid(1 - np.exp(-np.pi * r_um**2 * value["density_per_mm2"] / 1e6), r_um)
    for name in ("l_cross_auc", "l_cross_auc_translation", "l_cross_auc_border"):
        assert value[name] == pytest.approx(200, rel=0.015)
    assert value[["g_cross_auc", "g_cross_auc_border"]].tolist() == pytest.approx(
        [g_area] * 2, rel=0.015
    )
    assert value["g_cross_auc_uncorrected"] < 0.95 * g_area


def test_regions_split_density():
    outlines = Annotations(
        tissue=shapely.box(0, 0, 2000, 1000), tumor=shapely.box(0, 0, 1000, 1000)
    )
    immune = [(100, 500), (900, 500), (995, 300), (1005, 700)]
    xy, codes = np.array([*immune, (990, 300), (995, 700)], float), np.array([0, 0, 0, 0, 1, 1])
    value, _ = measured(WholeSlide(xy, codes, outlines).roi(), min_cells=1)
    names = [f"density_{region}_per_mm2" for region in ("tumor", "normal", "front")]
    assert value[names].tolist() == pytest.approx([3, 1, 6])
    assert value["g_cross_auc"] == pytest.approx((15 + 10) / 2, rel=0.003)


def test_stroma_within_an_annotated_tumor_bed_is_still_stroma():
    nest = [(x, y) for x in range(400, 501, 10) for y in range(400, 501, 10)]
    xy, codes = np.array([(455, 455), (510, 450), *nest], float), np.array([0, 0] + [1] * len(nest))
    bed = shapely.box(0, 0, 1000, 1000)
    drawn, undrawn = (
        measured(WholeSlide(xy, codes, Annotations(tissue=bed, tumor=tumor)).roi())[0]
        for tumor in (bed, None)
    )
    assert 0 < drawn["g_cross_auc_stromal"] == undrawn["g_cross_auc_stromal"] < drawn["g_cross_auc"]


def test_a_patient_s_reason_covers_each_of_their_rois():
    row = [(40 + i, 50) for i in range(9)]
    cold = roi_of(tissue=SQUARE, cd8=[], tumor=row)
    benign = roi_of(key="sp2", tissue=SQUARE, cd8=row, tumor=[])
    assert measured(benign, cold)[1]["nearest_tumor_um"] == "no immune cells, or no tumor cells"


def test_a_patient_s_rois_are_pooled_by_their_cells_and_area():
    small = roi_of(tissue=SQUARE, tumor=[(50, 50)], cd8=[(60, 50)])
    wide = shapely.box(0, 0, 400, 100)
    large = roi_of(key="sp2", tissue=wide, tumor=[(50, 50)], cd8=[(80, 50), (50, 80), (20, 50)])
    value, _ = measured(small, large, min_cells=1)
    assert value["density_per_mm2"] == pytest.approx(4 / 0.05)
    assert value["nearest_tumor_um"] == pytest.approx((10 + 3 * 30) / 4)


def test_a_file_of_one_type_gives_density_and_reasons():
    value, reason = measured(roi_of(tissue=SQUARE, cd8=[(i, 2 * i) for i in range(1, 11)]))
    assert value.dropna().to_dict() == {"density_per_mm2": 1000}
    assert reason["g_cross_auc"] == reason["nearest_tumor_um"] == "no tumor cells"


def test_no_immune_cells_gives_true_zeros_and_no_others():
    value, reason = measured(roi_of(tissue=SQUARE, cd8=[], tumor=[(40 + i, 50) for i in range(9)]))
    assert value["density_per_mm2"] == value["g_cross_auc"] == 0
    assert set(reason[["nearest_tumor_um", "l_cross_auc", "morisita_horn_tumor"]]) == {
        "no immune cells"
    }


def test_the_border_correction_needs_a_tumor_cell_away_from_the_edge():
    cells = {"cd8": [(i, 9) for i in range(9)], "tumor": [(i, 3) for i in range(9)]}
    value, reason = measured(roi_of(tissue=SQUARE, **cells))
    assert reason["l_cross_auc_border"] == "no tumor cell 20 µm inside the tissue"
    assert value["l_cross_auc"] > 0


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_rois_give_values_or_reasons(name):
    value, reason = measured(roi_of(**AWKWARD[name]))
    assert (value.isna() == (reason != "")).all()
    assert "not a finite number" not in set(reason)
