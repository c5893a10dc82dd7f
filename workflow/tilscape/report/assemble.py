"""The whole report, from a run's results."""

from collections.abc import Iterator, Sequence

from tilscape import __version__
from tilscape.features.registry import Method
from tilscape.report import overview
from tilscape.report.blocks import Section
from tilscape.report.page import draw_plots, figure_files, write_page
from tilscape.report.results import Results
from tilscape.report.sections import (
    associations,
    manuscript,
    outcomes,
    patients,
    prediction,
    quality,
    viewer,
)
from tilscape.report.sections.features import method_section
from tilscape.report.style import styled

_ORDER = ("tipc", "outcomes", "prediction", "associations")  # the findings lead


def _sections(results: Results, methods: Sequence[Method]) -> Iterator[Section | None]:
    yield from (method_section(results, method) for method in methods)
    for module in (outcomes, prediction, associations, viewer, patients, quality):
        yield module.build(results)


def assemble(results: Results, methods: Sequence[Method]) -> dict[str, str]:
    """The text of `report.html` and of each figure, by file name."""
    with styled():
        built = [draw_plots(section) for section in _sections(results, methods) if section]
    sections = sorted(built, key=lambda s: _ORDER.index(s.id) if s.id in _ORDER else len(_ORDER))
    sections.append(manuscript.build(results, sorted(built, key=lambda s: s.id != "quality")))
    facts = {
        "title": f"Spatial immune biomarkers: {results.config.title or results.config.folder.name}",
        "version": __version__,
        "counts": overview.counts(results),
        "answers": overview.answers(results, sections),
    }
    return figure_files(sections) | {"report.html": write_page(sections, facts)}
