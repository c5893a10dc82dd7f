"""What a risk model predicts: the event by a set time, or a response."""

from dataclasses import replace

import numpy as np

from tilscape.cohort.outcomes import KnownOutcome, Response, Survival
from tilscape.stats.survival import Curve, kaplan_meier


def with_predict_at(outcome: KnownOutcome) -> KnownOutcome:
    """Where no `predict_at` is set, take the median time to an event or censoring, to two digits.

    Half of the patients are then still observed, whatever their features.
    """
    if isinstance(outcome, Response) or outcome.predict_at or not outcome.time.any():
        return outcome
    median = float(f"{np.median(outcome.time[outcome.time > 0]):.2g}")
    return replace(outcome, predict_at=min(median, float(outcome.horizon or np.inf)))


def until_predict_at(outcome: Survival) -> Survival:
    """Follow-up cut at `predict_at`."""
    end = outcome.predict_at or 0.0
    within = outcome.time <= end
    return replace(outcome, time=np.minimum(outcome.time, end), event=outcome.event & within)


def as_classes(outcome: KnownOutcome) -> Response:
    """The patients whose class is known. One who is censored before `predict_at` has none."""
    if isinstance(outcome, Response):
        return outcome
    positive = until_predict_at(outcome).event
    every = Response(outcome.name, outcome.patients, positive, positive * 1, ("no event", "event"))
    return every.take(positive | (outcome.time >= (outcome.predict_at or 0.0)))


def observed_risk(outcome: KnownOutcome) -> tuple[float, float, float]:
    """The share who are positive, and its 95% interval; missing if follow-up ends too soon.

    It is one minus Kaplan-Meier, since the share among known classes overstates the risk.
    """
    if isinstance(outcome, Response):
        return _risk_at_end(kaplan_meier(np.ones(len(outcome.event)), outcome.event))
    cut = until_predict_at(outcome)
    curve = kaplan_meier(cut.time, cut.event)
    if curve.time[-1] < (outcome.predict_at or 0.0) and curve.survival[-1] > 0:
        return np.nan, np.nan, np.nan
    return _risk_at_end(curve)


def _risk_at_end(curve: Curve) -> tuple[float, float, float]:
    return 1 - curve.survival[-1], 1 - curve.upper[-1], 1 - curve.lower[-1]
