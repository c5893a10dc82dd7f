import io

import numpy as np
import pytest

from tests.outcome_cohorts import (
    SURVIVAL,
    analysed,
    clinical_of,
    config_of,
    follow_up,
    tables_of,
    with_subtypes,
)
from tilscape.report.blocks import Plot
from tilscape.report.figures.survival import kaplan_meier
from tilscape.report.results import Results
from tilscape.report.sections import outcomes, patients
from tilscape.report.style import styled

RESPONSE = {"column": "recist", "positive": ["PR"]}


def sections(n, effect, dead=None, **keys):
    rng = np.random.default_rng(1)
    value, names = rng.normal(size=n), np.resize(["cold", "_$x$ <b>"], n)
    columns = follow_up(effect * value, rng) | ({} if dead is None else {"dead": dead})
    clinical = clinical_of(recist=np.resize(["PR", "PD", "PD"], n), age=rng.random(n), **columns)
    tables = with_subtypes(tables_of({"f": value}, rng.lognormal(size=n)), names, "cold")
    config = config_of(covariates={"age": "continuous"}, **keys)
    results = Results(config, analysed(config, tables, clinical), None, None)
    with styled():
        return outcomes.build(results), patients.build(results)


def test_a_finding_leads_with_its_q():
    section, _ = sections(200, 1.0)
    assert section.findings[0].startswith("os: 1 of 2 features is associated at q ≤ 0.05")
    assert "cd8 m: f (higher values go with higher risk: hazard ratio per SD" in section.findings[0]
    assert len(section.references) == 2


def test_every_outcomes_primary_tests_come_before_exploratory_ones():
    named = {"primary": [{"outcome": "r", "feature": "f"}]}
    section, _ = sections(200, 1.0, outcomes={"os": SURVIVAL, "r": RESPONSE}, evidence=named)
    assert section.findings[0].startswith("r, primary: cd8 m: f is not shown to be associated")


def test_no_association_is_said_plainly_with_what_could_be_missed():
    (finding,) = sections(200, 0.0)[0].findings
    assert (
        finding.startswith("os: none of 2 features is shown") and "could well be missed" in finding
    )


def test_a_strong_effect_with_few_events_is_a_caution_and_no_finding():
    section, _ = sections(28, 2.0)
    assert "are too few to judge any feature" in section.findings[0]
    assert "has 5 terms, so a finding needs 25 events" in section.findings[0]
    assert "is no finding for cd8 m: f" in section.cautions[0]


def test_users_names_are_drawn_as_typed():
    section, _ = sections(60, 0.0, outcomes={"os": SURVIVAL, "{r}": RESPONSE})
    plots = [block for block in section.blocks if isinstance(block, Plot)]
    assert len({plot.name for plot in plots}) == len(plots)
    for plot in (plot for plot in plots if "subtypes" in plot.name):
        with styled():
            plot.figure.savefig(svg := io.StringIO(), format="svg")
        assert "_$x$ &lt;b&gt;" in svg.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n", "dead"), [(1, 1), (2, 1), (30, 0), (30, None)])
def test_cohorts_with_nothing_to_test_say_so(n, dead):
    dead = [None] * n if dead is None else dead
    keys = {"outcomes": {"os": SURVIVAL} | ({"r": RESPONSE} if n < 3 else {})}
    section, flow = sections(n, 0.0, dead, **keys)
    assert all("no feature could be tested" in finding for finding in section.findings)
    assert flow.blocks[0].rows["Patients"][0] == n


def test_numbers_at_risk_are_under_the_ticks():
    figure = kaplan_meier([1, 3, 5, 10], [1, 0, 1, 0], np.array(["a"] * 4), {"a": "red"}, "years")
    assert list(figure.axes[0].get_xticks()) == [0, 2, 4, 6, 8, 10]
    assert [text.get_text() for text in figure.axes[1].texts] == ["At risk", "a", *"432111"]
