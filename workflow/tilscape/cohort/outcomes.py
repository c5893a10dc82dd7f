"""Outcomes as models see them: arrays over the patients whose outcome is known."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.stats import cox, logistic
from tilscape.stats.regression import ChiSquare, Fit


@dataclass(frozen=True, eq=False)
class _Known:
    name: str
    patients: pd.Index
    event: Bools  # the event, or a response

    @property
    def events(self) -> int:
        return int(self.event.sum())

    def take(self, rows: Bools | Ints) -> Self:
        """The outcome of some of these patients, by mask or position."""
        columns = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray | pd.Index)}
        taken: dict[str, Any] = {name: column[rows] for name, column in columns.items()}
        return replace(self, **taken)

    def among(self, patients: pd.Index) -> Self:
        """The outcome of those who are also in `patients`, in the same order as before."""
        return self.take(self.patients.isin(patients))


@dataclass(frozen=True, eq=False)
class Survival(_Known):
    """Follow-up in `clinical.time_unit`, already cut at the horizon."""

    regression: ClassVar[str] = "cox"
    measure: ClassVar[str] = "hazard ratio"

    time: Floats
    competing: Bools
    horizon: float | None = None
    predict_at: float | None = None

    @property
    def limiting_events(self) -> int:
        """The count that limits how many terms a model can bear."""
        return self.events

    def fit(self, x: Floats) -> Fit:
        return cox.fit_cox(x, self.time, self.event)

    def test_last(self, fit: Fit, x: Floats, added: int, reduced: Fit | None = None) -> ChiSquare:
        """The likelihood-ratio test of the last `added` columns. `reduced` saves a second fit."""
        reduced = reduced or self.fit(x[:, : x.shape[1] - added])
        return cox.adjusted_likelihood_ratio(fit, reduced, len(x))


@dataclass(frozen=True, eq=False)
class Response(_Known):
    regression: ClassVar[str] = "firth"
    measure: ClassVar[str] = "odds ratio"

    level: Ints  # the position in `levels`, from worst to best
    levels: tuple[str, ...]

    @property
    def limiting_events(self) -> int:
        """The size of the smaller class, which limits how many terms a model can bear."""
        return min(self.events, len(self.event) - self.events)

    def fit(self, x: Floats) -> Fit:
        return logistic.fit_firth(x, self.event)

    def test_last(self, fit: Fit, x: Floats, added: int, reduced: Fit | None = None) -> ChiSquare:
        """The penalised likelihood-ratio test of the last `added` columns."""
        return logistic.penalised_likelihood_ratio(fit, x, self.event, added)


KnownOutcome = Survival | Response
