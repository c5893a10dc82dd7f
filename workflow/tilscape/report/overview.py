"""The report's first screen: the patients, the subtypes, the findings and what to distrust."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tilscape.report.blocks import Section
from tilscape.report.results import Results

_ABOUT_OUTCOMES = ("outcomes", "prediction")
_ASSOCIATED = "What is associated with the outcome, adjusted and corrected?"

Point = tuple[Section | None, str]  # a sentence, and the section that bears it out


@dataclass(frozen=True)
class Answer:
    id: str
    question: str
    points: Sequence[Point]
    shown: int  # the rest are a click away, so that all the answers fit one screen


def counts(results: Results) -> dict[str, int]:
    qc = results.tables["slide_qc"]
    used = qc[qc["status"] == "ok"]
    numbers = {
        "patient": used["patient"].nunique(),
        "slide": used["slide"].nunique(),
        "ROI": len(used),
        "cell": int(used["n_cells"].sum()),
    }
    return {name + "s" * (count != 1): count for name, count in numbers.items() if count}


def _in_turn(sections: Iterable[Section], kind: str) -> list[Point]:
    """Every section's first point, then every second one, so that none crowds out the others."""
    ranked = [(i, s, text) for s in sections for i, text in enumerate(getattr(s, kind))]
    return [(section, text) for _, section, text in sorted(ranked, key=lambda point: point[0])]


def answers(results: Results, sections: Sequence[Section]) -> list[Answer]:
    tipc = [s for s in sections if s.id == "tipc"]
    outcomes = [s for s in sections if s.id in _ABOUT_OUTCOMES]
    others = [s for s in sections if s.id not in ("tipc", *_ABOUT_OUTCOMES)]
    subtypes = _in_turn(tipc, "findings") or [(None, _no_subtypes(results))]
    found = _in_turn(outcomes, "findings")
    cautions = _in_turn(sections, "cautions") or [(None, "No check raised a doubt.")]
    measured = _in_turn(others, "findings")
    asked = [
        Answer("subtypes", "Which subtypes?", subtypes, 2),
        Answer("findings", _ASSOCIATED, found or [(None, _not_tested(results))], 4),
        Answer("cautions", "What to distrust", cautions, 4),
    ]
    if not measured:
        return asked
    if found:
        return [*asked, Answer("measured", "Also measured", measured, 1)]
    answered = sorted(asked, key=lambda answer: answer.points[0][0] is None)
    return [Answer("measured", "What was measured", measured, 5), *answered]


def _no_subtypes(results: Results) -> str:
    if results.config.analyses:
        return "None: TIPC was not among the analyses."
    return "None: TIPC needs cells, with tumor, stroma and an immune type under cell_types."


def _not_tested(results: Results) -> str:
    return "Nothing was tested" + ("." if results.config.outcomes else ": no outcome is set.")
