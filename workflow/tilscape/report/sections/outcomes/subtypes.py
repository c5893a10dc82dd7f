"""TIPC subtypes against one outcome: each rule's solution, and the stability over size × k."""

from collections.abc import Iterator

import pandas as pd

from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM, is_thin
from tilscape.report.blocks import Block, Paragraph, Plot
from tilscape.report.figures.forest import forest
from tilscape.report.figures.scans import stability_grid
from tilscape.report.figures.subtypes import subtype_colours
from tilscape.report.sections.outcomes.groups import Grouping, group_plots
from tilscape.report.sections.outcomes.study import Study, matching, notes, p_note

MOST_ANALYSES = 3
SOLUTION = ["cell_type", "feature", "variant"]


def subtype_blocks(study: Study) -> Iterator[Block]:
    analyses = [r for _, r in study.table("subtype_outcomes").groupby(SOLUTION[:2], sort=False)]
    for rows in analyses[:MOST_ANALYSES]:
        shown = rows[rows["chosen"] | (rows["rule"] != "")]
        solutions = [own for _, own in shown.groupby("variant", sort=False) if len(own) > 1]
        for own in solutions:
            yield from group_plots(study, _grouping(study, own), incidence=own["chosen"].iloc[0])
        yield from (plot for own in solutions for plot in _forest(study, own))
        yield from _stability(study, rows)
    if len(analyses) > MOST_ANALYSES:
        yield Paragraph(
            f"The subtypes of {len(analyses) - MOST_ANALYSES} more cell types or partners are in "
            "the tests and subtype_outcomes tables."
        )


def _title(subtypes: pd.DataFrame) -> str:
    first = subtypes.iloc[0]
    partner = "" if first.partner == "stroma" else f" with {first.partner}"
    return f"{first.cell_type} subtypes{partner}"


def _description(subtypes: pd.DataFrame) -> str:
    first = subtypes.iloc[0]
    rule = f", by the {first.rule} rule{'s' * (' and ' in first.rule)} for k" if first.rule else ""
    role = "the solution that is tested" if first.chosen else "shown for comparison only"
    return f"{_title(subtypes)} at {first.variant}{rule}: {role}. Outlier subtypes are left out."


def _grouping(study: Study, subtypes: pd.DataFrame) -> Grouping:
    first = subtypes.iloc[0]
    table = study.results.tables["subtypes" if first.chosen else "subtype_grid"]
    patients = matching(table, **first[["cell_type", "partner", "hex_um", "k"]])
    colours = subtype_colours(patients["name"].unique())
    return Grouping(
        f"{first.cell_type} {first.feature} k{first.k}",
        f"{_title(subtypes)}, {first.variant}",
        _description(subtypes),
        patients[~patients["outlier"]].set_index("patient")["name"],
        {name: colours[name] for name in subtypes["name"]},
        matching(study.tests, method="tipc", **first[SOLUTION]),
    )


def _with_contrasts(study: Study, subtypes: pd.DataFrame, model: str) -> pd.DataFrame:
    """Each subtype with its ratio against the reference, and its solution's `overall_p`."""
    tests = matching(study.regressions(model, "groups"), method="tipc")
    found = ["estimate", "lower", "upper", "p", "status", "events_per_term"]
    contrasts = tests[[*SOLUTION, "term", *found]]
    overall = matching(tests, term="")[[*SOLUTION, "p"]].rename(columns={"p": "overall_p"})
    rows = subtypes.merge(contrasts.rename(columns={"term": "name"}), how="left")
    return rows.merge(overall, how="left")


def _forest(study: Study, subtypes: pd.DataFrame) -> Iterator[Plot]:
    grouping, panels = _grouping(study, subtypes), {}
    for title, model in study.panels().items():
        rows = _with_contrasts(study, subtypes, model)
        overall = p_note(rows, "any difference:", "overall_p").replace("overall_p", "p")
        if overall and is_thin(rows).any():
            overall += f"\nunder {MIN_EVENTS_PER_TERM} events a term"
        panels[f"{title}\n{overall}".rstrip()] = rows.assign(
            label=[f"{row.name} ({row.events}/{row.n})" for row in rows.itertuples()],
            note=pd.Series(notes(rows, "p")).mask(rows["reference"], "reference"),
            colour=rows["name"].map(grouping.colours),
        )
    if any(rows["estimate"].notna().any() for rows in panels.values()):
        yield Plot(
            f"{study.name} forest {grouping.name}",
            forest(panels, study.summary.measure.capitalize()),
            f"{grouping.caption} Each square is a subtype's {study.summary.measure} against the "
            "reference, with its 95% interval; left of the dashed line is "
            f"{'better' if study.is_survival else 'worse'}. In brackets are "
            f"{'events' if study.is_survival else 'responses'} and patients. These p-values are "
            "not corrected: a finding rests on the q of the adjusted test for any difference.",
        )


def _stability(study: Study, subtypes: pd.DataFrame) -> Iterator[Plot]:
    rows = _with_contrasts(study, subtypes, "alone")
    if rows["variant"].nunique() < 2 or rows["estimate"].isna().all():
        return
    overall = rows.drop_duplicates("variant")["overall_p"].dropna()
    yield Plot(
        f"{study.name} stability {' '.join(subtypes[SOLUTION[:2]].iloc[0])}",
        stability_grid(rows, study.summary.measure, study.alpha),
        f"Unadjusted {study.summary.measure}s of {_title(subtypes)} at every hexagon size and k. "
        "In a cell the grey square is the reference, and the dots are the other subtypes by rising "
        f"immune density, sized by patients and outlined where p ≤ {study.alpha:g}; a cross has no "
        f"estimate. The box is the chosen solution. Subtypes differ at p ≤ {study.alpha:g} in "
        f"{(overall <= study.alpha).sum()} of {len(overall)} solutions: trust a pattern that "
        "repeats across the grid, and not its best cell.",
    )
