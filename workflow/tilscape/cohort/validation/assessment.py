"""One model's predictions, judged on patients whom it was not fitted to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import numpy as np
import pandas as pd

from tilscape.cohort.added_value import estimate_of
from tilscape.cohort.evidence.models import ALONE, Models, with_result
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM, Test
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.cohort.risk.classifier import Classifier
from tilscape.cohort.risk.models import RiskModel
from tilscape.cohort.risk.subjects import Subject
from tilscape.cohort.risk.target import as_classes, observed_risk
from tilscape.cohort.validation import metrics
from tilscape.cohort.validation.metrics import Scheme
from tilscape.cohort.validation.tables import (
    AddedValue,
    CalibrationGroup,
    Performance,
    RocPoint,
    Row,
)
from tilscape.stats.regression import OK, ChiSquare
from tilscape.stats.survival import log_rank

FEW_EVENTS = f"fewer than {MIN_EVENTS_PER_TERM} events"
RISK_GROUPS, HIGH_LOW = "risk groups", "high against low"


@dataclass(frozen=True, eq=False)
class Assessment:
    outcome: KnownOutcome
    subject: Subject
    scheme: Scheme

    @property
    def key(self) -> dict[str, Any]:
        return model_key(self.outcome.name, self.subject, self.scheme)

    def failure(self, status: str) -> Performance:
        return Performance(**self.key, status=status)

    def rows(self, model: RiskModel, predicted: pd.DataFrame, models: Models) -> Iterator[Row]:
        """Concordance and the ROC curve average all repeats. The rest describe the first."""
        first = predicted[(predicted["repeat"] == 0) & predicted["score"].notna()]
        scored = self.outcome.among(first.index)
        row = Performance(**self.key, **_about(model, scored))
        if scored.limiting_events < MIN_EVENTS_PER_TERM:
            yield replace(row, status=FEW_EVENTS)
            return
        first = first.loc[scored.patients]
        value, lower, upper = self._interval(self.outcome, predicted)
        status = "no comparable patients in any fold" if np.isnan(value) else OK
        row = replace(row, concordance=value, lower=lower, upper=upper, status=status)
        classified, curve = self._classification(scored, predicted, first["group"])
        calibrated, groups = self._calibration(scored, first)
        yield from (replace(row, **classified, **calibrated), *curve, *groups)
        if isinstance(model, Classifier):
            yield from self._group_tests(first["group"], models)

    def added_value(
        self,
        test: Test,
        models: Models,
        predicted: pd.DataFrame | str,
        reference: pd.DataFrame | str,
    ) -> AddedValue:
        """The test, with the change in concordance. A text stands for predictions that failed."""
        copied = ("n", "events", "events_per_term", "df", "p", "status")
        columns = {name: getattr(test, name) for name in copied}
        row = AddedValue(**self.key, **columns, adjusted_for=models.full, chi_square=test.statistic)
        if isinstance(predicted, str) or isinstance(reference, str):
            return replace(
                row, change_status=predicted if isinstance(predicted, str) else reference
            )
        before, after, gain = metrics.improvement(self.outcome, predicted, reference)
        scored = self.outcome.among(predicted.index[predicted["score"].notna()])
        if scored.limiting_events < MIN_EVENTS_PER_TERM or np.isnan(gain.value):
            return replace(row, change_status=FEW_EVENTS)
        change, lower, upper = metrics.interval(gain, self.scheme, least=-1.0)
        row = replace(row, reference_concordance=before.value, concordance=after.value)
        return replace(row, change=change, lower=lower, upper=upper)

    def _interval(self, outcome: KnownOutcome, predicted: pd.DataFrame) -> tuple[float, ...]:
        return metrics.interval(metrics.discrimination(outcome, predicted), self.scheme)

    def _classification(
        self, scored: KnownOutcome, predicted: pd.DataFrame, group: pd.Series
    ) -> tuple[dict[str, Any], list[RocPoint]]:
        classes = as_classes(scored)
        columns: dict[str, Any] = {"classified": len(classes.patients)}
        auc = self._interval(classes, predicted)
        if classes.limiting_events < MIN_EVENTS_PER_TERM or np.isnan(auc[0]):
            return columns, []
        columns |= dict(zip(("auc", "auc_lower", "auc_upper"), auc, strict=True))
        points = zip(
            metrics.FALSE_POSITIVE_RATES, metrics.roc_curve(classes, predicted), strict=True
        )
        key = self.key
        curve = [RocPoint(**key, false_positive_rate=x, sensitivity=y) for x, y in points]
        return columns | metrics.hit_rates(classes, group), curve

    def _calibration(
        self, scored: KnownOutcome, first: pd.DataFrame
    ) -> tuple[dict[str, Any], list[CalibrationGroup]]:
        probability, fold = first["probability"].to_numpy(), first["fold"].to_numpy()
        if np.isnan(probability).any():
            return {}, []
        columns = {
            "predicted_risk": probability.mean(),
            "observed_risk": observed_risk(scored)[0],
            "calibration_slope": metrics.calibration_slope(scored, probability, fold),
        }
        groups = metrics.calibration_groups(scored, probability)
        return columns, [CalibrationGroup(**self.key, **group) for group in groups]

    def _group_tests(self, group: pd.Series, models: Models) -> Iterator[Test]:
        """High against low: by log-rank, alone and fully adjusted."""
        group = group.reindex(self.outcome.patients)
        known, high = group.notna().to_numpy(), (group == "high").to_numpy()
        row = Test(outcome=self.outcome.name, **self.subject.ledger_keys, test="", coding=HIGH_LOW)
        if isinstance(own := self.outcome.take(known), Survival):
            counts: dict[str, Any] = {"test": "log_rank", "n": len(own.time), "events": own.events}
            ranked = replace(row, model=f"{RISK_GROUPS}, {ALONE}", **counts)
            test = log_rank(own.time, own.event, high[known])
            yield self._widened(with_result(ranked, test, "all patients are in one group"))
        for name in dict.fromkeys((ALONE, models.full)):
            named = replace(row, model=f"{RISK_GROUPS}, {name}")
            yield self._widened(
                estimate_of(named, np.where(known, high, nan), models.by_name[name])
            )

    def _widened(self, test: Test) -> Test:
        """The test with its variance multiplied as the scheme asks."""
        factor = self.scheme.widening
        if test.status != OK or factor == 1:
            return test
        ends = test.estimate * (np.array([test.lower, test.upper]) / test.estimate) ** factor
        weaker = ChiSquare(test.statistic / factor**2, 1)
        return with_result(replace(test, lower=ends[0], upper=ends[1], wald_p=nan), weaker, "")


def model_key(outcome: str, subject: Subject, scheme: Scheme) -> dict[str, Any]:
    return {"outcome": outcome, **subject.model_dump(), "scheme": scheme.name}


def _about(model: RiskModel, scored: KnownOutcome) -> dict[str, Any]:
    features = model.scaling.features if isinstance(model, Classifier) else ()
    return {
        "n": len(scored.patients),
        "events": scored.events,
        "predict_at": (isinstance(scored, Survival) and scored.predict_at) or nan,
        "events_per_term": model.events_per_term,
        "selected": "; ".join(scale.feature for scale in features),
    }
