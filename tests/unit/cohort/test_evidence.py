import numpy as np
import pandas as pd
import pytest
from scipy.special import chdtrc

from tests.outcome_cohorts import (
    SURVIVAL,
    analysed,
    clinical_of,
    config_of,
    follow_up,
    ids,
    tables_of,
    with_subtypes,
)
from tilscape.stats.cox import fit_cox

N = 300
RESPONSE = {"column": "recist", "levels": ["PD", "SD", "PR"], "positive": ["PR"]}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def rows(tables, **wanted):
    tests = tables["tests"]
    return tests[(tests[list(wanted)] == pd.Series(wanted)).all(axis=1)]


def one(tables, **wanted):
    (row,) = rows(tables, **wanted).itertuples()
    return row


def test_a_real_effect_is_found_and_stand_ins_for_density_and_age_are_not(rng):
    log_density, age, signal, noise = rng.normal(size=(4, N))
    features = {"signal": 50 * signal, "dense": log_density + noise / 2, "old": age + noise / 2}
    clinical = clinical_of(age=age, **follow_up(0.6 * signal + age - log_density, rng))
    tables = tables_of(features, np.exp(5 + log_density))
    found = analysed(config_of(covariates={"age": "continuous"}), tables, clinical)
    assert (rows(found, model="alone", coding="continuous")["q"] < 0.001).all()
    assert list(rows(found, finding=True)["feature"]) == ["signal", "density_per_mm2"]
    row = one(found, feature="signal", decisive=True)
    assert (row.model, row.events_per_term) == ("covariates+density", row.events / 5)
    assert row.lower < np.exp(0.6) < row.upper


def test_one_extreme_patient_does_not_make_a_finding(rng):
    value, columns = rng.normal(size=N), follow_up(np.zeros(N), rng)
    value[np.where(columns["dead"], columns["time"], np.inf).argmin()] = 1e6
    found = analysed(config_of(), tables_of({"f": value}), clinical_of(**columns))
    row, (q1, q3) = one(found, decisive=True), np.quantile(value, [0.25, 0.75])
    held = np.minimum(value, q3 + 3 * (q3 - q1))
    fit = fit_cox(held[:, None] / held.std(ddof=1), columns["time"], columns["dead"])
    assert row.estimate == pytest.approx(np.exp(fit.coef[0]))
    assert (row.note, row.finding) == ("1 extreme value(s) limited", False)
    assert list(found["feature_scales"]["limited"]) == [1]


def test_adjusted_p_allows_for_the_adjustment_terms_and_unadjusted_p_is_plain(rng):
    value, log_density = rng.normal(size=(2, 60))
    clinical = clinical_of(**follow_up(value / 2, rng))
    found = analysed(config_of(), tables_of({"f": value}, np.exp(5 + log_density)), clinical)
    for model, factor in (("alone", 1), ("density", 1 + 2 * 3 / 60)):
        row = one(found, feature="f", coding="continuous", model=model)
        assert row.p == pytest.approx(chdtrc(1, row.statistic / factor))


def test_features_with_enough_events_are_drawn_before_thin_ones_of_smaller_p(rng):
    signal, noise = rng.normal(size=(2, N))
    features = {"rare": np.where(np.arange(N) < 24, signal, np.nan), "common": noise}
    clinical = clinical_of(**follow_up(2 * signal, rng))
    found = analysed(config_of(), tables_of(features, rng.lognormal(size=N)), clinical)
    rare, common = (one(found, feature=name, decisive=True) for name in features)
    assert rare.p < common.p and rare.events_per_term < 5
    assert found["leading_features"]["feature"].iloc[-1] == "rare"


def test_each_coding_has_the_ratio_of_its_own_model(rng):
    value = rng.gamma(8, size=N)
    columns = follow_up(np.log(value), rng)
    found = analysed(config_of(), tables_of({"f": value}), clinical_of(**columns))
    quartile = pd.qcut(value, 4).codes
    codings = {
        "continuous": value[:, None] / value.std(ddof=1),
        "median": quartile[:, None] > 1,
        "quartiles": quartile[:, None] == [1, 2, 3],
    }
    for coding, x in codings.items():
        ours = rows(found, coding=coding, test="cox")[["estimate", "lower", "upper"]].dropna()
        np.testing.assert_allclose(ours, fit_cox(x, *columns.values()).ratios(), rtol=1e-6)


