from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import shapely
from pydantic import ValidationError
from scipy.spatial.distance import cdist

from tests.layouts import roi_of
from tests.point_patterns import AWKWARD, run_method
from tilscape.config.windows import WindowSettings
from tilscape.features import windows
from tilscape.features.windows.clark_evans import clark_evans, relabelling_p
from tilscape.features.windows.layout import find_windows
from tilscape.features.windows.ripley import radii_um, ripley_k
from tilscape.simulate.whole_slides import ragged_tissue, simulate_slide, uniform_cells
from tilscape.stats.thomas import Thomas

SQUARE = shapely.box(0, 0, 500, 500)


def table(roi, **settings):
    return run_method("windows", [roi], **settings)["windows"]


def test_windows_are_half_open_and_at_least_half_tissue():
    roi = roi_of(tissue=shapely.box(-250, 0, 500, 500), cd8=[(0, 10), (250, 10), (499, 499)])
    rows = table(roi, min_tissue_share=0.6)
    assert rows[["x0_um", "y0_um", "n"]].to_numpy().tolist() == [[-250, 0, 1], [0, 0, 3]]
    assert rows["density_per_mm2"].tolist() == [4, 12]
    assert len(table(roi)) == 8  # those two, and six that are exactly half tissue


def test_windows_in_a_large_outline_are_those_of_clipping_each_square():
    tissue = ragged_tissue(6, np.random.default_rng(0)).tissue
    corners = [(x, y) for x in range(-500, 5000, 250) for y in range(-500, 5000, 250)]
    areas = {(x, y): (tissue & shapely.box(x, y, x + 500, y + 500)).area for x, y in corners}
    found = {(w.x0_um, w.y0_um): w.area_um2 for w in find_windows(tissue, WindowSettings())}
    assert found == pytest.approx({at: area for at, area in areas.items() if area >= 125_000})


def test_a_small_core_is_one_window():
    core = shapely.Point(900, 900).buffer(150)
    roi = roi_of(tissue=core, cd8=uniform_cells(core, 1000, np.random.default_rng(0)))
    (row,) = table(roi).itertuples()
    assert (row.whole_roi, row.n, row.area_um2) == (True, len(roi.cells), core.area)


def test_clark_evans_of_a_square_lattice_is_two():
    xy = np.array([(x, y) for x in range(25, 500, 50) for y in range(25, 500, 50)], float)
    assert clark_evans(xy, 250_000) == pytest.approx((2, 1))


def test_k_of_three_cells_worked_on_paper():
    (window,) = find_windows(SQUARE, WindowSettings(step_um=500))
    r_um = radii_um(3, 250_000, 125)
    k_um2 = ripley_k(np.array([(10.0, 250), (30, 250), (400, 250)]), window.edges, 250_000, r_um)
    assert k_um2 == pytest.approx(np.where(r_um >= 20, (1.5 + 1) * 250_000 / 6, 0))


def test_radii_stop_where_a_circle_holds_a_thousand_cells():
    assert np.pi * radii_um(10_000, 250_000, 125)[-1] ** 2 * 10_000 / 250_000 == pytest.approx(1000)


def test_relabelling_agrees_with_listing_every_subset():
    xy = np.random.default_rng(0).uniform(0, 100, (12, 2))
    xy = xy[np.argsort(xy[:, 0])]
    subsets = [xy[list(rows)] for rows in combinations(range(12), 4)]
    means = np.array([np.sort(cdist(own, own))[:, 1].mean() for own in subsets])
    for chosen in np.argsort(means)[[20, 150]]:
        p = relabelling_p(subsets[chosen], xy, 49_999, 0.2, np.random.default_rng(1))
        assert p == pytest.approx((means <= means[chosen]).mean(), rel=0.07)


def test_edges_and_holes_are_not_taken_for_clustering():
    rng = np.random.default_rng(0)
    tissue = ragged_tissue(25, rng).tissue
    rows = table(roi_of(tissue=tissue, cd8=uniform_cells(tissue, 600, rng)))
    clipped = rows[rows["area_um2"] < 220_000]
    assert (rows["status"] != "not clustered").mean() <= 0.07
    assert len(clipped) > 50
    assert abs(clipped["l_excess_um"].mean()) < 0.5


def test_the_texture_of_the_tissue_is_not_taken_for_immune_clustering():
    rng, tissue = np.random.default_rng(0), shapely.box(0, 0, 5000, 5000)
    xy = Thomas(5e-5, 12, 40).sample(tissue, rng)
    immune = rng.random(len(xy)) < 0.15
    roi = roi_of(tissue=tissue, cd8=xy[immune], tumor=xy[~immune])
    assert (table(roi).dropna(subset="p")["status"] != "not clustered").mean() <= 0.07
    assert (table(roi, test="z").dropna(subset="p")["status"] != "not clustered").mean() > 0.9


