"""`model.json`: all that another cohort needs, with no patient's id or outcome."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from tilscape import __version__
from tilscape.cohort.data import Cohort
from tilscape.cohort.risk.models import RiskModel
from tilscape.cohort.risk.regression import Regression
from tilscape.cohort.risk.subjects import Subject
from tilscape.cohort.risk.terms import Stored, require
from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.config.clinical import TimeUnit
from tilscape.config.frozen import (
    FORMAT,
    VERSION,
    FrozenSettings,
    checked_part,
    freeze_settings,
    read_model_file,
)


class FrozenRisk(Stored):
    """A risk model, or the reason that it could not be fitted."""

    subject: Subject
    status: str
    concordance: float | None = None  # cross-validated, in the training cohort
    fit: RiskModel | None = None

    @model_validator(mode="after")
    def _is_its_subject(self) -> Self:
        if isinstance(self.fit, Regression):
            spatial = self.fit.design.spatial
            kind: str = spatial.kind if spatial else "reference"
        else:
            kind = "classifier" if self.fit else self.subject.model
        require(kind == self.subject.model, f"the fit is of {kind}, not {self.subject.model}")
        return self


class FrozenOutcome(Stored):
    name: str
    patients: int
    events: int
    predict_at: float | None = Field(gt=0)  # in the model's `time_unit`; none for a response
    models: tuple[FrozenRisk, ...]


class FrozenModel(Stored):
    format: str = FORMAT
    version: int = VERSION
    tilscape: str = __version__
    patients: int
    time_unit: TimeUnit | None
    settings: FrozenSettings
    outcomes: tuple[FrozenOutcome, ...]
    subtypes: tuple[SubtypeModel, ...]

    def text(self) -> str:
        """Indented JSON, with each list of numbers on one line."""
        text = json.dumps(self.model_dump(mode="json"), indent=1, ensure_ascii=False)
        return re.sub(r"\[\n([-+.,\de\s]+)\]", lambda m: f"[{' '.join(m[1].split())}]", text) + "\n"


def freeze(
    cohort: Cohort, subtypes: Sequence[SubtypeModel], outcomes: Sequence[FrozenOutcome]
) -> FrozenModel:
    config, methods = cohort.config, cohort.tables["feature_dictionary"]["method"].unique()
    return FrozenModel(
        patients=len(cohort.patients),
        time_unit=config.clinical and config.clinical.time_unit,
        settings=freeze_settings(config, list(methods)),
        outcomes=tuple(outcomes),
        subtypes=tuple(subtypes),
    )


def load_model(path: Path) -> FrozenModel:
    """The checked model. A file that is not one, or is of a newer format, is an `InputError`."""
    return checked_part(FrozenModel, read_model_file(path), path)
