import numpy as np
import pandas as pd
import pytest

from tests.outcome_cohorts import SURVIVAL, clinical_of, config_of, ids, tables_of
from tilscape.base.errors import InputError
from tilscape.cohort.data import assemble, clinical_problems
from tilscape.cohort.design import CovariateEncoder, DensityEncoder


def cohort_of(columns, **keys):
    clinical = clinical_of(**columns)
    tables = tables_of({"f": np.zeros(len(clinical.patients))})
    return assemble(config_of(**keys), tables, clinical)


def parsed(outcome, **columns):
    return cohort_of(columns, outcomes={"x": outcome}).outcomes["x"]


def test_only_event_values_are_events_and_missing_is_not_censored():
    dead = ["1:DECEASED", "0:ALIVE OR DEAD TUMOR FREE", "[Not Available]", "1:DECEASED"]
    outcome = parsed(SURVIVAL | {"event_values": ["1:DECEASED"]}, time=[0, 2, 3, None], dead=dead)
    assert list(outcome.patients) == ids(2)
    assert (list(outcome.time), list(outcome.event)) == ([0, 2], [True, False])


def test_a_censored_column_and_codes_with_decimals():
    outcome = parsed(SURVIVAL | {"event_values": [0]}, time=[1, 2, 3], dead=["1.0", "0.0", "0"])
    assert list(outcome.event) == [False, True, True]


def test_the_horizon_keeps_an_event_on_it_and_censors_later_ones():
    settings = SURVIVAL | {"horizon": 5, "competing_values": [2]}
    outcome = parsed(settings, time=[5, 6, 4, 7], dead=[1, 1, 2, 2])
    assert list(outcome.time) == [5, 5, 4, 5]
    assert list(outcome.event + 2 * outcome.competing) == [1, 0, 2, 0]


def test_follow_up_from_dates_is_in_the_time_unit():
    settings = {"start": "a", "end": "b", "event": "dead", "event_values": [1]}
    outcome = parsed(settings, a=["2016-01-01"] * 2, b=["2020-01-01", None], dead=[1, 0])
    assert list(outcome.time) == [4]


def test_a_composite_takes_the_first_event_and_the_shortest_horizon():
    outcomes = {
        "first": {"first_of": ["relapse", "os"]},
        "relapse": {"time": "dfs", "event": "relapse", "event_values": ["yes"]},
        "os": SURVIVAL | {"horizon": 10},
    }
    columns = {"dfs": [1, 2, 2, 12, 1], "relapse": ["yes", "no", "no", "yes", None]}
    columns |= {"time": [3, 4, 6, 15, 1], "dead": [1, 1, 0, 0, 1]}
    outcome = cohort_of(columns, outcomes=outcomes).outcomes["first"]
    assert list(outcome.time) == [1, 4, 2, 10]
    assert list(outcome.event) == [True, True, False, False]


def test_stable_disease_is_a_response_in_one_group_and_unknown_without_the_group():
    settings = {"column": "recist", "levels": ["PD", "SD", "PR"], "positive": ["PR"]}
    settings |= {"also_positive": {"recist": ["SD"], "msi": ["MSS"]}}
    recist, msi = ["SD", "SD", "PR", "PD", "SD", None], ["MSS", "MSI", None, None, None, "MSS"]
    outcome = parsed(settings, recist=recist, msi=msi)
    assert list(outcome.patients) == ids(4)
    assert (list(outcome.event), list(outcome.level)) == ([True, False, True, False], [1, 1, 2, 0])


@pytest.mark.parametrize(
    ("outcome", "columns", "message"),
    [
        (SURVIVAL, {"time": [1, -1], "dead": [1, 0]}, "negative time for '00001'"),
        (SURVIVAL, {"time": [1, 1], "dead": ["Dead", "Alive"]}, r"which has 'Dead' \(1\)"),
        (SURVIVAL, {"time": [1, 1]}, "dead"),
        (
            SURVIVAL | {"event_values": ["dead"]},
            {"time": [1, 1], "dead": ["dead", "Dead"]},
            "other capitals",
        ),
        (
            {"start": "a", "end": "b", "event": "dead", "event_values": [1]},
            {"a": ["2020-01-02"], "b": ["2020-01-01"], "dead": [1]},
            "'b' is before 'a'",
        ),
        ({"column": "r", "levels": ["PD", "PR"], "positive": ["PR"]}, {"r": ["NE"]}, "no level"),
        (
            {"column": "r", "positive": ["PR"], "also_positive": {"r": ["SD"], "msi": ["MSS"]}},
            {"r": ["PR", "SD"], "msi": ["stable", "high"]},
            "none of also_positive",
        ),
        (SURVIVAL, {"patient": ["0", "1"], "time": [1, 1], "dead": [1, 0]}, "Ids must match"),
        (SURVIVAL, {"patient": ids(1) * 2, "time": [1, 2], "dead": [1, 1]}, "conflict"),
    ],
)
def test_faulty_columns_are_refused(outcome, columns, message):
    with pytest.raises(InputError, match=message):
        parsed(outcome, **columns)


def test_every_problem_is_listed_once():
    covariates = {"age": "continuous", "stage": {"levels": {"early": ["I"]}}, "id": "categorical"}
    outcomes = {"os": SURVIVAL, "same": SURVIVAL, "both": {"first_of": ["os", "same"]}}
    clinical = clinical_of(time=-1, dead=1, age="old", stage="II", id=range(40))
    problems = clinical_problems(config_of(outcomes=outcomes, covariates=covariates), clinical)
    where = [problem.split(":")[0] for problem in problems]
    assert where == ["outcomes.os", "covariates.age", "covariates.stage", "covariates.id"]


def covariates():
    stage = {"levels": {"early": ["I", "II"], "late": ["III"]}, "reference": "late"}
    columns = {"age": [40, 60, None, 80], "stage": ["I", "II", "III", None]}
    return cohort_of(
        columns, outcomes={}, covariates={"age": "continuous", "stage": stage}
    ).covariates


def test_missing_covariates_take_the_commonest_level_or_the_mean_and_an_indicator():
    x = CovariateEncoder.fit(covariates(), "fill").apply(covariates())
    assert list(x) == ["age", "age: missing", "stage: early"]
    assert x.to_numpy().tolist() == [[40, 0, 1], [60, 0, 1], [60, 1, 0], [80, 0, 1]]


def test_complete_cases_leave_out_the_rest():
    x = CovariateEncoder.fit(covariates(), "drop").apply(covariates())
    assert list(x.dropna().index) == ids(2)


def test_a_saved_encoder_fills_new_patients_from_the_old_ones():
    saved = CovariateEncoder.fit(covariates(), "fill").model_dump_json()
    new = pd.DataFrame({"age": [np.nan], "stage": pd.Categorical(["unseen"])})
    assert CovariateEncoder.model_validate_json(saved).apply(new).to_numpy().tolist() == [
        [60, 1, 1]
    ]


@pytest.mark.parametrize("coding", ["spline", "quartiles"])
def test_a_patients_density_terms_do_not_depend_on_the_others(coding):
    density = pd.Series([*np.arange(50.0) ** 2, np.nan])
    encoder = DensityEncoder.fit(density, coding)
    x = encoder.apply(density)
    assert x.dropna().shape == (50, 3)
    pd.testing.assert_frame_equal(encoder.apply(density[[30]]), x.loc[[30]])
