import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.risk_cohorts import among, assign, cohort_of, discover, draw_clinical, simulate
from tilscape.base.errors import InputError
from tilscape.cohort.frozen import load_model
from tilscape.cohort.ledger import REVERSED, correct
from tilscape.cohort.validation import apply_model, fit_and_validate
from tilscape.config.frozen import adopt_model
from tilscape.simulate.cohort import cohort_config

# Made from 80 simulated patients. Never remake it: it shows that published models still open.
VERSION_1 = Path(__file__).with_name("model_version_1.json")
TIPC = {"hex_sizes_um": [40], "resamples": 10, "max_k": 6}
CSS = {"time": "years", "event": "status", "event_values": ["died of cancer"]}
NO_CLINICAL = {"clinical": None, "outcomes": {}, "covariates": {}}
SCORES = ["patient", "score", "probability", "group", "status"]


@pytest.fixture(scope="module")
def tissue():
    return simulate(160, 3, cohort_config(tipc=TIPC), ["tipc"])


@pytest.fixture(scope="module")
def clinical(tissue):
    return draw_clinical(tissue, "patterns", 0)


@pytest.fixture(scope="module")
def path(tissue, clinical, tmp_path_factory):
    config = cohort_config(tipc=TIPC)
    tables, subtypes = discover(among(tissue, clinical["patient"][:100]), config)
    model = fit_and_validate(cohort_of(tables, clinical, config), subtypes)[2]
    path = tmp_path_factory.mktemp("frozen") / "model.json"
    path.write_text(model.text(), encoding="utf-8")
    assert load_model(path) == model
    return path


def adopted(path, **keys):
    return adopt_model(cohort_config(**{"model": path, "tipc": {}} | keys))


def applied(path, tables, clinical, /, **keys):
    config, model = adopted(path, **keys), load_model(path)
    tests, tables = apply_model(cohort_of(assign(tables, model, config), clinical, config), model)
    return tables | {"tests": correct(tests, config.evidence)}


def edited(path, folder, change):
    raw = json.loads(path.read_text(encoding="utf-8"))
    change(raw)
    (folder / "model.json").write_text(json.dumps(raw))
    return folder / "model.json"


def test_the_file_has_no_ids_paths_or_event_times(path):
    text = path.read_text(encoding="utf-8")
    assert "P000" not in text
    assert ".csv" not in text
    curve = json.loads(text)["outcomes"][0]["models"][0]["fit"]["baseline_survival"]
    assert [point["time"] for point in curve] == [2.5, 5, 7.5, 10]


def test_a_model_is_frozen_without_outcomes(tissue):
    config = cohort_config(tipc=TIPC, **NO_CLINICAL)
    tables, subtypes = discover(among(tissue, tissue["truth"]["patient"][:30]), config)
    tests, tables, model = fit_and_validate(cohort_of(tables, None, config), subtypes)
    assert (tests, model.outcomes, len(model.subtypes)) == ([], (), 1)
    assert {"scheme", "concordance", "lower", "upper"} <= set(tables["validation"])


def test_a_patients_scores_depend_on_no_other_patient_and_no_outcome(path, tissue, clinical):
    new = among(tissue, clinical["patient"][100:])
    together = applied(path, new, clinical)["risk_scores"]
    assert together["score"].notna().mean() > 0.95
    for patient in clinical["patient"][[100, 131]]:
        own = clinical[clinical["patient"] == patient].assign(years=0.1)
        alone = applied(path, among(new, [patient]), own)["risk_scores"]
        expected = together[together["patient"] == patient].reset_index(drop=True)
        pd.testing.assert_frame_equal(alone[SCORES], expected[SCORES], check_exact=True)


def test_training_patients_in_a_grown_cohort_are_scored_but_do_not_validate(path, tissue, clinical):
    grown = applied(path, tissue, clinical)
    seen = grown["risk_scores"].query("in_training")
    assert set(seen["patient"]) == set(clinical["patient"][:100])
    assert seen["score"].notna().any()
    new = applied(path, among(tissue, clinical["patient"][100:]), clinical)
    for name in ("validation", "added_value"):
        pd.testing.assert_frame_equal(grown[name], new[name])


def test_scores_can_be_worked_out_from_the_file(path, tissue, clinical):
    fit = json.loads(path.read_text(encoding="utf-8"))["outcomes"][0]["models"][0]["fit"]
    twins = [clinical.assign(age=age) for age in (60, 70)]
    young, old = (applied(path, tissue, twin)["risk_scores"].iloc[0] for twin in twins)
    assert old["score"] - young["score"] == pytest.approx(10 * fit["coefficients"][0]["value"])
    assert old["probability"] == pytest.approx(
        1 - fit["baseline_survival"][1]["survival"] ** np.exp(old["score"])
    )


