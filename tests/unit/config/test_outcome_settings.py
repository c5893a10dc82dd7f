import pytest
from pydantic import ValidationError

from tests.outcome_cohorts import SURVIVAL, config_of

RESPONSE = {"column": "recist", "levels": ["PD", "PR"], "positive": ["PR"]}


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        ({}, "needs `time`"),
        ({"time": "t", "event": "e"}, "also needs event_values"),
        ({"start": "a", "event": "e", "event_values": [1]}, "also needs end"),
        (SURVIVAL | {"levels": ["a"]}, "cannot have levels"),
        (RESPONSE | {"horizon": 5}, "cannot have horizon"),
        (SURVIVAL | {"competing_values": [1]}, "both an event and competing"),
        (SURVIVAL | {"horizon": 0}, "greater than 0"),
        (SURVIVAL | {"horizon": 3, "predict_at": 5}, "after the horizon of 3"),
        (RESPONSE | {"positive": ["CR"]}, "CR, not among"),
        ({"first_of": ["os"]}, "at least two"),
        ({"first_of": ["os", "oss"]}, "Did you mean 'os'"),
        ({"first_of": ["os", "x"]}, "first_of names 'x'"),
    ],
)
def test_a_faulty_outcome_is_refused(outcome, message):
    with pytest.raises(ValidationError, match=message):
        config_of(outcomes={"os": SURVIVAL, "x": outcome})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"clinical": None}, "need a clinical table"),
        ({"clinical": {"file": "c.csv"}}, "needs clinical.time_unit"),
        ({"covariates": {"time": "continuous"}}, "cannot also be a covariate"),
        ({"covariates": {"age": "number"}}, "'continuous' or 'categorical'"),
        ({"covariates": {"s": {"levels": {"a": ["I"], "b": ["I"]}}}}, "in two levels"),
        ({"covariates": {"s": {"levels": {"a": ["I"]}, "reference": "b"}}}, "must be one of a"),
        ({"evidence": {"primary": [{"outcome": "css", "feature": "f"}]}}, "not under outcomes"),
    ],
)
def test_sections_that_conflict_are_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        config_of(**keys)


def test_a_response_needs_no_time_unit():
    config = config_of(clinical={"file": "c.csv"}, outcomes={"response": RESPONSE})
    assert not config.outcomes["response"].is_survival
