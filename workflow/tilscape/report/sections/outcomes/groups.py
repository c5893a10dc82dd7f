"""The picture of an outcome by groups of patients."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from tilscape.report.blocks import Plot
from tilscape.report.figures.response import response_bars
from tilscape.report.figures.survival import kaplan_meier
from tilscape.report.sections.outcomes.study import Study, matching, p_note


@dataclass(frozen=True, eq=False)
class Grouping:
    name: str  # for files
    title: str
    caption: str  # says what the groups are
    group: pd.Series  # by patient
    colours: Mapping[str, str]  # in the order to draw
    tests: pd.DataFrame  # of these groups


def group_plots(study: Study, grouping: Grouping, *, incidence: bool) -> Iterator[Plot]:
    """Kaplan-Meier curves, and cumulative incidence if events compete; or shares of responses."""
    rows = study.patients.join(grouping.group.rename("group"), how="inner")
    if not study.is_survival:
        yield _responses(study, grouping, rows)
        return
    arguments = rows["time"], rows["event"], rows["group"], grouping.colours, study.time_unit
    note = p_note(matching(grouping.tests, test="log_rank"), "Log-rank")
    competing = rows["competing"].to_numpy()
    yield Plot(
        f"{study.name} curves {grouping.name}",
        kaplan_meier(*arguments, title=grouping.title, note=note),
        f"Kaplan-Meier curves of {study.name} by {grouping.caption} A higher curve is a better "
        "outcome; ticks are censored patients, and any bands are 95% intervals. The log-rank test "
        f"is unadjusted.{' Competing events are censored.' if competing.any() else ''}",
    )
    if incidence and competing.any():
        yield Plot(
            f"{study.name} incidence {grouping.name}",
            kaplan_meier(*arguments, title=grouping.title, competing=competing),
            f"Cumulative incidence of {study.name} in the same groups, allowing for "
            f"{competing.sum()} competing events: the share of patients who have had the event, "
            "which one minus the Kaplan-Meier curve overstates.",
        )


def _responses(study: Study, grouping: Grouping, rows: pd.DataFrame) -> Plot:
    levels = study.results.config.outcomes[study.name].levels or ("no response", "response")
    group = rows["group"].astype(pd.CategoricalDtype(list(grouping.colours)))
    note = p_note(matching(grouping.tests, test="kruskal_wallis"), " Kruskal-Wallis")
    return Plot(
        f"{study.name} shares {grouping.name}",
        response_bars(group, rows["level"], levels, grouping.title),
        f"Levels of {study.name} by {grouping.caption} Each bar is a group, with its number of "
        f"patients; better responses lie to the right. {note}{', unadjusted.' if note else ''}",
    )
