"""The report's section on TIPC."""

from tilscape.report.blocks import Block, Heading, Paragraph, Section
from tilscape.report.results import Results
from tilscape.report.sections.tipc import text
from tilscape.report.sections.tipc.analysis import Analysis
from tilscape.report.sections.tipc.blocks import analysis_blocks


def build(results: Results) -> Section | None:
    if not results.has("subtype_choices"):
        return None
    analyses = [Analysis(results, row) for _, row in results.tables["subtype_choices"].iterrows()]
    blocks: list[Block] = [Paragraph(text.INTRODUCTION)]
    for analysis in analyses:
        blocks += [Heading(analysis.title), Paragraph(text.finding(analysis))]
        if analysis.choice["status"] == "ok" and not analysis.choice["frozen"]:
            blocks.append(Paragraph(text.evidence(analysis)))
        blocks += analysis_blocks(analysis)
    methods = text.methods(analyses, results.config.tipc)
    return Section(
        "tipc",
        "TIPC",
        blocks,
        findings=[text.finding(analysis) for analysis in analyses],
        cautions=[caution for analysis in analyses for caution in text.cautions(analysis)],
        methods=methods,
        references=text.REFERENCES[: 2 if "Monti" in methods else 1],
    )