def test_a_feature_is_tested_on_those_who_have_it_and_by_its_absence(rng):
    absent = np.arange(N) < 100
    tables = tables_of({"f": np.where(absent, np.nan, rng.normal(size=N)), "all": np.ones(N)})
    found = analysed(config_of(), tables, clinical_of(**follow_up(1.0 * absent, rng)))
    absence = one(found, coding="absence", test="cox")
    assert (one(found, feature="f", decisive=True).n, absence.n) == (200, 300)
    assert absence.lower < np.e < absence.upper
    assert not found["tests"]["finding"].any()
    assert one(found, feature="all").status == "constant"


def test_a_subtype_with_no_events_has_a_status_and_outliers_are_left_out(rng):
    names = np.repeat(["hot", "cold", "spared", "outlier 1"], [140, 137, 20, 3])
    columns = follow_up(-1.0 * (names == "hot"), rng)
    columns["dead"][names == "spared"] = 0
    tables = with_subtypes(tables_of({"f": np.ones(N)}), names, "cold", ["outlier 1"])
    found = analysed(config_of(), tables, clinical_of(**columns))
    spared, hot = one(found, term="spared"), one(found, term="hot")
    assert spared.status == "no events in this group"
    assert np.isnan([spared.estimate, spared.p, spared.q]).all()
    assert (hot.reference, hot.n) == ("cold", 297)
    assert hot.lower < np.exp(-1) < hot.upper
    assert one(found, feature="subtype", decisive=True).finding


def test_constant_and_duplicated_covariates_are_named_and_change_nothing(rng):
    value, age = rng.normal(size=(2, N))
    clinical = clinical_of(age=age, months=12 * age, site=1, **follow_up(value, rng))
    plain, faulty = (
        analysed(
            config_of(covariates=dict.fromkeys(c, "continuous")), tables_of({"f": value}), clinical
        )
        for c in (["age"], ["age", "months", "site"])
    )
    statuses = list(rows(faulty, method="covariates")["status"])
    assert statuses == ["ok", "collinear with other terms", "constant"]
    row = one(faulty, decisive=True)
    assert row.note == "months (collinear with other terms); site (constant)"
    assert row.estimate == pytest.approx(one(plain, decisive=True).estimate)


def test_fourteen_covariates_on_fourteen_events_give_no_adjusted_ratio(rng):
    columns = {f"c{i}": rng.normal(size=50) for i in range(14)}
    clinical = clinical_of(time=rng.random(50), dead=1 * (np.arange(50) < 14), **columns)
    config = config_of(covariates=dict.fromkeys(columns, "continuous"))
    found = analysed(config, tables_of({"f": rng.normal(size=50)}), clinical)
    adjusted = rows(found, model="covariates")
    assert set(adjusted["status"]) == {"too many terms for the events"}
    assert adjusted["estimate"].isna().all()
    assert one(found, model="alone", coding="continuous").status == "ok"


def test_the_lasso_keeps_the_covariate_that_matters(rng):
    columns = {name: rng.normal(size=N) for name in "abcdef"}
    clinical = clinical_of(**columns, **follow_up(columns["c"], rng))
    config = config_of(covariates=dict.fromkeys(columns, "continuous"))
    found = analysed(config, tables_of({"f": rng.normal(size=N)}), clinical)
    kept = found["lasso_covariates"].query("coefficient != 0")
    assert "c" in set(kept["covariate"]) != set(columns)
    row = one(found, model="lasso")
    assert (row.role, row.events_per_term) == ("sensitivity", row.events / (len(kept) + 1))


