import numpy as np
import pandas as pd
import pytest

from tests.outcome_cohorts import SURVIVAL, clinical_of, config_of, follow_up, ids, tables_of
from tests.risk_cohorts import with_fold_subtypes
from tilscape.cohort.data import assemble
from tilscape.cohort.folds import assign_folds
from tilscape.cohort.outcomes import Survival
from tilscape.cohort.risk.target import as_classes, observed_risk, with_predict_at
from tilscape.cohort.risk.terms import Scaling
from tilscape.cohort.validation import fit_and_validate
from tilscape.cohort.validation.metrics import discrimination

METHOD = "baselines"


def fitted(features, clinical, density=None, subtypes=None, **keys):
    tables = tables_of(features, density, METHOD)
    tables = tables if subtypes is None else with_fold_subtypes(tables, *subtypes)
    cohort = assemble(config_of(**keys), tables, clinical_of(**clinical))
    tests, tables, _ = fit_and_validate(cohort)
    return tables | {"tests": pd.DataFrame(map(vars, tests))}


def row(table, model):
    (found,) = table[table["model"] == model].itertuples()
    return found


def noise(rng, patients, features):
    return {f"f{j}": rng.normal(size=patients) for j in range(features)}


def survival(time, event, **more):
    event = np.array(event, bool)
    return Survival(
        "os", pd.Index(ids(len(time))), event, np.array(time, float), ~event & event, **more
    )


def test_folds_are_even_and_depend_on_ids_not_their_order():
    patients = ["010", "NA", "a/b", *ids(20)]
    folds = assign_folds(patients, 0, 5)
    assert sorted(np.bincount(folds)) == [4, 4, 5, 5, 5]
    assert assign_folds(patients[::-1], 0, 5).tolist() == folds[::-1].tolist()
    assert (assign_folds(patients, 0, 5, repeat=1) != folds).any()


def test_a_patient_censored_early_has_no_class():
    outcome = survival([1, 2, 5, 5, 7, 8], [1, 0, 1, 0, 1, 0], predict_at=5)
    classes = as_classes(outcome)
    assert classes.patients.tolist() == [ids(6)[i] for i in (0, 2, 3, 4, 5)]
    assert classes.event.tolist() == [True, True, False, False, False]
    assert observed_risk(outcome)[0] == pytest.approx(1 - 5 / 6 * 3 / 4)
    assert np.isnan(observed_risk(survival([1, 2], [1, 0], predict_at=5))[0])


def test_predict_at_defaults_to_the_rounded_median_follow_up():
    assert with_predict_at(survival([100, 1234, 3000], [1, 1, 0])).predict_at == 1200
    assert with_predict_at(survival([1826] * 3, [0] * 3, horizon=1826)).predict_at == 1800
    assert with_predict_at(survival([9.96] * 3, [0] * 3, horizon=9.96)).predict_at == 9.96


def test_scaling_bounds_outliers_and_marks_absence():
    scaling = Scaling.fit(pd.DataFrame({"a": [*range(101), np.nan], "same": 1.0}))
    x = scaling.apply(pd.DataFrame({"a": [-1e9, 50, 1e9, np.nan]}))
    assert x.to_dict("list") == {"a": [-2, 0, 2, 0], "a: missing": [0, 0, 0, 2]}


def test_scores_are_compared_only_within_folds():
    predicted = pd.DataFrame({"score": [2, 1, 12, 11], "fold": [0, 0, 1, 1], "repeat": 0}, ids(4))
    assert discrimination(survival([1, 2, 3, 4], [1] * 4), predicted).value == 1


def test_no_outcome_or_feature_in_a_fold_reaches_its_other_patients_predictions():
    rng, n = np.random.default_rng(0), 100
    features, density = noise(rng, n, 12), rng.lognormal(5, 1, n)
    features["f0"][::7] = np.nan
    clinical = follow_up(features["f1"], rng) | {
        "age": np.where(np.arange(n) % 9, rng.normal(size=n), np.nan)
    }
    keys = {"covariates": {"age": "continuous"}, "outcomes": {"os": SURVIVAL | {"predict_at": 0.6}}}
    before = fitted(features, clinical, density, **keys)["risk_scores"]

    fold = np.flatnonzero(assign_folds(ids(n), 0, 5) == 0)
    watched, others = fold[:5], fold[5:]
    clinical["time"][fold], clinical["dead"][fold] = 0.01, 1
    for values in (*features.values(), density, clinical["age"]):
        values[others] = 1000
    after = fitted(features, clinical, density, **keys)["risk_scores"]

    same = before["patient"].isin([ids(n)[i] for i in watched])
    assert before.loc[same, "score"].notna().sum() == 5 * 3
    pd.testing.assert_frame_equal(before[same], after[same])
    assert (before["score"] != after["score"])[before["fold"] != 0].all()


