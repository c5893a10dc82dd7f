"""One outcome's share of the tables about risk models, and their names for people."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from tilscape.cohort.added_value import ADDED_VALUE
from tilscape.cohort.validation.assessment import HIGH_LOW
from tilscape.features.registry import METHODS
from tilscape.report.sections.outcomes.study import OneOutcome, matching

MODEL = ["cell_type", "method", "family", "variant", "model"]
_IN_LEDGER = ["cell_type", "method", "feature", "variant"]
_FAMILIES = {"spatil": "SpaTIL", "dentil": "DenTIL"}


def label(row: Any) -> str:
    """The name of a row's method and cell type."""
    if row.model == "reference":
        return f"Reference for {row.cell_type}" if row.cell_type else "Reference"
    title = METHODS[row.family].title if row.family in METHODS else row.family
    title = _FAMILIES.get(row.family, title)
    if row.method == "tipc":
        title += " subtypes" if row.model == "subtypes" else " fractions"
    partner = "" if row.variant in ("", "stroma") else f" with {row.variant}"
    return f"{title} for {row.cell_type}{partner}"


def _labelled(rows: pd.DataFrame) -> pd.DataFrame:
    labels = pd.array([label(row) for row in rows.itertuples()], dtype=str)
    return rows.assign(label=labels, feature=rows["family"] + " " + rows["model"])


@dataclass(frozen=True, eq=False)
class OutcomeModels(OneOutcome):
    @property
    def is_external(self) -> bool:
        return self.results.config.model is not None

    @property
    def is_validated(self) -> bool:
        """False where a frozen model is applied to patients without this outcome."""
        return self.name in self.results.config.outcomes

    @property
    def scheme(self) -> str:
        settings = self.results.config.prediction
        repeats = f", repeated {settings.repeats} times" if settings.repeats > 1 else ""
        own = f"{settings.folds}-fold cross-validation{repeats}"
        return "the frozen model on these patients" if self.is_external else own

    @property
    def target(self) -> str:
        """What the probabilities are of."""
        if not self.is_survival:
            return "a response"
        time = self.validation["predict_at"].max()
        return "the event" if pd.isna(time) else f"the event by {round(time, 2):g} {self.time_unit}"

    def rows_of(self, name: str, model: Any) -> pd.DataFrame:
        """A table's rows for the model that a row of another table names."""
        return matching(self.table(name), **{column: getattr(model, column) for column in MODEL})

    @cached_property
    def validation(self) -> pd.DataFrame:
        return _labelled(self.table("validation"))

    @cached_property
    def classifiers(self) -> pd.DataFrame:
        """Those with a result, SpaTIL and DenTIL first. No result decides the order."""
        rows = self.validation.query("model == 'classifier' and status == 'ok'")
        later = ~rows["family"].isin(_FAMILIES)
        return rows.iloc[later.argsort(kind="stable")]

    @cached_property
    def added(self) -> pd.DataFrame:
        """`added_value`, with what the ledger says of each test."""
        tests = self.table("tests")
        columns = [*_IN_LEDGER, "q", "finding", "decisive", "role", "ph_p", "note"]
        tests = tests.loc[tests["model"] == ADDED_VALUE, columns]
        return _labelled(self.table("added_value")).merge(tests, on=_IN_LEDGER)

    @cached_property
    def _group_tests(self) -> pd.DataFrame:
        tests = self.table("tests")
        return tests[tests["coding"] == HIGH_LOW]

    def group_tests(self, classifier: Any) -> pd.DataFrame:
        """The tests of a classifier's high group against its low, the most adjusted last."""
        rows = self._group_tests
        return rows[
            (rows["feature"] == classifier.feature) & (rows["cell_type"] == classifier.cell_type)
        ]