def test_a_response_gets_firth_and_rank_tests_and_a_grade_is_tested_too(rng):
    value = rng.normal(size=N)
    recist = np.array(RESPONSE["levels"])[np.digitize(value + rng.logistic(size=N), [-1, 0.5])]
    clinical = clinical_of(recist=recist, grade=np.digitize(value, [-0.5, 0.5]))
    config = config_of(outcomes={"r": RESPONSE}, evidence={"biomarkers": {"grade": "categorical"}})
    found = analysed(config, tables_of({"f": value}), clinical)
    assert list(rows(found, finding=True)["method"]) == ["m", "clinical"]
    row = one(found, feature="f", decisive=True)
    assert row.measure == "odds ratio" and row.lower < np.e < row.upper
    ranked = rows(found, feature="f", model="ranks")
    assert list(ranked["test"]) == ["wilcoxon", "jonckheere", "kruskal_wallis"]
    assert (ranked["q"] < 1e-6).all() and (ranked["estimate"][:2] > 0.3).all()


def test_the_scan_replicates_a_real_effect_but_gives_no_finding(rng):
    names = ["morisita_horn_tumor_5um", "morisita_horn_stroma_5um"]
    features = dict(zip(names, rng.random((2, N)), strict=True))
    clinical = clinical_of(**follow_up(-2.0 * (features[names[0]] > 0.6), rng))
    found = analysed(
        config_of(), tables_of(features, variants=dict.fromkeys(names, "5 µm")), clinical
    )
    scan = found["morisita_horn_scan"]
    assert len(scan) == 2 * 2 * 13
    assert set(scan.query("replicated")["feature"]) == {names[0]}
    assert (scan.groupby(["feature", "percentile"])["cutoff"].nunique() == 1).all()
    assert [set(rows(found, model=half)["n"]) for half in ("discovery", "validation")] == [
        {150}
    ] * 2
    assert set(found["tests"]["role"]) == {"sensitivity"}


def test_the_order_of_rows_does_not_matter(rng):
    tables = tables_of({"f": rng.normal(size=N)}, rng.lognormal(size=N))
    frame = pd.DataFrame(follow_up(np.zeros(N), rng)).assign(patient=ids(N))
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in tables.items()}
    pd.testing.assert_frame_equal(
        analysed(config_of(), tables, clinical_of(**frame))["tests"],
        analysed(config_of(), shuffled, clinical_of(**frame[::-1]))["tests"],
    )


def test_the_flow_accounts_for_every_patient():
    tables = tables_of({"f": [1, 2, 3, 4]})
    tables["slide_qc"].loc[4] = "00004", "excluded: folded"
    patients = [ids(6)[i] for i in (0, 0, 1, 2, 4, 5)]
    columns = {"time": 1, "dead": [1, 1, 2, None, 0, 0], "age": [50, 50, None, 70, 30, 40]}
    config = config_of(
        outcomes={"os": SURVIVAL | {"competing_values": [2]}}, covariates={"age": "continuous"}
    )
    found = analysed(config, tables, clinical_of(patient=patients, **columns))
    assert found["patient_flow"][["outcome", "status", "note"]].to_numpy().tolist() == [
        ["", "ok", "several clinical rows, which agree"],
        ["", "ok", ""],
        ["", "ok", ""],
        ["", "not in the clinical table", "features are still measured"],
        ["", "no usable ROI", "excluded: folded"],
        ["", "no slide", ""],
        ["os", "ok", ""],
        ["os", "ok", "a covariate is missing, filled in"],
        ["os", "outcome missing", ""],
    ]
    meanings = found["outcome_values"].set_index("value")["meaning"].to_dict()
    assert meanings == {"": "missing", "1": "event", "2": "competing event"}
    baseline = found["baseline_table"][["group", "patients", "missing", "median"]]
    assert baseline.to_numpy().tolist() == [["analysed", 2, 1, 60], ["left out", 2, 0, 35]]


def test_with_no_clinical_table_only_the_flow_has_rows():
    tables = tables_of({"f": [1, 2]}, [5.0, 6.0])
    found = analysed(config_of(clinical=None, outcomes={}), tables, None)
    assert [name for name in found if name not in tables and len(found[name])] == ["patient_flow"]
    assert found["tests"]["q"].dtype == float
