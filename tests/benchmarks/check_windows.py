"""Moving windows."""

import numpy as np
import shapely

from tests.layouts import roi_of
from tests.point_patterns import cohort_rois, run_method
from tilscape.simulate.whole_slides import ragged_tissue, simulate_slide, uniform_cells
from tilscape.stats.thomas import Thomas

# σ in µm, μ, cells/mm², and the side of the windows in µm
MODELS = [
    (10, 5, 500, 500),
    (15, 10, 800, 500),
    (20, 20, 1500, 500),
    (40, 15, 2000, 500),
    (30, 30, 1000, 500),
    (30, 30, 1000, 1000),
]


def false_alarms(rois):
    windows = run_method("windows", rois)["windows"].dropna(subset="p")
    called = f"{(windows.status != 'not clustered').mean():.1%} of {len(windows):,} windows"
    return called, (windows.p <= 0.05).mean()


def uniform_tissue(rng):
    for per_mm2, others_per_mm2 in ((100, 0), (1000, 0), (300, 3000)):
        tissue = ragged_tissue(150, rng).tissue
        types = {"cd8": uniform_cells(tissue, per_mm2, rng)}
        if others_per_mm2:
            types["stroma"] = uniform_cells(tissue, others_per_mm2, rng)
        called, _ = false_alarms([roi_of(tissue=tissue, **types)])
        how = "among other cells" if others_per_mm2 else "alone"
        what = f"Called clustered: {per_mm2} uniform cells/mm² {how}, in ragged tissue with holes"
        yield what, called, "at most 7%"


def shuffled_cohorts(data, rng):
    for cohort in ("crc_tipc", "lung_vectra", "breast_imc"):
        rounds = 1 if cohort == "lung_vectra" else 3
        rois = [roi for _ in range(rounds) for roi in cohort_rois(data, cohort, shuffle=rng)]
        called, by_z = false_alarms(rois)
        what = f"Called clustered: labels shuffled in {cohort}"
        yield what, f"{called} (the Z test alone: {by_z:.1%})", "at most 7%"


def recovery(rng):
    for sigma_um, mu, per_mm2, size_um in MODELS:
        model = Thomas(per_mm2 / mu / 1e6, sigma_um, mu)
        slides = [simulate_slide(model, 40, others, rng).roi(str(others)) for others in (0, 4000)]
        windows = run_method("windows", slides, size_um=size_um, max_radius_um=125)["windows"]
        fitted = windows[windows.status == "ok"]
        errors = f"σ {fitted.sigma_um.median() / sigma_um - 1:+.1%}, "
        errors += f"μ {fitted.mu.median() / mu - 1:+.1%}"
        what = f"Error of the median fit: σ = {sigma_um} µm, μ = {mu}, "
        what += f"{model.kappa_per_um2 * size_um**2:.0f} clusters in a {size_um} µm window"
        yield what, errors, "within 15%"


def goodness_of_fit(rng):
    tissue = shapely.box(0, 0, 7000, 7000)
    roi = roi_of(tissue=tissue, cd8=Thomas(60e-6, 15, 8).sample(tissue, rng))
    p = run_method("windows", [roi], step_um=500, envelopes=True)["windows"].p_fit.dropna()
    measured = f"{(p <= 0.05).mean():.1%} of {len(p)} windows"
    return "Dao-Genton test rejects a true Thomas process", measured, "about 5%"


def run(data):
    rng = np.random.default_rng(0)
    yield from uniform_tissue(rng)
    yield from shuffled_cohorts(data, rng)
    yield from recovery(rng)
    yield goodness_of_fit(rng)
