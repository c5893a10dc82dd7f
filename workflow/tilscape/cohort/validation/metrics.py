"""How well predictions rank patients and how close their probabilities come.

`predicted` is indexed by patient, with the columns of `predict` and the `repeat` and `fold`.
Scores are compared only within a fold. Each fold's model is shifted away from its held-out
patients, so pooled scores would rank worse than chance even where nothing is prognostic.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from tilscape.base.arrays import Floats, Ints
from tilscape.cohort.outcomes import KnownOutcome, Response, Survival
from tilscape.cohort.risk.target import observed_risk, until_predict_at
from tilscape.stats.regression import Z_95
from tilscape.stats.roc import area_under_roc, sensitivity_at
from tilscape.stats.survival import Concordance, concordance

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)
CALIBRATION_GROUPS, PATIENTS_A_GROUP = 5, 20


@dataclass(frozen=True)
class Scheme:
    name: str
    widening: float  # of standard errors


# Two patients in different folds each help to predict the other. Where nothing is prognostic,
# that doubles the variance which treating the fitted models as fixed would give.
CROSS_VALIDATED = Scheme("cross_validated", math.sqrt(2))
EXTERNAL = Scheme("external", 1.0)


def interval(
    estimate: Concordance, scheme: Scheme, least: float = 0.0
) -> tuple[float, float, float]:
    """The value and the ends of its 95% interval, which stay between `least` and 1."""
    half = Z_95 * scheme.widening * estimate.se
    lower, upper = np.clip([estimate.value - half, estimate.value + half], least, 1.0)
    return estimate.value, lower, upper


def _folds(outcome: KnownOutcome, predicted: pd.DataFrame) -> Iterator[tuple[Ints, Floats]]:
    """For each fold that has events: its patients' positions in the outcome, and their scores."""
    positions, score = outcome.patients.get_indexer(predicted.index), predicted["score"].to_numpy()
    for rows in predicted.groupby(["repeat", "fold"]).indices.values():
        rows = rows[(positions[rows] >= 0) & ~np.isnan(score[rows])]
        if outcome.take(positions[rows]).limiting_events:
            yield positions[rows], score[rows]


def discrimination(outcome: KnownOutcome, predicted: pd.DataFrame) -> Concordance:
    """Harrell's C, or for classes the area under the ROC curve: a mean of folds by their events."""
    total, events, folds = 0.0, 0, 0
    influence = np.zeros(len(outcome.patients))
    for positions, score in _folds(outcome, predicted):
        fold = outcome.take(positions)
        if isinstance(fold, Survival):
            own = concordance(fold.time, fold.event, score)
        else:
            own = area_under_roc(score, fold.event)
        if not math.isnan(own.value):
            total, events, folds = total + fold.events * own.value, events + fold.events, folds + 1
            influence[positions] += fold.events * own.influence
    if not events:
        return Concordance(math.nan, influence * math.nan)
    # Influences are centred in each fold, which costs every further fold one event's variance.
    return Concordance(total / events, influence / math.sqrt(events * (events - folds + 1)))


def improvement(
    outcome: KnownOutcome, predicted: pd.DataFrame, reference: pd.DataFrame
) -> tuple[Concordance, Concordance, Concordance]:
    """The reference's concordance, the model's and their difference, on those whom both score."""
    both = predicted["score"].notna().to_numpy() & reference["score"].notna().to_numpy()
    before, after = (discrimination(outcome, rows[both]) for rows in (reference, predicted))
    return (
        before,
        after,
        Concordance(after.value - before.value, after.influence - before.influence),
    )


def roc_curve(classes: Response, predicted: pd.DataFrame) -> Floats:
    """Sensitivity at `FALSE_POSITIVE_RATES`, averaged over folds as `discrimination` does."""
    folds = [(classes.event[positions], score) for positions, score in _folds(classes, predicted)]
    curves = [sensitivity_at(FALSE_POSITIVE_RATES, score, positive) for positive, score in folds]
    return np.average(curves, axis=0, weights=[positive.sum() for positive, _ in folds])


def hit_rates(classes: Response, group: pd.Series) -> dict[str, float]:
    """The share of all, of positive and of negative patients who are in the right group."""
    right = (group[classes.patients] == "high").to_numpy() == classes.event
    return {
        "accuracy": right.mean(),
        "sensitivity": right[classes.event].mean(),
        "specificity": right[~classes.event].mean(),
    }


def calibration_slope(outcome: KnownOutcome, probability: Floats, fold: Ints) -> float:
    """Within folds: 1 if probabilities spread as they should, and less if they are too extreme."""
    chance = np.clip(probability, 1e-4, 1 - 1e-4)
    folds = fold[:, None] == np.unique(fold)[1:]
    if isinstance(outcome, Survival):
        x = np.column_stack([folds, np.log(-np.log1p(-chance))])
        return until_predict_at(outcome).fit(x).coef[-1]
    return outcome.fit(np.column_stack([folds, logit(chance)])).coef[-1]


def calibration_groups(outcome: KnownOutcome, probability: Floats) -> Iterator[dict[str, Any]]:
    """Predicted and observed risk in up to five groups of about equal size. Ties stay together."""
    count = int(np.clip(len(probability) // PATIENTS_A_GROUP, 2, CALIBRATION_GROUPS))
    group = np.searchsorted(np.quantile(probability, np.arange(1, count) / count), probability)
    for number, label in enumerate(np.unique(group), 1):
        rows = group == label
        observed = zip(
            ("observed", "lower", "upper"), observed_risk(outcome.take(rows)), strict=True
        )
        yield {
            "group": number,
            "n": rows.sum(),
            "predicted": probability[rows].mean(),
            **dict(observed),
        }
