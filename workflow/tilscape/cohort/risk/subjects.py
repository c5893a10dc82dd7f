"""What risk models are made of, and the patients' data for each."""

from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd

from tilscape.cohort.data import Cohort, Family
from tilscape.cohort.risk.terms import Stored


class Subject(Stored):
    """Which model this is.

    The `reference` has covariates and density. `components` and `subtypes` add those terms to it.
    A `classifier` has a family's features alone.
    """

    cell_type: str
    method: str
    family: str
    variant: str = ""  # the partner of TIPC's subtypes
    model: Literal["reference", "components", "subtypes", "classifier"]

    @property
    def adds_to_reference(self) -> bool:
        return self.model in ("components", "subtypes")

    @property
    def ledger_keys(self) -> dict:
        feature = f"{self.family} {self.model}"
        return self.model_dump(include={"cell_type", "method", "variant"}) | {"feature": feature}


@dataclass(frozen=True, eq=False)
class Inputs:
    """What one model reads, with a row a patient."""

    covariates: pd.DataFrame
    density: pd.Series | None
    values: pd.DataFrame  # features, or a column `subtype` of categories

    def among(self, patients: pd.Index) -> Self:
        rows = self.values.index.get_indexer(patients)
        density = None if self.density is None else self.density.iloc[rows]
        return type(self)(self.covariates.iloc[rows], density, self.values.iloc[rows])


def subjects_of(cohort: Cohort) -> list[Subject]:
    """Every model that the cohort's features and subtypes allow, references first."""
    spatial = subtype_subjects(cohort) + [
        Subject(cell_type=family.cell_type, method=family.method, family=family.name, model=model)
        for family in cohort.families
        for model in ("components", "classifier")
    ]
    return [*dict.fromkeys(reference_of(cohort, subject) for subject in spatial), *spatial]


def subtype_subjects(cohort: Cohort) -> list[Subject]:
    """TIPC's chosen subtypes, for each cell type and partner."""
    choices = cohort.tables.get("subtype_choices")
    pairs = [] if choices is None else choices[["cell_type", "partner"]].itertuples(index=False)
    return [
        Subject(cell_type=name, method="tipc", family="tipc", variant=partner, model="subtypes")
        for name, partner in pairs
    ]


def reference_of(cohort: Cohort, subject: Subject) -> Subject:
    """The model that this one has to improve on."""
    density = cohort.density(subject.cell_type)
    name = "" if density is None else str(density.name)
    return Subject(cell_type=name, method="density", family="density", model="reference")


def inputs_of(cohort: Cohort, subject: Subject) -> Inputs:
    """The model's inputs for all of `cohort.patients`."""
    if subject.model == "reference":
        values = pd.DataFrame(index=cohort.patients)
    elif subject.model == "subtypes":
        values = subtype_of(cohort, subject).to_frame()
    else:
        values = cohort.matrix(Family(subject.cell_type, subject.method, subject.family))
    return Inputs(cohort.covariates, cohort.density(subject.cell_type), values)


def rows_of(table: pd.DataFrame, subject: Subject) -> pd.DataFrame:
    """The subject's rows of a table about subtypes."""
    return table[(table["cell_type"] == subject.cell_type) & (table["partner"] == subject.variant)]


def subtype_of(cohort: Cohort, subject: Subject) -> pd.Series:
    """Each patient's subtype by name, with the reference first. An outlier's is missing."""
    rows = rows_of(cohort.tables["subtypes"], subject)
    rows = rows[~rows["outlier"]].sort_values(["reference", "subtype"], ascending=[False, True])
    names = rows.set_index("patient")["name"].astype(pd.CategoricalDtype(rows["name"].unique()))
    return names.reindex(cohort.patients).rename("subtype")
