"""Features and subtypes against each outcome."""

from collections.abc import Iterator

from tilscape.report.blocks import Block, Heading, Paragraph, Section
from tilscape.report.results import Results
from tilscape.report.sections.outcomes import checks, features
from tilscape.report.sections.outcomes.findings import (
    cautions,
    exploratory_findings,
    primary_findings,
)
from tilscape.report.sections.outcomes.methods import methods
from tilscape.report.sections.outcomes.study import Study
from tilscape.report.sections.outcomes.subtypes import subtype_blocks

_FINDINGS = (primary_findings, exploratory_findings)  # every outcome's primary tests lead


def build(results: Results) -> Section | None:
    if not results.has("outcome_summary"):
        return None
    summaries = results.tables["outcome_summary"].itertuples()
    studies = [Study(results, row.outcome, row) for row in summaries]
    return Section(
        "outcomes",
        "Outcomes",
        [block for study in studies for block in _blocks(study)],
        [text for kind in _FINDINGS for study in studies for text in kind(study)],
        [caution for study in studies for caution in cautions(study)],
        *methods(results, studies),
    )


def _blocks(study: Study) -> Iterator[Block]:
    yield Heading(study.name)
    yield from (Paragraph(text) for kind in _FINDINGS for text in kind(study))
    yield checks.size_and_power(study)
    yield from features.strongest_table(study)
    yield from subtype_blocks(study)
    yield from features.strongest_forest(study)
    yield from features.leading_plots(study)
    yield from features.absence_table(study)
    yield from features.scan_plot(study)
    yield from checks.model_blocks(study)
