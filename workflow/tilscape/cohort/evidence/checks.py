"""Checks on the models that features are added to, and on what the cohort could detect."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tilscape.cohort.evidence.models import ALONE, COVARIATES, Base, Models
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.config.outcomes import EvidenceSettings
from tilscape.stats import cox, power
from tilscape.stats.regression import OK
from tilscape.stats.survival import kaplan_meier


@dataclass(frozen=True)
class ModelCheck:
    """A row of `model_checks`: a model before any feature is added."""

    outcome: str
    cell_type: str
    model: str
    n: int
    events: int
    terms: int
    events_per_term: float
    status: str
    note: str
    ph_p: float = math.nan
    likelihood_ratio_p: float = math.nan
    wald_p: float = math.nan
    score_p: float = math.nan


@dataclass(frozen=True)
class OutcomeSummary:
    """A row of `outcome_summary`. The detectable ratios are hazard ratios or odds ratios."""

    outcome: str
    measure: str
    full_model: str
    n: int
    events: int
    tests: int  # the decisive ones that gave a p-value
    detectable_per_sd: float
    detectable_per_sd_corrected: float  # at α over `tests`
    competing_events: int = 0
    horizon: float = math.nan
    median_follow_up: float = math.nan
    detectable_between_halves: float = math.nan
    detectable_between_halves_corrected: float = math.nan
    power_for_doubled_hazard: float = math.nan  # between halves, at α


def check_models(cell_type: str, models: Models) -> Iterator[ModelCheck]:
    for name, model in models.by_name.items():
        if (base := model.on(model.complete)).terms:
            yield _check(cell_type, name, base)


def _check(cell_type: str, name: str, model: Base) -> ModelCheck:
    outcome, fit = model.outcome, model.fit
    terms = fit.df if fit.usable else len(model.terms)
    sizes = len(outcome.event), outcome.events, terms, outcome.limiting_events / max(terms, 1)
    status = OK if fit.usable else fit.status
    check = ModelCheck(outcome.name, cell_type, name, *sizes, status, model.faults(fit))
    if not isinstance(outcome, Survival) or not fit.estimated.any():
        return check
    data = model.x, outcome.time, outcome.event
    ph_p = cox.proportional_hazards(fit, *data).test(list(range(len(model.terms)))).p
    if fit.df > fit.estimated.sum():  # Wald's test has no meaning under separation
        return replace(check, ph_p=ph_p)
    ratio, wald, score = (test.p for test in cox.global_tests(fit, *data).values())
    return replace(check, ph_p=ph_p, likelihood_ratio_p=ratio, wald_p=wald, score_p=score)


def test_covariates(models: Models) -> Iterator[Test]:
    """Each covariate term, per unit, in the model of them all."""
    if (model := models.by_name.get(COVARIATES)) is None:
        return
    fitted = models.by_name[ALONE].add(model.complete, model.x[model.complete])
    subject = Test(outcome=model.outcome.name, method=COVARIATES, model=COVARIATES, test="")
    for term, status in enumerate(fitted.fit.term_status):
        yield fitted.contrast(replace(subject, feature=model.terms[term]), term, status)


def summarise(
    outcome: KnownOutcome, full_model: str, tests: int, settings: EvidenceSettings
) -> OutcomeSummary:
    n, events, alphas = (
        len(outcome.event),
        outcome.events,
        settings.alpha / np.array([1, tests or 1]),
    )
    information = events if isinstance(outcome, Survival) else events * (n - events) / max(n, 1)
    usual, corrected = (power.detectable_per_sd(information, a, settings.power) for a in alphas)
    row = OutcomeSummary(
        outcome.name, outcome.measure, full_model, n, events, tests, usual, corrected
    )
    if not isinstance(outcome, Survival):
        return row
    usual, corrected = (power.detectable_between_halves(events, a, settings.power) for a in alphas)
    return replace(
        row,
        competing_events=int(outcome.competing.sum()),
        horizon=outcome.horizon or math.nan,
        median_follow_up=kaplan_meier(outcome.time, ~(outcome.event | outcome.competing)).median,
        detectable_between_halves=usual,
        detectable_between_halves_corrected=corrected,
        power_for_doubled_hazard=power.freedman_power(events, 2.0, settings.alpha),
    )
