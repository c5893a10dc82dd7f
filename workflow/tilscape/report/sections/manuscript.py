"""The methods paragraph, written from the settings that were used."""

from collections.abc import Sequence

from tilscape import __version__
from tilscape.report.blocks import Heading, Paragraph, Section
from tilscape.report.results import Results


def build(results: Results, sections: Sequence[Section]) -> Section:
    opening = (
        f"Spatial immune features were measured and tested with tilscape {__version__} "
        f"(random seed {results.config.seed})."
    )
    references = dict.fromkeys(text for section in sections for text in section.references)
    blocks: list = [Paragraph(opening), *(Paragraph(s.methods) for s in sections if s.methods)]
    if references:
        blocks += [Heading("References"), *map(Paragraph, references)]
    return Section("manuscript", "Methods for a manuscript", blocks)