def test_selection_among_many_noise_features_does_not_look_prognostic():
    rng = np.random.default_rng(1)
    found = [
        fitted(noise(rng, 80, 200), follow_up(np.zeros(80), rng))["validation"] for _ in range(4)
    ]
    assert np.mean([row(table, "classifier").auc for table in found]) < 0.58


def test_cross_validation_takes_subtypes_from_the_folds():
    rng, n = np.random.default_rng(0), 150
    true = rng.integers(2, size=n)
    clinical = follow_up(2.0 * true, rng)
    for in_folds, low, high in ((true, 0.65, 1), (rng.permutation(true), 0, 0.58)):
        tables = fitted(noise(rng, n, 2), clinical, rng.lognormal(5, 1, n), (true, in_folds))
        added = row(tables["added_value"], "subtypes")
        assert added.p < 1e-6
        assert low < added.concordance < high


def test_a_feature_adds_value_unless_it_only_echoes_density():
    rng, n = np.random.default_rng(0), 400
    log_density, own = rng.normal(size=(2, n))
    density = np.exp(5 + log_density)
    echo = {"a": log_density + 0.3 * own}
    idle = fitted(echo, follow_up(log_density, rng), density)
    assert row(idle["validation"], "classifier").lower > 0.6
    assert row(idle["added_value"], "components").p > 0.05
    added = row(
        fitted({"a": own}, follow_up(log_density + own, rng), density)["added_value"], "components"
    )
    assert added.p < 1e-10
    assert 0 < added.lower < added.change < added.upper
    assert added.change == pytest.approx(added.concordance - added.reference_concordance)


def test_the_absence_of_a_feature_can_be_what_predicts():
    rng, n = np.random.default_rng(0), 200
    absent = rng.random(n) < 0.4
    features = noise(rng, n, 5) | {"shape": np.where(absent, np.nan, rng.normal(size=n))}
    found = row(fitted(features, follow_up(2.0 * absent, rng))["validation"], "classifier")
    assert found.selected.startswith("shape")
    assert found.auc_lower > 0.6


def test_probabilities_are_calibrated_for_a_response_with_repeats():
    rng, n = np.random.default_rng(0), 500
    features = noise(rng, n, 20)
    responds = rng.random(n) < 1 / (1 + np.exp(1 - 1.5 * features["f3"]))
    outcomes = {"r": {"column": "r", "positive": [1]}}
    tables = fitted(features, {"r": responds * 1}, outcomes=outcomes, prediction={"repeats": 2})
    found = row(tables["validation"], "classifier")
    assert found.predicted_risk == pytest.approx(responds.mean(), abs=0.02)
    assert found.calibration_slope == pytest.approx(1, abs=0.25)
    curve = tables["roc_curves"].query("model == 'classifier'")
    area = np.trapezoid(curve["sensitivity"], curve["false_positive_rate"])
    assert area == pytest.approx(found.auc, abs=0.005)
    assert len(tables["risk_scores"]) == 3 * n


def test_the_joint_model_credits_subtypes_and_not_a_baseline_that_follows_them():
    rng, n = np.random.default_rng(0), 300
    true = rng.integers(2, size=n)
    tables = fitted(
        {"echo": true + rng.normal(size=n)}, follow_up(1.5 * true, rng), None, (true, true)
    )
    joint = tables["tests"].query("model == 'joint' and term == ''").set_index("feature")
    assert joint.loc["tipc subtypes", "p"] < 1e-6 < 0.05 < joint.loc["echo", "p"]
    assert joint["df"].tolist() == [1, 3]


@pytest.mark.parametrize(("patients", "deaths"), [(1, 1), (3, 2), (8, 4), (30, 0), (30, 1)])
def test_a_tiny_cohort_has_reasons_and_no_numbers(patients, deaths):
    rng = np.random.default_rng(0)
    clinical = {"time": np.arange(patients), "dead": (np.arange(patients) < deaths) * 1}
    tables = fitted(noise(rng, patients, 4), clinical, rng.lognormal(5, 1, patients))
    assert tables["validation"]["concordance"].isna().all()
    assert (tables["validation"]["status"] != "ok").all()
    assert tables["added_value"]["change"].isna().all()


def test_a_level_with_no_events_is_not_promised_a_risk_of_zero():
    rng, n = np.random.default_rng(0), 100
    clinical = follow_up(np.zeros(n), rng) | {"site": np.where(np.arange(n) < 8, "rare", "common")}
    clinical["dead"][:8] = 0
    scores = fitted(noise(rng, n, 3), clinical, covariates={"site": "categorical"})["risk_scores"]
    assert scores["probability"].min() > 0.05
