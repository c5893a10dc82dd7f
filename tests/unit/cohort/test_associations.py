import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.outcome_cohorts import clinical_of, config_of, tables_of
from tests.risk_cohorts import cohort_of, discover, simulate, with_fold_subtypes
from tilscape.base.errors import InputError
from tilscape.cohort.associations import associate
from tilscape.cohort.associations.stages import compare_stages
from tilscape.cohort.data import assemble
from tilscape.cohort.ledger import correct
from tilscape.simulate.cohort import cohort_config
from tilscape.stats.agreement import intraclass_correlation

STAGES = ["I", "II", "III", "IV"]


def associated(features, clinical, subtypes=None, covariates=(), **settings):
    config = config_of(outcomes={}, covariates=dict(covariates), associations=settings)
    tables = tables_of(features)
    tables["slide_qc"] = tables["slide_qc"].assign(slide="s", roi="r")
    tables = tables if subtypes is None else with_fold_subtypes(tables, subtypes, subtypes)
    tests, tables = associate(assemble(config, tables, clinical_of(**clinical)))
    return tables | {"tests": correct(tests, config.evidence)}


def test_each_kind_of_variable_gets_its_test():
    subtype, rng = np.repeat([0, 1], 60), np.random.default_rng(0)
    clinical = {
        "grade": np.repeat(["low", "mid", "high", "low", "mid", "high"], [30, 20, 10, 10, 20, 30]),
        "site": np.tile(["a", "b", "c"], 40),
        "rare": ["yes"] * 3 + ["no"] * 117,
        "age": rng.normal(size=120),
    }
    settings = {"ordered": {"grade": ["low", "mid", "high"]}, "unordered": ["site", "rare"]}
    tables = associated({"f": subtype}, clinical, subtype, {"age": "continuous"}, **settings)
    tests = tables["tests"].set_index("coding")
    assert tests["test"].to_dict() == {
        "age": "kruskal_wallis",
        "site": "chi_square",
        "rare": "cochran_armitage",
        "grade": "cochran_armitage",
    }
    assert tests.loc["grade", "statistic"] == pytest.approx(120 * (1 / 9) / (2 / 3))
    assert tests["finding"].tolist() == [False, False, False, True]
    assert tests.loc["rare", "p"] == pytest.approx(
        stats.fisher_exact([[3, 57], [0, 60]])[1], abs=0.02
    )
    counts = tables["subtype_associations"].query("variable == 'grade'")
    assert counts["patients"].tolist() == [30, 20, 10, 10, 20, 30]


def test_stages_are_compared_in_pairs_and_halves_with_one_decisive_test():
    stage = np.repeat(range(4), 10)
    values = stage + np.random.default_rng(0).normal(size=40)
    clinical = {"stage": np.array(STAGES)[stage]}
    tests = associated({"f": values}, clinical, ordered={"stage": STAGES})["tests"]
    assert tests.loc[tests["finding"], "test"].tolist() == ["jonckheere"]
    assert tests["test"].value_counts()[["welch_t", "mann_whitney"]].tolist() == [7, 7]
    halves = tests[tests["coding"] == "III, IV against I, II"].set_index("test")
    assert halves.loc["welch_t", "estimate"] == pytest.approx(
        values[20:].mean() - values[:20].mean()
    )
    exact = stats.mannwhitneyu(values[20:], values[:20], method="exact")
    assert halves.loc["mann_whitney", "p"] == pytest.approx(exact.pvalue)


def test_readers_with_named_grades_against_each_other_and_a_feature():
    first = ["none"] * 25 + ["many"] * 25 + [""]
    second = ["none"] * 20 + ["many"] * 5 + ["none"] * 10 + ["many"] * 16
    settings = {"readers": ["a", "b"], "grades": ["none", "many"]}
    tables = associated({"f": np.arange(51)}, {"a": first, "b": second}, **settings)
    kappa = tables["tests"].query("test == 'kappa'").set_index(["feature", "variant"])["estimate"]
    assert kappa["a", "b"] == pytest.approx(0.4)
    assert kappa["f", "a"] == pytest.approx(1)
    assert tables["reader_grades"]["patients"].tolist() == [20, 5, 10, 15]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ordered": {"stage": ["I", "II"]}}, "'III'"),
        ({"unordered": ["stag"]}, "stag"),
        ({"readers": ["stage"]}, "stage"),
        ({"stages": ["stage"]}, "associations.ordered"),
    ],
)
def test_a_wrong_column_is_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        associated({"f": range(4)}, {"stage": STAGES}, **settings)


def test_cores_are_pooled_one_at_a_time_by_their_method():
    tipc = {"hex_sizes_um": [40], "resamples": 10, "max_k": 6}
    config = cohort_config(tipc=tipc, clinical=None, outcomes={}, covariates={})
    tables, models = discover(simulate(40, 0, config, ["tipc"]), config)
    found = associate(cohort_of(tables, None, config), models)[1]["core_agreement"]
    found = found.set_index("feature")["estimate"]
    cores = tables["tipc_counts"].query("shift == 'center'")
    fraction = (cores["tumor_only"] / cores["occupied"]).to_numpy()
    expected = intraclass_correlation(fraction, pd.factorize(cores["patient"])[0])
    assert found["tumor_only_stroma_40um"] == pytest.approx(expected.estimate)
    assert found["tipc subtypes"] > 0.6


def test_one_patient_with_a_value_in_a_small_stage_is_not_a_difference():
    stage = pd.Series(pd.Categorical(["I"] * 97 + ["IV"] * 3), name="stage")
    whole = next(compare_stages(("cd8", "m", "f"), (np.arange(100) == 99) * 1.0, stage))
    assert whole.status == "under 5 patients differ from the rest"


def test_a_number_with_few_values_is_counted_by_value():
    subtype, grade = np.tile([0, 1], 50), np.repeat([1.0, 2.0, 3.0], [16, 48, 36])
    tables = associated({"f": subtype}, {"grade": grade}, subtype, {"grade": "continuous"})
    counts = tables["subtype_associations"].groupby("level")["patients"].sum()
    assert counts.to_dict() == {"1": 16, "2": 48, "3": 36}
