import io

import numpy as np
import pytest

from tests.outcome_cohorts import clinical_of, config_of, follow_up, tables_of
from tests.risk_cohorts import with_fold_subtypes
from tilscape.cohort.associations import associate
from tilscape.cohort.data import assemble
from tilscape.cohort.flow import describe_patients
from tilscape.cohort.ledger import correct
from tilscape.cohort.validation import apply_model, fit_and_validate
from tilscape.report.blocks import Plot, Table
from tilscape.report.results import Results
from tilscape.report.sections import associations, prediction
from tilscape.report.style import styled

ODD = "_$x^{$ <b>"
KEYS = {
    "covariates": {ODD: "categorical"},
    "associations": {"stages": [ODD], "readers": ["a", "b"]},
}


def cohort(patients, effect, **keys):
    rng = np.random.default_rng(0)
    subtype, (a, b) = rng.integers(2, size=patients), rng.integers(4, size=(2, patients))
    tables = tables_of(
        {ODD: subtype + rng.normal(size=patients)}, rng.lognormal(5, 1, patients), "spatil"
    )
    tables["slide_qc"] = tables["slide_qc"].assign(slide="s", roi="r")
    columns = follow_up(effect * subtype, rng) | {ODD: np.array([ODD, "NO"])[a % 2], "a": a, "b": b}
    tables = with_fold_subtypes(tables, subtype, subtype)
    return assemble(config_of(**KEYS | keys), tables, clinical_of(**columns))


def sections(cohort, model=None):
    tests, tables = apply_model(cohort, model) if model else fit_and_validate(cohort)[:2]
    further, more = associate(cohort)
    tables |= more | describe_patients(cohort)
    tables["tests"] = correct(tests + further, cohort.config.evidence)
    with styled():
        results = Results(cohort.config, tables, None, None)
        return prediction.build(results), associations.build(results)


def of_kind(section, kind):
    return [block for block in section.blocks if isinstance(block, kind)]


def test_added_value_leads_and_every_figure_draws_with_odd_names():
    risk, related = sections(cohort(200, 1.5))
    assert of_kind(risk, Table)[0].source == "added_value"
    assert "Strongest: TIPC subtypes for cd8 (q < 0.001" in risk.findings[0]
    assert [len(of_kind(section, Plot)) for section in (risk, related)] == [4, 4]
    with styled():
        for plot in of_kind(risk, Plot) + of_kind(related, Plot):
            plot.figure.savefig(io.BytesIO(), format="svg")


def test_it_says_plainly_when_nothing_is_prognostic():
    (finding,) = sections(cohort(150, 0))[0].findings
    assert "no method is shown to add anything" in finding
    assert "No classifier is shown to be prognostic" in finding


@pytest.mark.parametrize("patients", [1, 6])
def test_a_few_patients_get_reasons_and_no_figures(patients):
    risk, _ = sections(cohort(patients, 0))
    assert not of_kind(risk, Plot)
    assert "models have no result" in risk.cautions[0]


@pytest.mark.parametrize("keys", [{}, {"outcomes": {}}])
def test_a_frozen_model_lists_one_patients_scores(keys):
    model = fit_and_validate(cohort(200, 1.5))[2]
    risk, _ = sections(cohort(1, 0, model="model.json", **keys), model)
    assert of_kind(risk, Table)[-1].rows["Probability"].between(0, 1).sum() == 3
    assert "no refitting" in risk.methods
