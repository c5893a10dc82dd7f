"""One outcome's share of the results, and the words for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tilscape.cohort.evidence.features import DENSITY_ITSELF
from tilscape.cohort.ledger import is_thin
from tilscape.report.figures.forest import ratio_text
from tilscape.report.results import Results
from tilscape.report.style import p_text

CODINGS = ("continuous", "groups", "quartiles", "median", "absence")
REGRESSIONS = ("cox", "firth")
FEATURE = ["cell_type", "method", "feature"]
ADJUSTED = {
    "alone": "unadjusted",
    "ranks": "unadjusted",
    "covariates": "adjusted for covariates",
    "density": "adjusted for immune density",
    "covariates+density": "adjusted for covariates and immune density",
    "lasso": "adjusted for the lasso's covariates",
}


@dataclass(frozen=True, eq=False)
class OneOutcome:
    results: Results
    name: str

    @property
    def is_survival(self) -> bool:
        return self.results.config.outcomes[self.name].is_survival

    @property
    def alpha(self) -> float:
        return self.results.config.evidence.alpha

    @property
    def time_unit(self) -> str:
        clinical = self.results.config.clinical
        return (clinical and clinical.time_unit) or ""

    def table(self, name: str) -> pd.DataFrame:
        rows = self.results.tables[name]
        return rows[rows["outcome"] == self.name]


@dataclass(frozen=True, eq=False)
class Study(OneOutcome):
    summary: Any  # the outcome's row of `outcome_summary`

    @property
    def adjusted(self) -> str:
        return ADJUSTED[self.summary.full_model]

    @property
    def events(self) -> str:
        return f"{self.summary.events:,} {'events' if self.is_survival else 'responders'}"

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The tests of single features and of subtypes."""
        rows = self.table("tests")
        return rows[rows["coding"].isin(CODINGS) & rows["model"].isin(ADJUSTED)]

    @cached_property
    def decisive(self) -> pd.DataFrame:
        """The tests that a finding may rest on, the strongest first."""
        return strongest_first(self.tests[self.tests["decisive"]])

    @cached_property
    def patients(self) -> pd.DataFrame:
        return self.table("patient_outcomes").set_index("patient")

    def adjustment_of(self, row: Any) -> str:
        """What one test is adjusted for."""
        without = {"density": "alone", "covariates+density": "covariates"}
        return ADJUSTED[
            without.get(row.model, row.model) if DENSITY_ITSELF in row.note else row.model
        ]

    def regressions(self, model: str, coding: str) -> pd.DataFrame:
        rows = self.tests[self.tests["test"].isin(REGRESSIONS)]
        return rows[(rows["model"] == model) & (rows["coding"] == coding)]

    def panels(self) -> dict[str, str]:
        """The least and the most adjusted model, by title."""
        return {ADJUSTED[model].capitalize(): model for model in ("alone", self.summary.full_model)}


def matching(rows: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    return rows[np.logical_and.reduce([rows[key] == value for key, value in wanted.items()])]


def strongest_first(tests: pd.DataFrame) -> pd.DataFrame:
    """By p, but models with too few events come last: their small p-values cannot be trusted."""
    return tests.iloc[np.lexsort([tests["p"], is_thin(tests), ~tests["finding"]])]


def is_density(rows: pd.DataFrame) -> pd.Series:
    return rows["note"].str.contains(DENSITY_ITSELF, regex=False, na=False)


def label(row: Any) -> str:
    """A feature's name, with its cell type and method."""
    return f"{row.cell_type} {row.method}: {row.feature}".lstrip()


def interval(row: Any) -> str:
    text = "{:.2f}".format if row.model == "ranks" else ratio_text
    return f"{text(row.estimate)}, 95% CI {text(row.lower)} to {text(row.upper)}"


def p_note(rows: pd.DataFrame, name: str, column: str = "p") -> str:
    """The p or q of the first of these tests, or nothing if it has none."""
    if rows.empty or pd.isna(rows[column].iloc[0]):
        return ""
    return f"{name} {p_text(rows[column].iloc[0], column)}".lstrip()


def notes(rows: pd.DataFrame, column: str) -> list[str]:
    """Each test's p or q, or why it has none."""
    pairs = zip(rows[column], rows["status"].fillna("not tested"), strict=True)
    return [status if pd.isna(value) else p_text(value, column) for value, status in pairs]