def test_without_a_clinical_table_classifiers_score_and_the_rest_say_why(path, tissue):
    tables = applied(path, among(tissue, ["P00101"]), None, **NO_CLINICAL)
    status = tables["risk_scores"].groupby("model")["status"].unique().str.join("")
    assert status.pop("classifier") == "ok"
    assert set(status) == {"needs the covariates age, sex, stage"}
    assert tables["validation"]["concordance"].isna().all()


def test_a_level_that_the_model_never_saw_is_not_guessed(path, tissue, clinical):
    scores = applied(path, tissue, clinical.replace({"sex": {"male": "M"}}))["risk_scores"]
    men = scores["patient"].isin(clinical.query("sex == 'male'")["patient"])
    rows = scores[men & (scores["model"] == "reference")]
    assert set(rows["status"]) == {"sex is none of the model's levels: female, male"}
    assert rows["score"].isna().all()


def test_times_in_months_give_the_same_validation(path, tissue, clinical):
    new = among(tissue, clinical["patient"][100:])
    in_years = applied(path, new, clinical, outcomes={"css": CSS})["validation"]
    months = {"clinical": {"file": "c.csv", "time_unit": "months"}, "outcomes": {"css": CSS}}
    in_months = applied(path, new, clinical.assign(years=12 * clinical["years"]), **months)
    assert set(in_years["scheme"]) == {"external"}
    assert in_years["auc"].notna().sum() == 4
    expected = in_years.assign(predict_at=12 * in_years["predict_at"])
    pd.testing.assert_frame_equal(in_months["validation"], expected)


def test_another_predict_at_is_refused(path, tissue, clinical):
    with pytest.raises(InputError, match=r"outcomes\.css\.predict_at: is 3 years.* at 5"):
        applied(path, tissue, clinical, outcomes={"css": CSS | {"predict_at": 3}})


def test_a_reversed_effect_is_marked_even_in_a_primary_test(path, tissue, clinical):
    flipped = clinical.assign(recist=np.where(clinical["recist"].isin(["PR", "CR"]), "PD", "CR"))
    named = {"primary": [{"outcome": "response", "feature": "tipc subtypes"}]}
    for table, opposite in ((clinical, False), (flipped, True)):
        tests = applied(path, tissue, table, evidence=named)["tests"]
        (test,) = tests.query("outcome == 'response' and feature == 'tipc subtypes'").itertuples()
        assert test.p < 0.05
        assert (test.role, test.note == REVERSED) == ("primary", opposite)


def test_settings_come_from_the_model(path):
    config = adopted(path, immune=[], tipc={"max_k": "6"}, regions={"tumor": ["Nest"]})
    assert (config.analyses, config.immune) == (("tipc",), ("cd8",))
    assert (config.tipc.hex_sizes_um, config.regions.tumor) == ((40,), ("Nest",))
    assert adopt_model(config) == config


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tipc": {"max_k": 10}}, "tipc.max_k: is 10, but the model was made with 6"),
        ({"regions": {"closing_um": 50}}, "regions.closing_um"),
        ({"analyses": ["tipc", "spatil"]}, "Remove 'spatil'"),
        (
            {"cell_types": {"tumor": ["t"], "cd3": ["c"]}, "immune": ["cd3"]},
            "needs 'cd8', 'stroma'",
        ),
        ({"covariates": {"age": "categorical"}}, "covariates.age: is categorical"),
        ({"outcomes": {"response": CSS}}, "outcomes.response: is survival"),
    ],
)
def test_a_config_that_disagrees_is_refused_by_name(path, keys, message):
    with pytest.raises(InputError, match=message):
        adopted(path, **keys)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(version=2, tilscape="9.0"), "format version 2, from tilscape 9.0"),
        (lambda m: m.pop("format"), "not a tilscape model"),
        (lambda m: m.pop("subtypes"), "at subtypes"),
        (lambda m: m["outcomes"][0]["models"][0]["fit"]["coefficients"].pop(), "coefficients"),
        (lambda m: m["outcomes"][0]["models"][0]["fit"].update(intercept=np.nan), "finite"),
        (lambda m: m["outcomes"][0]["models"][3]["fit"]["positive"]["mean"].pop(), "as wide"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(path, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_model(edited(path, tmp_path, change))


def test_a_missing_or_cut_file_is_refused(path, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        adopted(tmp_path / "model.json")
    (tmp_path / "model.json").write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="not whole, valid JSON"):
        adopted(tmp_path / "model.json")


def test_a_version_1_model_still_opens_and_scores(tissue, clinical):
    scores = applied(VERSION_1, tissue, clinical)["risk_scores"]
    assert set(scores.dropna()["model"]) == {"reference", "subtypes", "components", "classifier"}


def test_adopting_a_model_imports_nothing_heavy():
    code = (
        "import sys, tilscape.config.frozen; print({'numpy', 'pandas', 'numba'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
