import numpy as np
import pandas as pd
import pytest
import shapely

from tilscape.stats.dispersion import heterogeneity, spread_by_patient
from tilscape.stats.envelopes import dao_genton, pointwise_envelope
from tilscape.stats.thomas import Thomas
from tilscape.stats.thomas_fit import AT_BOUND, TOO_WIDE, fit_thomas

R_UM = np.linspace(0, 125, 513)


@pytest.mark.parametrize(
    "model", [Thomas(1e-4, 20, 10), Thomas(2e-3, 3, 2), Thomas(4e-6, 110, 300)]
)
def test_a_thomas_curve_gives_back_its_parameters(model):
    fit = fit_thomas(model.k_um2(R_UM), 125.0, model.kappa_per_um2 * model.mu)
    assert fit.status == "ok"
    assert vars(fit.model) == pytest.approx(vars(model), rel=1e-3)


@pytest.mark.parametrize(
    ("k_um2", "status"),
    [
        (Thomas(1e-6, 200, 1000).k_um2(R_UM), TOO_WIDE),
        (1.5 * np.pi * R_UM**2, AT_BOUND),  # a gradient: no scale at all
        (0.9 * np.pi * R_UM**2, AT_BOUND),  # more even than chance
        (np.full(513, 250_000.0), AT_BOUND),  # all cells at one place
        (np.zeros(513), AT_BOUND),
    ],
)
def test_fits_that_the_curve_cannot_determine_say_so(k_um2, status):
    assert fit_thomas(k_um2, 125.0, 1e-3).status == status


def test_simulated_density_holds_up_to_the_edge():
    rng, strip = np.random.default_rng(0), shapely.box(0, 0, 20, 1e6)
    assert len(Thomas(1e-4, 30, 10).sample(strip, rng)) == pytest.approx(20_000, rel=0.05)


def test_pointwise_envelope_cuts_two_and_a_half_percent_from_each_side():
    envelope = pointwise_envelope(np.arange(79.0)[::-1, None])
    assert (envelope.lower, envelope.upper) == ([1], [77])


def normality_p(values, rng):
    def simulate(model):
        return rng.normal(*model, len(values))

    def refit(sample):
        return sample.mean(), sample.std()

    def deviation(sample, model):
        return np.abs(np.sort((sample - model[0]) / model[1])[[5, 20, 34]] - (-1.1, 0, 1.1)).max()

    p, width = dao_genton(values, refit(values), simulate, refit, deviation, 19)
    assert (p <= 0.05) == (deviation(values, refit(values)) > width)
    return p


def test_dao_genton_is_even_under_the_model_and_small_under_another():
    rng = np.random.default_rng(0)
    assert 0.4 < np.mean([normality_p(rng.normal(size=40), rng) for _ in range(60)]) < 0.65
    assert np.median([normality_p(rng.lognormal(0, 2, 40), rng) for _ in range(9)]) == 0.05


def test_dispersion_within_and_between_patients():
    values = {
        "a": [1, 2, 3, 4, 5],
        "b": [6, 6, 6, 6, np.nan],
        "c": [9],
        "d": [12, 12],
        "e": [0] * 4,
    }
    rows = pd.Series(values, name="size").explode().rename_axis("patient").reset_index()
    spread = spread_by_patient(rows.assign(cell_type="cd8"), ["size"])
    assert spread["n"].tolist() == [5, 4, 1, 2, 4]
    assert spread["qcod"].tolist() == pytest.approx([2 / 6, 0, np.nan, np.nan, np.nan], nan_ok=True)
    table = heterogeneity(spread).iloc[0]
    assert (table["patients"], table["within_patients"], table["median"]) == (5, 2, 6)
    assert (table["within_median"], table["between"]) == pytest.approx((1 / 6, 6 / 12))
