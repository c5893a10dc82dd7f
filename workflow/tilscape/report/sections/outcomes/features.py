"""The features with the strongest evidence against one outcome."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tilscape.cohort.evidence.features import DENSITY_ITSELF
from tilscape.cohort.ledger import is_thin
from tilscape.report.blocks import Block, Plot, Table
from tilscape.report.figures.forest import forest
from tilscape.report.figures.response import responder_boxes
from tilscape.report.figures.scans import cutoff_scan
from tilscape.report.sections.outcomes.groups import Grouping, group_plots
from tilscape.report.sections.outcomes.study import (
    FEATURE,
    Study,
    is_density,
    label,
    matching,
    notes,
    p_note,
    strongest_first,
)
from tilscape.report.style import GREY, INK, RED, colours_for

MOST_ROWS, MOST_CURVES = 12, 2
CHOSEN = "Features picked for their p look stronger here than they would in a new cohort."


def strongest_table(study: Study) -> Iterator[Block]:
    rows = study.decisive[study.decisive["p"].notna() | (study.decisive["role"] == "primary")]
    rows = rows.sort_values("role", ascending=False, kind="stable")[:MOST_ROWS]
    if rows.empty:
        return
    dictionary = study.results.tables["feature_dictionary"][["method", "feature", "meaning"]]
    rows = rows.merge(dictionary, how="left").assign(name=list(map(label, rows.itertuples())))
    rows["meaning"] = rows["meaning"].mask(is_density(rows), DENSITY_ITSELF.capitalize())
    titles = {"name": "Feature", "meaning": "Meaning", "role": "Role", "n": "Patients"}
    titles |= {"events_per_term": "Events a term", "p": "p", "q": "q"}
    titles |= {"ph_p": "Proportional hazards p"} if study.is_survival else {}
    yield Table(
        rows[[*titles, "finding"]].rename(columns=titles | {"finding": "Finding"}),
        f"The strongest of {study.summary.tests} tests, one a feature, {study.adjusted}, after any "
        "primary tests. q is p corrected for the number of tests. A finding needs q ≤ "
        f"{study.alpha:g} and five events a term; models with fewer come last.",
        "tests",
    )


def strongest_forest(study: Study) -> Iterator[Block]:
    """In the order of the fully adjusted p, or of the unadjusted one where that model failed."""
    models = {
        title: study.regressions(model, "continuous").query("role != 'sensitivity'")
        for title, model in study.panels().items()
    }
    ranked = pd.concat(
        strongest_first(rows.dropna(subset="p")) for rows in [*models.values()][::-1]
    )
    top = ranked[FEATURE].drop_duplicates()[:MOST_ROWS]
    if top.empty:
        return
    panels = {title: _forest_rows(top.merge(rows, how="left")) for title, rows in models.items()}
    yield Plot(
        f"{study.name} features",
        forest(panels, f"{study.summary.measure.capitalize()} per SD"),
        f"The numeric features of least p. Each square is the {study.summary.measure} for one "
        "standard deviation, with its 95% interval: right of the dashed line, higher values go "
        f"with {'earlier events' if study.is_survival else 'more responses'}. Findings are "
        "orange-red, and models with too few events for a finding are grey. "
        "A star marks density itself, which is not adjusted for density. Values more than three "
        f"interquartile ranges beyond a quartile count as that limit. {CHOSEN}",
    )


def _forest_rows(rows: pd.DataFrame) -> pd.DataFrame:
    colours = np.select([rows["finding"].eq(True), is_thin(rows)], [RED, GREY], INK)
    labels = [
        label(r) + " *" * own for r, own in zip(rows.itertuples(), is_density(rows), strict=True)
    ]
    return rows.assign(label=labels, note=notes(rows, "q"), colour=colours)


def leading_plots(study: Study) -> Iterator[Block]:
    """Curves of the first features, or responders against non-responders."""
    values = study.table("leading_features").join(study.patients["event"], on="patient")
    features = [rows for _, rows in values.groupby(FEATURE, sort=False)]
    numeric = [rows for rows in features if rows["value"].notna().any()]
    if numeric and not study.is_survival:
        yield _boxes(study, numeric)
        features = [rows for rows in features if rows["value"].isna().all()]
    distinct: dict[tuple, pd.DataFrame] = {}  # related features often split patients alike
    for rows in features:
        distinct.setdefault(tuple(rows["patient"] + rows["group"]), rows)
    for place, rows in enumerate([*distinct.values()][:MOST_CURVES]):
        first = rows.iloc[0]
        coding = "median" if pd.notna(first.value) else "groups"
        tests = matching(_tests_of(study, first), coding=coding)
        colours = colours_for(rows.sort_values("group_order")["group"].unique())
        what = f"{label(first)}{_cut(study, first) if coding == 'median' else ''}"
        group = rows.set_index("patient")["group"]
        name = " ".join(first[FEATURE]).strip()
        grouping = Grouping(name, label(first), f"{what}. {CHOSEN}", group, colours, tests)
        yield from group_plots(study, grouping, incidence=place == 0)


def _tests_of(study: Study, feature: Any) -> pd.DataFrame:
    return matching(study.tests, **feature[FEATURE])


def _cut(study: Study, feature: Any) -> str:
    median = matching(study.table("feature_scales"), **feature[FEATURE])["median"].iloc[0]
    return f", split at its median (high is over {median:.3g})"


def _boxes(study: Study, features: list[pd.DataFrame]) -> Plot:
    panels = {}
    for rows in features:
        tests = _tests_of(study, rows.iloc[0])
        wilcoxon = p_note(matching(tests, test="wilcoxon"), "Wilcoxon", "q")
        trend = p_note(matching(tests, test="jonckheere"), "trend", "q")
        panels[f"{label(rows.iloc[0])}\n{wilcoxon}\n{trend}".rstrip()] = rows
    return Plot(
        f"{study.name} responders",
        responder_boxes(panels),
        "Responders against non-responders, a dot a patient; boxes span the quartiles around the "
        "median. Wilcoxon's test compares the two, and Jonckheere's follows the ordered levels if "
        f"there are more. Neither is adjusted for anything. {CHOSEN}",
    )


def absence_table(study: Study) -> Iterator[Block]:
    rows = study.regressions(study.summary.full_model, "absence").dropna(subset="p")
    rows = rows.sort_values("p").drop_duplicates(["cell_type", "estimate", "p"])[:5]
    if len(rows):
        titles = {"name": "Feature", "estimate": study.summary.measure.capitalize()}
        titles |= {"lower": "Lower", "upper": "Upper", "p": "p", "q": "q"}
        yield Table(
            rows.assign(name=list(map(label, rows.itertuples())))[[*titles]].rename(columns=titles),
            f"Patients who lack a feature against those who have it, {study.adjusted}: a cold "
            "tumor has no clusters to measure. One feature stands for all that the same patients "
            "lack. These tests describe; they are no findings.",
            "tests",
        )


def scan_plot(study: Study) -> Iterator[Block]:
    points = study.table("morisita_horn_scan").dropna(subset="fdr")
    if points.empty:
        return
    cell_type = points["cell_type"].iloc[0]
    points = points[points["cell_type"] == cell_type]
    parts = points["feature"].str.extract(r"morisita_horn_([a-z]+)(?:_(.+)um)?")
    square_um = parts[1].astype(float).fillna(study.results.config.baselines.square_um)
    points = points.assign(panel=f"{cell_type} with " + parts[0], square_um=square_um)
    replicated = int(points["replicated"].sum()) // 2
    yield Plot(
        f"{study.name} morisita horn",
        cutoff_scan(points, study.alpha),
        "The Morisita-Horn index, high against low, at each square size and cut-off, unadjusted. "
        "Solid lines are a random discovery half of the patients and dashed ones the validation "
        f"half. Above the dotted line the false discovery rate over cut-offs is under "
        f"{study.alpha:g}. Circles mark the settings ({replicated or 'none'} here) that pass in "
        "both halves in the same direction. The scan describes; it gives no finding.",
    )