def test_a_thomas_slide_gives_back_its_parameters():
    roi = simulate_slide(Thomas(1e-4, 15, 8), 20, 1000, np.random.default_rng(0)).roi()
    value = run_method("windows", [roi])["features"].set_index("feature")["value"]
    assert value["median_sigma_um"] == pytest.approx(15, rel=0.15)
    assert value["median_mu"] == pytest.approx(8, rel=0.15)
    assert value["median_mean_distance_um"] / value["median_sigma_um"] == pytest.approx(1.253314)
    assert value["median_radius_95_um"] / value["median_sigma_um"] == pytest.approx(2.447747)
    assert value["clustered_share"] > 0.95


def test_results_depend_on_neither_row_order_nor_other_slides():
    rng = np.random.default_rng(0)
    cd8, tumor = rng.uniform(0, 700, (200, 2)), rng.uniform(0, 700, (900, 2))
    alone = table(roi_of(cd8=cd8, tumor=tumor))
    rois = [roi_of(key="abc", cd8=tumor, tumor=cd8), roi_of(cd8=cd8[::-1], tumor=tumor[::-1])]
    both = run_method("windows", rois)["windows"]
    pd.testing.assert_frame_equal(both[both["slide"] == "s"].reset_index(drop=True), alone)


def test_unidentifiable_fits_are_summarised_only_on_request():
    status = ["ok", "ok", "fit ran to a bound", "not clustered", "too few cells"]
    rows = pd.DataFrame({"patient": "p", "cell_type": "cd8", "status": status})
    rows = rows.assign(
        **{m.column: [10, 20, 900, np.nan, np.nan] for m in windows.patients.METRICS}
    )
    for keep, median in ((False, 15), (True, 20)):
        pooled = windows.pool({"windows": rows}, WindowSettings(keep_all_fits=keep))
        value, reason = (pooled.set_index("feature")[name] for name in ("value", "reason"))
        assert value["median_sigma_um"] == median
        assert value["clustered_share"] == 3 / 4
        assert value["unidentifiable_share"] == pytest.approx(1 / 3)
        assert reason["qcod_sigma"] == "fewer than 4 windows with a value"


def test_envelopes_on_request_are_those_of_the_example():
    rng = np.random.default_rng(0)
    roi = roi_of(tissue=SQUARE, cd8=Thomas(6e-5, 12, 8).sample(SQUARE, rng))
    settings = WindowSettings(step_um=500, envelopes=True)
    tables = windows.measure(roi, "cd8", settings, np.random.default_rng(1)).tables
    (shown,) = windows.example(roi, "cd8", settings, np.random.default_rng(1))
    curves = pd.DataFrame(tables["window_curves"]).query("10 < r_um < 40")
    assert tables["windows"]["p_fit"] == [shown.curves.p_fit]
    assert tables["window_curves"]["null_upper_um"] == pytest.approx(shown.curves.null.upper[::8])
    assert (curves["l_um"] > curves["null_upper_um"]).all()
    assert curves["l_um"].between(curves["fitted_lower_um"], curves["fitted_upper_um"]).all()


def test_the_viewer_gets_a_tile_at_the_centre_of_each_window():
    roi = roi_of(tissue=SQUARE, cd8=[(5, 5)])
    (layer,) = windows.measure(roi, "cd8", WindowSettings(), np.random.default_rng(0)).layers
    assert layer.centres_um.tolist() == [[0, 250], [250, 0], [250, 250], [250, 500], [500, 250]]
    assert {layer.categories[code] for code in layer.codes} == {"too few cells"}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_rois_give_values_or_reasons(name):
    features = run_method("windows", [roi_of(**AWKWARD[name])], step_um=500, envelopes=True)[
        "features"
    ]
    assert (features["value"].isna() == (features["reason"] != "")).all()
    assert "not a finite number" not in set(features["reason"])
    assert np.isnan(features.set_index("feature")["value"]["median_sigma_um"])


def test_no_immune_cells_is_a_true_density_of_zero():
    roi = roi_of(tissue=SQUARE, cd8=[], tumor=[(5, 5)])
    features = run_method("windows", [roi])["features"].set_index("feature")
    assert features["value"]["median_density_per_mm2"] == 0
    assert features["reason"]["clustered_share"] == "no window with 10 cells"


@pytest.mark.parametrize("settings", [{"step_um": 600}, {"max_radius_um": 300}, {"alpha": 0.001}])
def test_settings_that_cannot_work_together_are_refused(settings):
    with pytest.raises(ValidationError, match=next(iter(settings))):
        WindowSettings(**settings)


def test_a_second_immune_type_is_no_stand_in_for_the_tissue():
    aggregate = np.random.default_rng(0).normal(250, 25, (200, 2))
    roi = roi_of(tissue=SQUARE, cd8=aggregate[::2], cd4=aggregate[1::2])
    rows = table(replace(roi, single_type=True), min_tissue_share=1)
    assert rows["p_relabelled"].isna().all() and rows["mu"].notna().all()
