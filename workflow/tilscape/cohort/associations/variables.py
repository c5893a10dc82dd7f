"""The clinical columns that `associations` names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from tilscape.base.errors import InputError, suggestion
from tilscape.cohort.covariates import located, parse_covariate
from tilscape.config.outcomes import Covariate, Levels
from tilscape.config.root import Config
from tilscape.io.clinical import ClinicalTable


@dataclass(frozen=True)
class Variables:
    """Series by patient: numbers, or pandas categories that say whether they are ordered."""

    compared: dict[str, pd.Series]  # with subtypes
    stages: dict[str, pd.Series]
    readers: dict[str, pd.Series]  # numbers

    def among(self, patients: pd.Index) -> "Variables":
        groups = vars(self).values()
        return Variables(*({name: v.reindex(patients) for name, v in g.items()} for g in groups))


def read_variables(config: Config, clinical: ClinicalTable | None) -> Variables:
    """Raises one `InputError` with every fault in these columns."""
    settings, problems = config.associations, []
    if clinical is None:
        if settings.ordered or settings.unordered or settings.readers or settings.stages:
            raise InputError(
                "associations: these columns need a clinical table. Set clinical.file."
            )
        return Variables({}, {}, {})

    def read(
        columns: Mapping[str, Covariate], finish: Callable = lambda v: v
    ) -> dict[str, pd.Series]:
        found = {}
        for column, kind in columns.items():
            try:
                found[column] = finish(parse_covariate(column, kind, clinical))
            except InputError as error:
                problems.append(f"associations: {located(error, clinical)}")
        return found

    ordered = {column: settings.levels_of(column) for column in settings.ordered}
    compared = read(config.covariates | dict.fromkeys(settings.unordered, "categorical"))
    compared |= read(ordered, lambda values: values.cat.as_ordered())
    grades = Levels(levels={grade: (grade,) for grade in settings.grades})
    kind: Covariate = grades if settings.grades else "continuous"
    readers = read(dict.fromkeys(settings.readers, kind), _as_numbers)
    if problems:
        raise InputError("\n".join(problems))
    return Variables(compared, _stages(compared, settings.stages), readers)


def is_categorical(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def _as_numbers(values: pd.Series) -> pd.Series:
    if not is_categorical(values):
        return values
    return values.cat.codes.where(values.notna()).astype(float).rename(values.name)


def _stages(compared: dict[str, pd.Series], named: tuple[str, ...] | None) -> dict[str, pd.Series]:
    with_levels = {name: values for name, values in compared.items() if is_categorical(values)}
    if named is None:
        return {name: values for name, values in with_levels.items() if name.lower() == "stage"}
    for name in named:
        if name not in with_levels:
            raise InputError(
                f"associations.stages: {name!r} has no levels. List it under associations.ordered, "
                f"with its values from low to high.{suggestion(name, with_levels)}"
            )
    return {name: with_levels[name] for name in named}
