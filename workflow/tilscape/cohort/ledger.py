"""The ledger: a row for every test that was run, with its q and whether it is a finding."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from tilscape.base.errors import InputError, suggestion
from tilscape.cohort.rows import table_of
from tilscape.config.outcomes import EvidenceSettings, PrimaryTest
from tilscape.stats.multiplicity import benjamini_hochberg, bonferroni
from tilscape.stats.regression import OK

MIN_EVENTS_PER_TERM = 5
REVERSED = "the effect is opposite to the frozen model's"  # a note that rules a finding out
SUBJECT = ["outcome", "cell_type", "method", "feature", "variant"]
KEY = [*SUBJECT, "test", "coding", "model", "term"]
CORRECTIONS = {"benjamini_hochberg": benjamini_hochberg, "bonferroni": bonferroni}


@dataclass(frozen=True, kw_only=True)
class Test:
    """One test. `correct` makes it primary if the config names it."""

    __test__ = False  # not one for pytest to collect

    outcome: str
    cell_type: str = ""
    method: str = ""
    feature: str = ""
    test: str
    coding: str = ""
    model: str = ""
    variant: str = ""
    role: Literal["exploratory", "sensitivity"] = "sensitivity"
    term: str = ""  # one level against the reference; empty for the feature as a whole
    n: int = 0
    events: int = 0
    estimate: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan
    status: str = OK
    measure: str = ""  # what the estimate is, such as "hazard ratio"
    reference: str = ""  # the level that `term` is compared with
    wald_p: float = math.nan  # goes with the interval, where p is from the likelihood ratio
    statistic: float = math.nan
    df: float = math.nan
    events_per_term: float = math.nan  # of the whole model
    ph_p: float = math.nan  # that the tested terms' hazards are proportional
    note: str = ""
    decisive: bool = False  # the one test of its feature that a finding may rest on


def is_thin(tests: Any) -> Any:
    """Whether a test's model has too few events for a finding; of a table, for each row."""
    return tests.events_per_term < MIN_EVENTS_PER_TERM


def correct(tests: Iterable[Test], settings: EvidenceSettings) -> pd.DataFrame:
    """The `tests` table, with q within each outcome, model and role.

    A `finding` is a decisive or primary test with q at or under α, from a model with at least
    five events a term. A frozen model's effect must also keep its direction.
    """
    table = table_of(Test, tests)
    if table.duplicated(KEY).any():
        raise ValueError(f"A test is in the ledger twice:\n{table[table.duplicated(KEY)][KEY]}")
    table.loc[table["status"] != OK, ["estimate", "lower", "upper", "p", "wald_p", "ph_p"]] = (
        math.nan
    )
    named = [row for wanted in settings.primary for row in _rows_named(wanted, table)]
    table.loc[named, ["role", "decisive"]] = "primary", True
    families = table.groupby(["outcome", "model", "role"])["p"]
    q = families.transform(CORRECTIONS[settings.correction]).astype(float)
    table.insert(table.columns.get_loc("p") + 1, "q", q)
    eligible = table["decisive"] & ~is_thin(table) & (table["note"] != REVERSED)
    return table.assign(finding=eligible & (q <= settings.alpha))


def _rows_named(wanted: PrimaryTest, table: pd.DataFrame) -> list[int]:
    """The feature's decisive test, or its test in the model and coding that the config asks for."""
    if wanted.outcome not in set(table["outcome"]):
        return []
    decisive = table[table["decisive"] & (table["outcome"] == wanted.outcome)]
    for column in ("method", "cell_type", "feature"):
        value = getattr(wanted, column)
        if value is not None and value not in set(decisive[column]):
            raise InputError(
                f"evidence.primary: no test of {wanted.outcome!r} has the {column} {value!r}."
                f"{suggestion(value, set(decisive[column]))} Features are listed in the "
                "feature_dictionary table; one with a variant belongs to a scan."
            )
        decisive = decisive if value is None else decisive[decisive[column] == value]
    asked = {key: value for key in ("model", "coding") if (value := getattr(wanted, key))}
    keys = [*SUBJECT, "model", "coding"]
    whole = table[table["term"] == ""].drop_duplicates(keys).reset_index()
    rows = whole.merge(decisive.assign(**asked)[keys])["index"].tolist()
    if not rows and (decisive["status"] != OK).all():
        return decisive.index.tolist()  # untestable in any form, which these rows say
    if not rows:
        raise InputError(
            f"evidence.primary: {wanted.feature!r} was not tested against {wanted.outcome!r} with "
            f"{' and '.join(f'the {key} {value}' for key, value in asked.items())}. Leave these "
            "keys out for the fully adjusted test."
        )
    return rows
