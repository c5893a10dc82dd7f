"""A trained classifier, and how it did on what it had not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.imaging.models import Classifier, Model
from tilscape.stats.roc import area_under_roc


@dataclass(frozen=True, eq=False)
class ClassResult:
    """One class against all the others. A figure is None where nothing was held out to give it."""

    name: str
    score: Floats
    is_member: Bools
    is_called: Bools

    @property
    def auc(self) -> float | None:
        if self.is_member.all() or not self.is_member.any():
            return None
        return area_under_roc(self.score, self.is_member).value

    @property
    def recall(self) -> float | None:
        return _share(self.is_called[self.is_member])

    @property
    def precision(self) -> float | None:
        return _share(self.is_member[self.is_called])


def _share(flags: Bools) -> float | None:
    return float(flags.mean()) if len(flags) else None


def by_class(classes: tuple[str, ...], labels: Ints, probabilities: Floats) -> list[ClassResult]:
    called = probabilities.argmax(axis=1)
    return [
        ClassResult(name, probabilities[:, i], labels == i, called == i)
        for i, name in enumerate(classes)
    ]


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    classifier: Classifier
    results: list[ClassResult]
    held_out: str  # what the results were measured on, in words
    details: dict[str, Any]  # the choices made on the way, fit for JSON
    wavenumbers_per_cm: Floats | None = None
    mean_spectra: dict[str, Floats] | None = None

    @property
    def mean_auc(self) -> float | None:
        areas = [auc for result in self.results if (auc := result.auc) is not None]
        return float(np.mean(areas)) if areas else None
