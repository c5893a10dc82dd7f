"""Any risk model: fitting it, and its prediction for each patient."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from tilscape.cohort.outcomes import KnownOutcome
from tilscape.cohort.risk.classifier import Classifier
from tilscape.cohort.risk.regression import DECIMALS, Design, Regression
from tilscape.cohort.risk.subjects import Inputs, Subject
from tilscape.cohort.risk.terms import NoModelError
from tilscape.config.root import Config

RiskModel = Annotated[Regression | Classifier, Field(discriminator="kind")]


def fit_model(subject: Subject, inputs: Inputs, outcome: KnownOutcome, config: Config) -> RiskModel:
    """Every step, from filling and scaling to the cut-off, on the outcome's patients alone."""
    if not len(outcome.patients):
        raise NoModelError("no patient has this outcome")
    inputs = inputs.among(outcome.patients)
    if subject.model == "classifier":
        return Classifier.fit(inputs, outcome, config.prediction)
    return Regression.fit(Design.fit(subject, inputs, config), inputs, outcome)


def predict(model: RiskModel, inputs: Inputs) -> pd.DataFrame:
    """Each patient's `score`, `probability` and `group`; missing where the model has too little."""
    score = model.score(inputs).round(DECIMALS)
    group = np.where(np.isnan(score), "", np.where(score > model.cut_off, "high", "low"))
    columns = {"score": score, "probability": model.probability(score), "group": group}
    return pd.DataFrame(columns, index=inputs.values.index)
