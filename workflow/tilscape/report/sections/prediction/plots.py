"""The section's figures: at most five an outcome, of models that were not picked by result."""

from collections.abc import Iterator

import pandas as pd

from tilscape.report.blocks import Plot
from tilscape.report.figures import prediction
from tilscape.report.figures.forest import forest
from tilscape.report.figures.survival import kaplan_meier
from tilscape.report.sections.outcomes.study import notes, p_note
from tilscape.report.sections.prediction.models import OutcomeModels
from tilscape.report.style import BLUE, INK, RED

MOST_ROWS, MOST_CURVES, MOST_GROUPED = 30, 8, 2


def _title(models: OutcomeModels) -> str:
    return f"{models.name}: {models.target}" if models.is_survival else models.name


def added_value(models: OutcomeModels) -> Iterator[Plot]:
    rows = models.added[models.added["change"].notna()].head(MOST_ROWS)
    if rows.empty:
        return
    colours = [RED if finding else INK for finding in rows["finding"]]
    rows = rows.assign(estimate=rows["change"], note=notes(rows, "q"), colour=colours)
    figure = forest({models.name: rows}, "Change in concordance", null=0.0, log=False)
    caption = (
        f"The change in concordance when each method is added, by {models.scheme}, with its 95% "
        "interval. Right of the line, patients are ranked better. q is from the likelihood-ratio "
        "test, and red marks a finding."
    )
    yield Plot(f"{models.name} added value", figure, caption)


def roc(models: OutcomeModels) -> Iterator[Plot]:
    rows = models.classifiers[models.classifiers["auc"].notna()].head(MOST_CURVES)
    curves = {f"{r.label}: {r.auc:.2f}": models.rows_of("roc_curves", r) for r in rows.itertuples()}
    if curves:
        caption = (
            f"ROC curves of the classifiers, by {models.scheme}, with the area under each. The "
            "diagonal is chance, and the top left corner is perfect."
        )
        figure = prediction.roc_curves(curves, _title(models))
        yield Plot(f"{models.name} roc", figure, caption)


def calibration(models: OutcomeModels) -> Iterator[Plot]:
    first = models.validation.query("model in ['reference', 'subtypes']").drop_duplicates("model")
    rows = pd.concat([first, models.classifiers.head(MOST_GROUPED)])
    groups = {
        row.label + " (classifier)" * (row.model == "classifier"): models.rows_of(
            "calibration", row
        )
        for row in rows[rows["predicted_risk"].notna()].itertuples()
    }
    if groups:
        caption = (
            f"Calibration, by {models.scheme}. Patients are grouped by predicted probability, and "
            "bars are 95% intervals of what was observed. Good probabilities lie on the diagonal; "
            "useful ones also spread along it."
        )
        figure = prediction.calibration(groups, _title(models))
        yield Plot(f"{models.name} calibration", figure, caption)


def groups(models: OutcomeModels) -> Iterator[Plot]:
    if not models.is_survival:
        return
    for row in models.classifiers.head(MOST_GROUPED).itertuples():
        patients = (
            models.rows_of("risk_scores", row)
            .query("not in_training")
            .merge(models.table("patient_outcomes"), on="patient")
        )
        tests = models.group_tests(row)
        figure = kaplan_meier(
            patients["time"].to_numpy(),
            patients["event"].to_numpy(),
            (patients["group"] + " risk").to_numpy(),
            {"low risk": BLUE, "high risk": RED},
            models.time_unit,
            title=f"{models.name}: {row.label}",
            note=p_note(tests[tests["test"] == "log_rank"], "log-rank"),
        )
        caption = (
            f"{row.label}: patients by the group that the classifier predicted, from "
            f"{models.scheme}. If it works, the high-risk curve falls faster. No patient's own "
            "outcome helped to place them."
        )
        yield Plot(f"{models.name} groups {row.family} {row.cell_type}", figure, caption)
