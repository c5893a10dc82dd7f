"""The risk classifier: mRMR, then quadratic discriminant analysis."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import expit, logit

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM
from tilscape.cohort.outcomes import KnownOutcome
from tilscape.cohort.risk.subjects import Inputs
from tilscape.cohort.risk.target import as_classes, observed_risk
from tilscape.cohort.risk.terms import NoModelError, Scaling, Stored, require
from tilscape.config.prediction import PredictionSettings
from tilscape.stats.logistic import fit_firth
from tilscape.stats.mrmr import select_mrmr
from tilscape.stats.qda import Gaussian, fit_qda

INNER_FOLDS = 5


class ClassProfile(Stored):
    mean: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]

    @model_validator(mode="after")
    def _is_a_gaussian(self) -> Self:
        sizes = {len(self.mean), len(self.covariance), *map(len, self.covariance)}
        require(len(sizes) == 1 and self.mean, "the covariance must be as wide as the mean")
        require(np.linalg.eigvalsh(self.covariance)[0] > 0, "the covariance cannot be inverted")
        return self

    @classmethod
    def of(cls, gaussian: Gaussian) -> Self:
        return cls(mean=gaussian.mean.tolist(), covariance=gaussian.covariance.tolist())

    def log_density(self, x: Floats) -> Floats:
        return Gaussian(np.array(self.mean), np.array(self.covariance)).log_density(x)


class Classifier(Stored):
    """Its score is the log likelihood ratio, so a patient over 0 is more like the positives."""

    kind: Literal["qda"] = "qda"
    scaling: Scaling  # of the selected features, in the order selected
    terms: tuple[str, ...]
    negative: ClassProfile
    positive: ClassProfile
    cut_off: float = 0.0
    intercept: float  # the log odds are intercept + slope × asinh(score)
    slope: float = Field(ge=0)
    events_per_term: float

    @model_validator(mode="after")
    def _terms_agree(self) -> Self:
        require(set(self.terms) <= set(self.scaling.terms), "a term has no scaling")
        sizes = {len(self.terms), len(self.negative.mean), len(self.positive.mean)}
        require(len(sizes) == 1, "each class needs a mean for each term")
        return self

    @classmethod
    def fit(cls, inputs: Inputs, outcome: KnownOutcome, settings: PredictionSettings) -> Self:
        classes = as_classes(outcome)
        labels, smaller = classes.event, classes.limiting_events
        if smaller < MIN_EVENTS_PER_TERM:
            raise NoModelError(f"a class has fewer than {MIN_EVENTS_PER_TERM} training patients")
        values = inputs.values.loc[classes.patients]
        scaling = Scaling.fit(values)
        owner = np.repeat(range(len(scaling.features)), [len(s.terms) for s in scaling.features])
        count = min(settings.selected_features, smaller // MIN_EVENTS_PER_TERM)
        x, learner = scaling.apply(values).to_numpy(), _Learner(owner, count, settings.shrinkage)
        columns, (negative, positive) = learner.learn(x, labels)
        chosen = tuple(scaling.features[j] for j in dict.fromkeys(owner[columns]))
        intercept, slope = _calibrate(learner.held_out_scores(x, labels), labels)
        return cls(
            scaling=Scaling(features=chosen),
            terms=np.array(scaling.terms)[columns].tolist(),
            negative=ClassProfile.of(negative),
            positive=ClassProfile.of(positive),
            intercept=intercept + logit(observed_risk(outcome)[0]) - logit(labels.mean()),
            slope=slope,
            events_per_term=smaller / len(chosen),
        )

    def score(self, inputs: Inputs) -> Floats:
        x = self.scaling.apply(inputs.values)[list(self.terms)].to_numpy()
        return self.positive.log_density(x) - self.negative.log_density(x)

    def probability(self, score: Floats) -> Floats:
        return expit(self.intercept + self.slope * np.arcsinh(score))


@dataclass(frozen=True, eq=False)
class _Learner:
    owner: Ints  # the feature that each column belongs to
    count: int
    shrinkage: float

    def learn(self, x: Floats, labels: Bools) -> tuple[list[int], tuple[Gaussian, Gaussian]]:
        """A feature whose value or absence mRMR picks brings both columns, unless one is a copy."""
        distinct: dict[bytes, int] = {}
        for feature in self.owner[select_mrmr(x, labels, self.count)]:
            for column in np.flatnonzero(self.owner == feature).tolist():
                distinct.setdefault(x[:, column].tobytes(), column)
        columns = list(distinct.values()) or [0]
        return columns, fit_qda(x[:, columns], labels, self.shrinkage)

    def held_out_scores(self, x: Floats, labels: Bools) -> Floats:
        """Scores from folds within the training patients, which share each class out evenly."""
        folds = np.argsort(np.argsort(labels, kind="stable")) % INNER_FOLDS
        scores = np.empty(len(x))
        for held in (folds == fold for fold in range(INNER_FOLDS)):
            columns, (negative, positive) = self.learn(x[~held], labels[~held])
            own = x[held][:, columns]
            scores[held] = positive.log_density(own) - negative.log_density(own)
        return scores


def _calibrate(scores: Floats, labels: Bools) -> tuple[float, float]:
    """The log odds as a line in asinh(score), flat if the scores tell nothing.

    QDA's own probabilities are far too sure, since its features were chosen on the same patients.
    """
    fit = fit_firth(np.arcsinh(scores)[:, None], labels)
    return (fit.intercept, fit.coef[0]) if fit.coef[0] > 0 else (logit(labels.mean()), 0.0)
