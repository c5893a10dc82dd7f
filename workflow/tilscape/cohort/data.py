"""A cohort as its analyses see it: result tables, and the clinical table parsed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tilscape.base.errors import InputError, listing
from tilscape.cohort.covariates import located, parse_covariate
from tilscape.cohort.endpoints import parse_outcome
from tilscape.cohort.outcomes import KnownOutcome
from tilscape.config.root import Config
from tilscape.features.tipc.categories import variant
from tilscape.io.clinical import ClinicalTable

_FEATURE = ["cell_type", "method", "feature"]


@dataclass(frozen=True)
class Family:
    """Features that are modelled together."""

    cell_type: str
    method: str
    name: str  # the method's own, or a set within it such as "dentil"


@dataclass(frozen=True, eq=False)
class Cohort:
    """Every frame and series here has a row for each of `patients`, with missing values as NaN."""

    config: Config
    tables: Mapping[str, pd.DataFrame]
    clinical: ClinicalTable | None
    patients: pd.Index  # sorted; those with any measurement, in the clinical table or not
    outcomes: Mapping[str, KnownOutcome]  # each over those of `patients` for whom it is known
    covariates: pd.DataFrame  # numbers, and categories with the reference first
    biomarkers: pd.DataFrame  # likewise

    @cached_property
    def values(self) -> pd.DataFrame:
        """Every feature, scans too. The columns are (cell type, method, feature)."""
        features = self.tables["features"]
        column = features.groupby(_FEATURE, sort=False).ngroup().to_numpy()
        names = features[_FEATURE].iloc[np.unique(column, return_index=True)[1]]
        row = self.patients.get_indexer(features["patient"])
        values = np.full((len(self.patients), len(names)), np.nan)
        values[row[row >= 0], column[row >= 0]] = features["value"].to_numpy()[row >= 0]
        return pd.DataFrame(values, self.patients, pd.MultiIndex.from_frame(names))

    @cached_property
    def catalogue(self) -> pd.DataFrame:
        """A row for each column of `values`: the feature dictionary, and whether it is a `scan`."""
        names = self.values.columns.to_frame(index=False)
        rows = names.merge(self.tables["feature_dictionary"], how="left", on=["method", "feature"])
        chosen = self.tables.get("subtype_choices")
        choices = () if chosen is None else chosen.itertuples()
        sizes = {(row.cell_type, variant(row.partner, row.hex_um)) for row in choices}
        pairs = zip(rows["cell_type"], rows["variant"], strict=True)
        return rows.assign(scan=np.array([v != "" and (c, v) not in sizes for c, v in pairs], bool))

    @cached_property
    def families(self) -> list[Family]:
        rows = self.catalogue.loc[~self.catalogue["scan"], ["cell_type", "method", "family"]]
        return [Family(*row) for row in rows.drop_duplicates().itertuples(index=False)]

    def matrix(self, family: Family) -> pd.DataFrame:
        """The family's patient × feature matrix, with scans left out."""
        rows = self.catalogue
        key = [family.cell_type, family.method, family.name]
        wanted = (rows[["cell_type", "method", "family"]] == key).all(axis=1) & ~rows["scan"]
        return self.values.loc[:, wanted.to_numpy()].droplevel(["cell_type", "method"], axis=1)

    def density(self, cell_type: str) -> pd.Series | None:
        """The cells per mm² that models of this cell type adjust for; None if there are none.

        A tissue component or a clinical column takes those of the first immune type.
        """
        return self.densities.get(cell_type, next(iter(self.densities.values()), None))

    @cached_property
    def densities(self) -> dict[str, pd.Series]:
        """Cells per mm², by immune type."""
        by_type = dict(list(self.tables["densities"].set_index("patient").groupby("cell_type")))
        return {
            name: by_type[name]["density_per_mm2"].reindex(self.patients).rename(name)
            for name in self.config.immune
            if name in by_type
        }


def assemble(
    config: Config, tables: Mapping[str, pd.DataFrame], clinical: ClinicalTable | None
) -> Cohort:
    """Join the tables, TIPC's subtypes among them, to the clinical table."""
    features, densities = tables["features"], tables["densities"]
    measured = {*features.loc[features["value"].notna(), "patient"].unique()}
    measured |= {*densities.loc[densities["density_per_mm2"].notna(), "patient"]}
    patients = pd.Index(sorted(measured), dtype=str, name="patient")
    if clinical is None:
        return Cohort(config, tables, None, patients, {}, *[pd.DataFrame(index=patients)] * 2)
    parsed, problems = _parse(config, clinical)
    if problems:
        raise InputError("\n".join(problems))
    if config.outcomes and len(patients) and not patients.isin(clinical.patients).any():
        raise InputError(
            f"No patient of the slides ({listing(map(repr, patients), 3)}) is in {clinical.path} "
            f"({listing(map(repr, clinical.patients), 3)}). Ids must match as text: check "
            "clinical.patient, and any leading zeros."
        )
    outcomes = {name: outcome.among(patients) for name, outcome in parsed["outcomes"].items()}
    covariates = pd.DataFrame(parsed["covariates"], index=patients)
    biomarkers = pd.DataFrame(parsed["evidence.biomarkers"], index=patients)
    return Cohort(config, tables, clinical, patients, outcomes, covariates, biomarkers)


def clinical_problems(config: Config, clinical: ClinicalTable) -> list[str]:
    """Every fault in the columns that outcomes, covariates and biomarkers name."""
    return _parse(config, clinical)[1]


def _parse(config: Config, clinical: ClinicalTable) -> tuple[dict[str, dict], list[str]]:
    unit = (config.clinical and config.clinical.time_unit) or "days"
    sections: dict[str, tuple[Mapping, Callable]] = {
        "outcomes": (config.outcomes, lambda n, _, c: parse_outcome(n, config.outcomes, c, unit)),
        "covariates": (config.covariates, parse_covariate),
        "evidence.biomarkers": (config.evidence.biomarkers, parse_covariate),
    }
    parsed: dict[str, dict] = {section: {} for section in sections}
    problems: dict[str, str] = {}  # by cause, since a composite repeats its parts' faults
    for section, (entries, parse) in sections.items():
        for name, settings in entries.items():
            try:
                parsed[section][name] = parse(name, settings, clinical)
            except InputError as error:
                problems.setdefault(str(error), f"{section}.{name}: {located(error, clinical)}")
    return parsed, list(problems.values())
