"""Features and subtypes against each outcome."""

from collections.abc import Iterator

from tilscape.report.blocks import Block, Heading, Paragraph, Section
from tilscape.report.results import Results
from tilscape.report.sections.outcomes import checks, features
from tilscape.report.sections.outcomes.findings import cautions, findings
from tilscape.report.sections.outcomes.methods import methods
from tilscape.report.sections.outcomes.study import Study
from tilscape.report.sections.outcomes.subtypes import subtype_blocks


def build(results: Results) -> Section | None:
    if not results.has("outcome_summary"):
        return None
    studies = [Study(results, row) for row in results.tables["outcome_summary"].itertuples()]
    found = [findings(study) for study in studies]
    return Section(
        "outcomes",
        "Outcomes",
        [block for pair in zip(studies, found, strict=True) for block in _blocks(*pair)],
        [sentence for sentences in found for sentence in sentences],
        [caution for study in studies for caution in cautions(study)],
        *methods(results, studies),
    )


def _blocks(study: Study, found: list[str]) -> Iterator[Block]:
    yield Heading(study.name)
    yield from map(Paragraph, found)
    yield checks.size_and_power(study)
    yield from features.strongest_table(study)
    yield from subtype_blocks(study)
    yield from features.strongest_forest(study)
    yield from features.leading_plots(study)
    yield from features.absence_table(study)
    yield from features.scan_plot(study)
    yield from checks.model_blocks(study)
