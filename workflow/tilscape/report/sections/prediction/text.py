"""What the risk models show, what to distrust, and the methods paragraph."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from tilscape.base.errors import listing
from tilscape.cohort.added_value import REVERSED
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM
from tilscape.report.results import Results
from tilscape.report.sections.outcomes.study import ADJUSTED
from tilscape.report.sections.prediction.models import OutcomeModels
from tilscape.report.style import p_text

MISCALIBRATED = 0.1  # between the mean predicted and the observed risk


def findings(models: OutcomeModels) -> list[str]:
    if not models.is_validated:
        scores = models.table("risk_scores")
        scored, patients = (s["patient"].nunique() for s in (scores.dropna(subset="score"), scores))
        return [
            f"{models.name}: the frozen model scored {scored} of {patients} patient(s). The config "
            "has no outcome of this name, so nothing is validated."
        ]
    return [f"{models.name}, added value: {_added_value(models)}{_classifiers(models)}"]


def _added_value(models: OutcomeModels) -> str:
    rows = models.added.sort_values("p", kind="stable")
    tested, found = rows[rows["q"].notna()], rows[rows["finding"]]
    if tested.empty:
        return f"nothing could be tested ({next(iter(rows['status'].mode()), 'no features')})."
    adjusted = ADJUSTED[rows["adjusted_for"].iloc[0]]
    if len(found):
        strongest = "; ".join(map(_gain, found.head(2).itertuples()))
        adds = "adds" if len(found) == 1 else "add"
        return (
            f"{len(found)} of {len(tested)} sets of spatial terms {adds} information, {adjusted}. "
            f"Strongest: {strongest}."
        )
    if (tested["events_per_term"] < MIN_EVENTS_PER_TERM).all():
        return f"no finding is possible, with under {MIN_EVENTS_PER_TERM} events for each term."
    smallest = p_text(tested["q"].min(), "q")
    return (
        f"no method is shown to add anything, {adjusted} ({len(tested)} tests, least {smallest})."
    )


def _gain(row: Any) -> str:
    change = f"; concordance {row.change:+.3f}, 95% CI {row.lower:+.3f} to {row.upper:+.3f}"
    return f"{row.label} ({p_text(row.q, 'q')}{change if pd.notna(row.change) else ''})"


def _classifiers(models: OutcomeModels) -> str:
    rows = models.classifiers
    if rows.empty or (rows["lower"] > 0.5).any():
        return ""
    word = "prognostic" if models.is_survival else "predictive"
    return f" No classifier is shown to be {word}: none has a concordance clearly above 0.5."


def cautions(models: OutcomeModels) -> Iterator[str]:
    if not models.is_validated:
        return
    rows, added, name = models.validation, models.added, models.name
    if seen := models.table("risk_scores").query("in_training")["patient"].nunique():
        yield f"{name}: {seen} patient(s) helped to train the model, and are not in its validation."
    failed = rows.loc[rows["status"] != "ok", "status"]
    if len(failed):
        yield f"{name}: {len(failed)} of {len(rows)} models have no result ({failed.mode()[0]})."
    if thin := (rows["events_per_term"] < MIN_EVENTS_PER_TERM).sum():
        yield f"{name}: {thin} risk model(s) have under {MIN_EVENTS_PER_TERM} events a term."
    alpha = models.results.config.evidence.alpha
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


def methods(results: Results, outcomes: Sequence[OutcomeModels]) -> str:
    settings, validated = results.config.prediction, [one for one in outcomes if one.is_validated]
    if results.config.model is not None:
        applied = "Risk scores came from a model frozen on an earlier cohort, with no refitting."
        judged = (
            " It was validated by Harrell's concordance, the area under the ROC curve with "
            "DeLong's interval, and calibration. Added value was the likelihood-ratio test of the "
            "frozen score's spatial part, with the adjustment estimated in this cohort."
        )
        return applied + judged if validated else applied
    return (
        "The added value of each method was the likelihood-ratio test of terms chosen without the "
        f"outcome (subtypes, or the first {settings.components} principal components of its "
        "features' normal scores) in the fully adjusted model, with the change in Harrell's "
        f"concordance. Risk classifiers took up to {settings.selected_features} features by "
        "minimum redundancy and maximum relevance into quadratic discriminant analysis, with "
        f"covariances shrunk by at least {settings.shrinkage:g} and probabilities calibrated in "
        "inner folds. "
        f"They predicted {'; '.join(f'{one.target} ({one.name})' for one in validated)}. "
        "A patient censored earlier had no class. Performance came from "
        f"{validated[0].scheme} of patients, with imputation, scaling, clustering, selection and "
        "cut-offs repeated in each fold. Concordance and the area under the ROC curve were taken "
        "within folds, and their standard errors (infinitesimal jackknife; DeLong) were multiplied "
        "by √2 for the dependence between folds."
    )


def references(results: Results) -> list[str]:
    delong = (
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated "
        "receiver operating characteristic curves: a nonparametric approach. Biometrics 1988."
    )
    peng = (
        "Peng H, Long F, Ding C. Feature selection based on mutual information: criteria of "
        "max-dependency, max-relevance, and min-redundancy. "
        "IEEE Trans Pattern Anal Mach Intell 2005."
    )
    return [peng, delong] if results.config.outcomes else []
