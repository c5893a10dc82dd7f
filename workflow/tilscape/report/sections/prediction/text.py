"""What the risk models show, what to distrust, and the methods paragraph."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from tilscape.base.errors import listing
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM, REVERSED, is_thin
from tilscape.report.results import Results
from tilscape.report.sections.outcomes.findings import too_few_events
from tilscape.report.sections.outcomes.study import ADJUSTED
from tilscape.report.sections.prediction.models import OutcomeModels
from tilscape.report.style import p_text

MISCALIBRATED = 0.1  # between the mean predicted and the observed risk
_REFERENCES = {
    "Peng et al.": (
        "Peng H, Long F, Ding C. Feature selection based on mutual information: criteria of "
        "max-dependency, max-relevance, and min-redundancy. IEEE Trans Pattern Anal Mach Intell "
        "2005;27:1226-38."
    ),
    "DeLong et al.": (
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated "
        "receiver operating characteristic curves: a nonparametric approach. Biometrics "
        "1988;44:837-45."
    ),
}


def findings(models: OutcomeModels) -> list[str]:
    if not models.is_validated:
        scores = models.table("risk_scores")
        scored, patients = (s["patient"].nunique() for s in (scores.dropna(subset="score"), scores))
        return [
            f"{models.name}: the frozen model scored {scored} of {patients} patient(s). The config "
            "has no outcome of this name, so nothing is validated."
        ]
    name = f"{models.name}, frozen model" if models.is_external else models.name
    return [f"{name}, added value: {_added_value(models)}{_classifiers(models)}"]


def _added_value(models: OutcomeModels) -> str:
    rows = models.added.sort_values("p", kind="stable")
    tested, found = rows[rows["q"].notna()], rows[rows["finding"]]
    if tested.empty:
        return f"nothing could be tested ({next(iter(rows['status'].mode()), 'no features')})."
    adjusted, eligible = ADJUSTED[rows["adjusted_for"].iloc[0]], tested[~is_thin(tested)]
    if len(found):
        strongest = "; ".join(map(_gain, found.head(2).itertuples()))
        adds = "adds" if len(found) == 1 else "add"
        return (
            f"{len(found)} of {len(tested)} spatial models {adds} information, {adjusted}. "
            f"Strongest: {strongest}."
        )
    if eligible.empty:
        return f"there are too few events to judge any method once {adjusted}."
    onward = eligible.loc[eligible["note"] != REVERSED, "q"]
    smallest = f", smallest {p_text(onward.min(), 'q')}" if len(onward) else ""
    return f"no method is shown to add anything, {adjusted} ({len(eligible)} tested{smallest})."


def _gain(row: Any) -> str:
    change = f"; concordance {row.change:+.3f}, 95% CI {row.lower:+.3f} to {row.upper:+.3f}"
    primary = "primary, " if row.role == "primary" else ""
    return f"{row.label} ({primary}{p_text(row.q, 'q')}{change if pd.notna(row.change) else ''})"


def _classifiers(models: OutcomeModels) -> str:
    rows = models.classifiers
    if rows.empty:
        return ""
    if better := (rows["lower"] > 0.5).sum():
        ranks = "ranks" if better == 1 else "rank"
        return (
            f" {better} of {len(rows)} classifiers {ranks} patients better than chance, but that "
            "is neither adjusted nor corrected."
        )
    word = "prognostic" if models.is_survival else "predictive"
    return f" No classifier is shown to be {word}: none ranks patients clearly better than chance."


def cautions(models: OutcomeModels) -> Iterator[str]:
    if not models.is_validated:
        return
    rows, added, name, alpha = models.validation, models.added, models.name, models.alpha
    if seen := models.table("risk_scores").query("in_training")["patient"].nunique():
        yield f"{name}: {seen} patient(s) helped to train the model, and are not in its validation."
    failed = rows.loc[rows["status"] != "ok", "status"]
    if len(failed):
        yield f"{name}: {len(failed)} of {len(rows)} models have no result ({failed.mode()[0]})."
    if len(withheld := added[is_thin(added) & (added["q"] <= alpha)]):
        yield f"{name}, added value: {too_few_events(withheld['label'], alpha)}"
    if thin := is_thin(rows).sum():
        yield (
            f"{name}: {thin} of {len(rows)} risk models were fitted on under {MIN_EVENTS_PER_TERM} "
            "events for each term, so their scores are unstable."
        )
    if len(opposite := added[(added["note"] == REVERSED) & (added["q"] <= alpha)]):
        yield f"{name}: the frozen effect is reversed here for {listing(opposite['label'], 3)}."
    if len(drifting := added[added["finding"] & (added["ph_p"] < alpha)]):
        yield f"{name}: hazards may not be proportional for {listing(drifting['label'], 3)}."
    gap = (rows["predicted_risk"] - rows["observed_risk"]).abs().max()
    if models.is_external and gap > MISCALIBRATED:
        yield (
            f"{name}: the frozen models' mean probabilities miss the observed share by up to "
            f"{gap:.2f}, so do not quote them as absolute risks in this cohort."
        )


def methods(results: Results, outcomes: Sequence[OutcomeModels]) -> tuple[str, list[str]]:
    """The sentences, and the references that they cite."""
    validated = [one for one in outcomes if one.is_validated]
    text = _fitted(results, validated) if results.config.model is None else _applied(validated)
    return text, [reference for author, reference in _REFERENCES.items() if author in text]


def _applied(validated: Sequence[OutcomeModels]) -> str:
    applied = "Risk scores came from a model frozen on an earlier cohort, with no refitting."
    judged = (
        " The model was validated by Harrell's concordance, the area under the ROC curve (DeLong "
        "et al. 1988) and calibration. Added value was assessed by a likelihood-ratio test of the "
        "frozen score's spatial part, with the adjustment estimated in this cohort."
    )
    return applied + judged if validated else applied


def _fitted(results: Results, validated: Sequence[OutcomeModels]) -> str:
    settings = results.config.prediction
    targets = "; ".join(f"{one.target} ({one.name})" for one in validated)
    censored = ", and were trained without patients censored earlier"
    return (
        "The added value of each method was assessed by a likelihood-ratio test of terms chosen "
        f"without the outcome (subtypes, or the first {settings.components} principal components "
        "of its features' normal scores) in the fully adjusted model, and by the change in "
        f"Harrell's concordance. For risk classifiers, up to {settings.selected_features} features "
        "were selected by minimum redundancy and maximum relevance (Peng et al. 2005) and entered "
        "into quadratic discriminant analysis, with covariances shrunk towards the identity by at "
        f"least {settings.shrinkage:g} and probabilities calibrated in inner folds. Classifiers "
        f"predicted {targets}{censored * any(one.is_survival for one in validated)}. Performance "
        f"was estimated by patient-level {validated[0].scheme}, with imputation, scaling, "
        "clustering, selection and cut-offs repeated in each fold. Concordance and the area under "
        "the ROC curve were averaged over folds, and their standard errors (infinitesimal "
        "jackknife; DeLong et al. 1988) were multiplied by √2 for the dependence between folds."
    )
