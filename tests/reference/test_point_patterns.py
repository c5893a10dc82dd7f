"""Moving windows and baselines against spatstat and vegan."""

import numpy as np
import pandas as pd
import pytest

from tests.point_patterns import cd8_slide, cohort_rois, run_method
from tilscape.config.windows import WindowSettings
from tilscape.features.windows.analysis import analyse, samples

CORNER = ["x0_um", "y0_um"]


def compared(data, kind):
    """Our windows and R's, row for row, and the same for the K curves."""
    roi, folder = cd8_slide(data, clipped=kind == "clipped"), data / "expected/windows"
    theirs = pd.read_csv(folder / f"{kind}_windows.csv").set_index(CORNER)
    ours = run_method("windows", [roi])["windows"].dropna(subset="p").set_index(CORNER)
    ours = ours[ours["area_um2"] < 0.99 * 500**2] if kind == "clipped" else ours
    assert sorted(ours.index) == sorted(theirs.index)

    settings, curves = WindowSettings(), pd.read_csv(folder / f"{kind}_k_curves.csv")
    every = samples(roi, "cd8", settings, np.random.default_rng(0))
    by_corner = {(sample.window.x0_um, sample.window.y0_um): sample for sample in every}
    for corner, rows in curves.groupby(CORNER):
        curve = analyse(by_corner[corner], settings).curve
        curves.loc[rows.index, "ours"] = np.interp(rows["r_um"], *curve)
    return ours.loc[theirs.index], theirs, curves


def share_close(ours, theirs, tolerance):
    columns = ["kappa_per_um2", "sigma_um"]
    errors = (ours[columns] / theirs[columns] - 1).abs()[theirs["sigma_um"].notna()]
    return (errors <= tolerance).all(axis=1).mean()


def test_square_windows(data):
    ours, theirs, curves = compared(data, "square")
    assert ours["n"].tolist() == theirs["n"].tolist()
    np.testing.assert_allclose(ours[["clark_evans_r", "p"]], theirs[["clark_evans_r", "p"]], 1e-6)
    np.testing.assert_allclose(curves["ours"], curves["k_um2"], 1e-6)
    assert ours["contrast"].notna().tolist() == theirs["contrast"].notna().tolist()
    assert (ours["contrast"] / theirs["contrast"]).max() <= 1.001
    assert share_close(ours, theirs, 0.02) >= 0.95


def test_clipped_windows(data):
    ours, theirs, curves = compared(data, "clipped")
    columns = ["area_um2", "clark_evans_r"]
    np.testing.assert_allclose(ours[columns], theirs[columns], 1e-3)
    np.testing.assert_allclose(curves["ours"], curves["k_um2"], 0.01)
    assert share_close(ours, theirs, 0.05) >= 0.9


@pytest.fixture(scope="module")
def breast(data):
    rows = run_method("baselines", cohort_rois(data, "breast_imc", boxed=True))["baselines_rois"]
    return rows.pivot(index="roi", columns="feature", values="value")


@pytest.mark.parametrize(
    ("feature", "column", "tolerance"),
    [
        ("nearest_tumor_um", "mean_immune_to_tumor_um", 1e-6),
        ("morisita_horn_tumor", "morisita_horn_50um", 1e-6),
        ("morisita_horn_tumor_5um", "morisita_horn_5um", 1e-6),
        ("g_cross_auc", "g_auc_km", 0.01),
        ("g_cross_auc_border", "g_auc_border", 0.01),
        ("g_cross_auc_uncorrected", "g_auc_none", 0.01),
        ("l_cross_auc", "l_auc_isotropic", 0.01),
        ("l_cross_auc_translation", "l_auc_translation", 0.01),
        ("l_cross_auc_border", "l_auc_border", 0.01),
    ],
)
def test_baselines(data, breast, feature, column, tolerance):
    theirs = pd.read_csv(data / "expected/cross/cross.csv", dtype={"image_number": str})
    np.testing.assert_allclose(breast[feature][theirs["image_number"]], theirs[column], tolerance)
