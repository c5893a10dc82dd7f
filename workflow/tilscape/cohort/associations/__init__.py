"""Subtypes and features against clinical variables, and agreement among cores and readers."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from tilscape.cohort.associations import readers
from tilscape.cohort.associations.cores import compare_cores
from tilscape.cohort.associations.rows import TABLES
from tilscape.cohort.associations.stages import compare_stages
from tilscape.cohort.associations.subtypes import compare_subtypes
from tilscape.cohort.associations.variables import read_variables
from tilscape.cohort.data import Cohort
from tilscape.cohort.ledger import Test
from tilscape.cohort.risk.subjects import subtype_subjects
from tilscape.cohort.rows import by_type, table_of
from tilscape.cohort.subtypes_model import SubtypeModel


def associate(
    cohort: Cohort, subtype_models: Sequence[SubtypeModel] = ()
) -> tuple[list[Test], dict[str, pd.DataFrame]]:
    """The ledger's rows and the tables. The models give each of a patient's ROIs a subtype."""
    rows = by_type([*_clinical_rows(cohort), *compare_cores(cohort, subtype_models)])
    return rows[Test], {name: table_of(kind, rows[kind]) for name, kind in TABLES.items()}


def _clinical_rows(cohort: Cohort) -> Iterator:
    variables = read_variables(cohort.config, cohort.clinical).among(cohort.patients)
    for subject in subtype_subjects(cohort):
        for values in variables.compared.values():
            yield from compare_subtypes(cohort, subject, values)
    for first, second in combinations(variables.readers.values(), 2):
        yield from readers.compare_readers(first, second, cohort.config.associations.grades)
    for key, values in cohort.values.loc[:, ~cohort.catalogue["scan"].to_numpy()].items():
        for stage in variables.stages.values():
            yield from compare_stages(key, values.to_numpy(), stage)
        for reader in variables.readers.values():
            yield from readers.compare_with_feature(key, values.to_numpy(), reader)
