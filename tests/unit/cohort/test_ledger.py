import numpy as np
import pytest

from tilscape.base.errors import InputError
from tilscape.cohort.ledger import REVERSED, Test, correct
from tilscape.config.outcomes import EvidenceSettings


def row(feature, p, **changes):
    usual = {"outcome": "os", "test": "cox", "coding": "continuous", "model": "density"}
    usual |= {"role": "exploratory", "decisive": True, "events_per_term": 10.0}
    return Test(**usual | changes, feature=feature, p=p)


def test_q_is_within_an_outcome_model_and_role():
    others = [{"outcome": "css"}, {"model": "alone"}, {"role": "sensitivity", "coding": "median"}]
    tests = [row("a", 0.01), row("b", 0.04), *(row("a", 0.03, **other) for other in others)]
    np.testing.assert_allclose(correct(tests, EvidenceSettings())["q"], [0.02, 0.04, *[0.03] * 3])
    strict = correct(tests, EvidenceSettings(correction="bonferroni"))
    np.testing.assert_allclose(strict["q"], [0.02, 0.08, *[0.03] * 3])


def test_a_finding_is_decisive_significant_fitted_and_has_five_events_a_term():
    tests = [row("a", 1e-4), row("b", 0.2), row("c", 1e-4, events_per_term=4.9)]
    tests += [row("d", 1e-4, decisive=False), row("e", 1e-4, status="constant", estimate=2.0)]
    table = correct(tests, EvidenceSettings())
    assert list(table["finding"]) == [True, False, False, False, False]
    assert table.loc[4, ["estimate", "p", "q"]].isna().all()


def test_primary_tests_are_a_family_of_their_own():
    tests = [row("a", 0.04), *(row(f"noise{i}", 0.5) for i in range(9))]
    table = correct(tests, EvidenceSettings(primary=[{"outcome": "os", "feature": "a"}]))
    assert table.loc[0, ["role", "q", "finding"]].tolist() == ["primary", 0.04, True]


def test_a_primary_test_may_name_another_model_and_coding():
    median = {"coding": "median", "model": "alone", "role": "sensitivity", "decisive": False}
    tests = [row("a", 0.5), row("a", 0.01, **median), row("a", 0.02, **median, test="log_rank")]
    named = {"outcome": "os", "feature": "a", "model": "alone", "coding": "median"}
    table = correct(tests, EvidenceSettings(primary=[named]))
    assert list(table["role"]) == ["exploratory", "primary", "sensitivity"]
    assert list(table["finding"]) == [False, True, False]


@pytest.mark.parametrize(
    ("named", "message"),
    [({"feature": "densty"}, "Did you mean 'density'"), ({"model": "ranks"}, "the model ranks")],
)
def test_a_primary_test_that_was_not_run_is_refused(named, message):
    settings = EvidenceSettings(primary=[{"outcome": "os", "feature": "density"} | named])
    with pytest.raises(InputError, match=message):
        correct([row("density", 0.1)], settings)


def test_a_primary_test_of_an_untestable_feature_keeps_its_status():
    settings = EvidenceSettings(primary=[{"outcome": "os", "feature": "a", "coding": "median"}])
    table = correct([row("a", np.nan, status="constant")], settings)
    assert table.loc[0, ["role", "status"]].tolist() == ["primary", "constant"]


def test_a_test_cannot_be_entered_twice():
    with pytest.raises(ValueError, match="twice"):
        correct([row("a", 0.1), row("a", 0.2)], EvidenceSettings())


def test_an_effect_opposite_to_the_frozen_models_is_no_finding():
    rows = [
        Test(outcome="os", test="cox", feature=feature, p=1e-6, decisive=True, note=note)
        for feature, note in (("a", ""), ("b", REVERSED))
    ]
    assert list(correct(rows, EvidenceSettings())["finding"]) == [True, False]
