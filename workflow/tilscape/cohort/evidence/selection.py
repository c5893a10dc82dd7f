"""The covariates that the lasso keeps."""

import math
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.cohort.data import Cohort
from tilscape.cohort.design import CovariateEncoder
from tilscape.cohort.folds import assign_folds
from tilscape.cohort.outcomes import KnownOutcome, Survival
from tilscape.stats import cox, logistic
from tilscape.stats.lasso import cross_validated_lasso
from tilscape.stats.regression import OK, standardise


@dataclass(frozen=True)
class LassoTerm:
    """A row of `lasso_covariates`."""

    outcome: str
    covariate: str
    term: str
    coefficient: float  # for one standard deviation
    penalty: float
    status: str


def select_covariates(cohort: Cohort, outcome: KnownOutcome) -> list[LassoTerm]:
    """Each covariate term's coefficient at the cross-validated λ. No feature takes part."""
    settings, rows = cohort.config.evidence, cohort.covariates.loc[outcome.patients]
    encoder = CovariateEncoder.fit(rows, settings.missing_covariates)
    if not settings.lasso or len(encoder.parts) < 2 or not encoder.terms:
        return []
    x = encoder.apply(rows).dropna()
    outcome = outcome.among(x.index)
    if outcome.limiting_events < 2 * settings.lasso_folds:
        status, penalty, beta = "under two events a fold", math.nan, np.full(x.shape[1], np.nan)
    else:
        fold = assign_folds(x.index, cohort.config.seed, settings.lasso_folds)
        status, (penalty, beta) = OK, _lasso(standardise(x.to_numpy())[0], outcome, fold)
    terms = [(part.column, term) for part in encoder.parts for term in part.terms]
    return [
        LassoTerm(outcome.name, *term, value, penalty, status)
        for term, value in zip(terms, beta, strict=True)
    ]


def _lasso(z: Floats, outcome: KnownOutcome, fold: np.ndarray) -> tuple[float, Floats]:
    if isinstance(outcome, Survival):
        time, event, penalised = outcome.time, outcome.event, np.ones(z.shape[1], dtype=bool)
        return cross_validated_lasso(
            lambda rows: cox.PartialLikelihood.of(z[rows], time[rows], event[rows]), penalised, fold
        )
    penalised = np.arange(z.shape[1] + 1) > 0
    penalty, beta = cross_validated_lasso(
        lambda rows: logistic.Likelihood.of(z[rows], outcome.event[rows]), penalised, fold
    )
    return penalty, beta[penalised]


def kept(terms: list[LassoTerm]) -> list[str] | None:
    """The covariates with any term left in; None if the lasso did not run."""
    if not terms or terms[0].status != OK:
        return None
    return list(dict.fromkeys(term.covariate for term in terms if term.coefficient != 0))
