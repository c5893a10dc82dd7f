"""The section's tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tilscape.cohort.added_value import JOINT
from tilscape.report.blocks import Table
from tilscape.report.sections.outcomes.study import ADJUSTED
from tilscape.report.sections.prediction.models import MODEL, OutcomeModels

MOST_LISTED = 30  # patients whose scores are on the page
_KINDS = {
    "reference": "covariates and density",
    "subtypes": "reference and subtypes",
    "components": "reference and components",
    "classifier": "classifier, features alone",
}


def _range(lower: float, upper: float, style: str = ".2f") -> str:
    return "" if pd.isna(lower) else f"{lower:{style}} to {upper:{style}}"


def _ranges(rows: pd.DataFrame, lower: str, upper: str, style: str = ".2f") -> list[str]:
    return [_range(*ends, style) for ends in zip(rows[lower], rows[upper], strict=True)]


def _filled(columns: dict[str, Any]) -> pd.DataFrame:
    """The table without its empty columns."""
    table = pd.DataFrame(columns)
    return table.loc[:, (table.notna() & (table != "")).any()]


def _remark(row: Any) -> str:
    parts = [row.status, row.change_status, row.note, "primary" * (row.role == "primary")]
    return "; ".join(dict.fromkeys(part for part in parts if part not in ("", "ok")))


def added_value(models: OutcomeModels) -> Iterator[Table]:
    rows = models.added
    if rows.empty:
        return
    table = {
        "Method, cell type": rows["label"],
        "Patients": rows["n"],
        "Events": rows["events"],
        "Terms": rows["df"],
        "χ²": rows["chi_square"],
        "p": rows["p"],
        "q": rows["q"],
        "Finding": rows["finding"],
        "C without": rows["reference_concordance"].round(3),
        "C with": rows["concordance"].round(3),
        "Change": rows["change"].round(3),
        "95% CI": _ranges(rows, "lower", "upper", "+.3f"),
        "Remark": [_remark(row) for row in rows.itertuples()],
    }
    components = models.results.config.prediction.components
    own = f"subtypes, or its features' first {components} principal components"
    terms = "part of the frozen score" if models.is_external else own
    caption = (
        f"Added value: the likelihood-ratio test of each method's {terms}, "
        f"{ADJUSTED[rows['adjusted_for'].iloc[0]]}. C is the concordance from {models.scheme}, "
        "without and with the method: 0.5 is chance. The test is the more sensitive; the change "
        "shows whether the gain is large enough to matter."
    )
    yield Table(_filled(table), caption, "added_value")


def joint_models(models: OutcomeModels) -> Iterator[Table]:
    tests = models.table("tests")
    tests = tests[(tests["model"] == JOINT) & (tests["term"] == "")]
    baselines = tests[tests["method"] != "tipc"]
    rows = baselines.assign(coding="with " + baselines["feature"]).merge(
        tests, on=["cell_type", "variant", "coding"], suffixes=("", "_tipc")
    )
    if rows.empty:
        return
    table = {
        "Cell type": rows["cell_type"],
        "Partner": rows["variant"],
        "Baseline": rows["feature"],
        "Patients": rows["n"],
        "Subtypes given baseline, p": rows["p_tipc"],
        "Baseline given subtypes, p": rows["p"],
        "Remark": rows["status"]
        .mask(rows["status"] == "ok", rows["status_tipc"])
        .replace("ok", ""),
    }
    caption = (
        "TIPC subtypes and one baseline's quartiles in a joint model with no covariates. A small p "
        "on the left means that the subtypes tell what the baseline does not, and on the right "
        "the reverse. These describe the result above and are no further findings."
    )
    yield Table(_filled(table), caption, "tests")


def performance(models: OutcomeModels) -> Table:
    rows = models.validation
    table = {
        "Method, cell type": rows["label"],
        "Model": rows["model"].map(_KINDS),
        "Patients": rows["n"].where(rows["n"] > 0),
        "Events": rows["events"].where(rows["n"] > 0),
        "Concordance": rows["concordance"].round(3),
        "95% CI": _ranges(rows, "lower", "upper"),
        "In training": rows["training_concordance"].round(3),
        "Mean predicted": rows["predicted_risk"].round(3),
        "Observed": rows["observed_risk"].round(3),
        "Calibration slope": rows["calibration_slope"].round(2),
        "Events a term": rows["events_per_term"].round(1),
        "Remark": rows["status"].replace("ok", ""),
    }
    caption = (
        f"Every risk model, by {models.scheme}. Probabilities are of {models.target}. A "
        "calibration slope under 1 means that they are too extreme. The best of many models looks "
        "better than it is, until another cohort confirms it."
    )
    return Table(_filled(table), caption, "validation")


def _ratio(tests: pd.DataFrame, position: int) -> str:
    test = tests[tests["test"] != "log_rank"].iloc[position]
    if test["status"] != "ok":
        return "one group" if test["status"] == "constant" else test["status"]
    return f"{test['estimate']:.2f} ({_range(test['lower'], test['upper'])})"


def classifiers(models: OutcomeModels) -> Iterator[Table]:
    rows = models.classifiers
    if rows.empty:
        return
    tests = [models.group_tests(row) for row in rows.itertuples()]
    ratio = "Hazard ratio" if models.is_survival else "Odds ratio"
    table = {
        "Classifier": rows["label"],
        "AUC": rows["auc"].round(3),
        "95% CI": _ranges(rows, "auc_lower", "auc_upper"),
        "Accuracy": rows["accuracy"].round(2),
        "Sensitivity": rows["sensitivity"].round(2),
        "Specificity": rows["specificity"].round(2),
        ratio: [_ratio(own, 0) for own in tests],
        "Adjusted": [_ratio(own, -1) for own in tests],
        "Features of the frozen model": rows["selected"],
    }
    censored = " Patients censored earlier have no class, and count only in the ratios."
    caption = (
        f"Classifiers of {models.target} (mRMR, then QDA), by {models.scheme}. Ratios compare the "
        f"predicted high group with the low, with 95% intervals.{censored * models.is_survival}"
    )
    yield Table(_filled(table), caption, "validation")


def scores(models: OutcomeModels) -> Iterator[Table]:
    """Each patient's scores if they are few, and otherwise counts."""
    names = models.validation[[*MODEL, "label", "training_concordance"]]
    rows = models.table("risk_scores").merge(names, on=MODEL)
    rows = rows.assign(kind=rows["model"].map(_KINDS), reason=rows["status"].replace("ok", ""))
    meaning = "In the high group the event or response is more likely."
    if rows["patient"].nunique() <= MOST_LISTED:
        titles = {"patient": "Patient", "label": "Method, cell type", "kind": "Model"}
        titles |= {"probability": "Probability", "group": "Group", "reason": "Why there is none"}
        titles |= {"training_concordance": "Concordance in training"}
        meaning += " A model whose concordance was near 0.5 tells nothing about a patient."
        listed = rows.sort_values("patient", kind="stable")
        table = _filled({title: listed[column] for column, title in titles.items()})
        yield Table(table, f"The frozen model's predictions. {meaning}", "risk_scores")
        return
    counts = rows.groupby(["label", "kind"], sort=False).agg(
        High=("group", lambda group: (group == "high").sum()),
        Low=("group", lambda group: (group == "low").sum()),
        Unscored=("group", lambda group: (group == "").sum()),
        Why=("reason", lambda reasons: "; ".join(sorted(set(reasons) - {""}))),
    )
    counts = counts.rename_axis(["Method, cell type", "Model"]).reset_index()
    caption = f"Patients in each of the frozen model's groups. {meaning}"
    yield Table(_filled(dict(counts.items())), caption, "risk_scores")
