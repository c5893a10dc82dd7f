"""Each patient's prediction from a model that was fitted without them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tilscape.cohort.data import Cohort
from tilscape.cohort.folds import assign_folds
from tilscape.cohort.outcomes import KnownOutcome
from tilscape.cohort.risk.models import fit_model, predict
from tilscape.cohort.risk.subjects import Inputs, Subject, inputs_of, rows_of
from tilscape.cohort.risk.terms import NoModelError


@dataclass(frozen=True, eq=False)
class Split:
    repeat: int
    fold: int
    training: pd.Index
    held_out: pd.Index
    inputs: Inputs


def splits_of(cohort: Cohort, subject: Subject) -> list[Split]:
    """Every fold of every repeat. They do not depend on the clinical table."""
    inputs, settings = inputs_of(cohort, subject), cohort.config.prediction
    if subject.model == "subtypes":
        return list(_subtype_splits(cohort, subject, inputs))
    splits = []
    for repeat in range(settings.repeats):
        folds = assign_folds(cohort.patients, cohort.config.seed, settings.folds, repeat)
        splits += [
            Split(
                repeat, fold, cohort.patients[folds != fold], cohort.patients[folds == fold], inputs
            )
            for fold in np.unique(folds).tolist()
        ]
    return splits


def _subtype_splits(cohort: Cohort, subject: Subject, inputs: Inputs) -> Iterator[Split]:
    """The whole cohort's subtypes give way to those that each fold's training patients show."""
    table = rows_of(cohort.tables["subtype_folds"], subject)
    table = table[~table["outlier"] & table["patient"].isin(cohort.patients)].set_index("patient")
    for (repeat, fold), rows in table.groupby(["repeat", "fold"]):
        subtype = rows["subtype"].astype(str).astype("category").reindex(cohort.patients)
        training, held_out = rows.index[~rows["held_out"]], rows.index[rows["held_out"]]
        yield Split(repeat, fold, training, held_out, replace(inputs, values=subtype.to_frame()))


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """One outcome's models within folds. A reference is fitted once for all who share a fold."""

    cohort: Cohort
    outcome: KnownOutcome
    _done: dict[tuple, pd.DataFrame] = field(default_factory=dict)

    def predictions(self, subject: Subject, splits: list[Split]) -> pd.DataFrame:
        """A row for each held-out patient and repeat.

        A fit that fails in one fold fails them all: keeping the rest would select by outcome.
        """
        if not splits:
            raise NoModelError("too few patients for folds")
        try:
            return pd.concat([self._held_out(subject, split) for split in splits])
        except NoModelError as error:
            raise NoModelError(f"in a fold: {error}") from None

    def _held_out(self, subject: Subject, split: Split) -> pd.DataFrame:
        members = (self.cohort.patients.isin(p).tobytes() for p in (split.training, split.held_out))
        key = subject, split.repeat, split.fold, *members
        if key not in self._done:
            training = self.outcome.among(split.training)
            model = fit_model(subject, split.inputs, training, self.cohort.config)
            predicted = predict(model, split.inputs.among(split.held_out))
            self._done[key] = predicted.assign(repeat=split.repeat, fold=split.fold)
        return self._done[key]
