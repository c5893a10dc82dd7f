"""Clinical columns as codes, numbers and levels."""

from collections.abc import Collection, Iterable

import pandas as pd

from tilscape.base.errors import InputError, listing, suggestion
from tilscape.config.outcomes import Covariate, Levels
from tilscape.io.clinical import ClinicalTable
from tilscape.io.values import label_key

MAX_LEVELS = 30


def as_codes(values: pd.Series | Iterable[str]) -> pd.Series:
    """Values as they are compared: a spreadsheet may save `1` as `1.0`."""
    text = values if isinstance(values, pd.Series) else pd.Series(list(values), dtype=str)
    return text.map(label_key, na_action="ignore").astype(str)


def counted(values: pd.Series) -> str:
    """Each value with its count, for a message."""
    return listing(f"{value!r} ({n})" for value, n in values.value_counts().items())


def located(error: InputError, clinical: ClinicalTable) -> str:
    """The message, naming the clinical table once."""
    return str(error) if str(clinical.path) in str(error) else f"in {clinical.path}, {error}"


def refuse_unlisted(codes: pd.Series, listed: Collection[str], column: str) -> None:
    """Stop at a value that belongs to no level, rather than take it for a missing one."""
    unlisted = codes[codes.notna() & ~codes.isin(as_codes(listed))]
    if len(unlisted):
        raise InputError(
            f"column {column!r} has values that are in no level: {counted(unlisted)}. Add them to "
            "`levels`, or to clinical.missing."
        )


def parse_covariate(column: str, kind: Covariate, clinical: ClinicalTable) -> pd.Series:
    """Numbers, or pandas categories with the reference first."""
    if kind == "continuous":
        return clinical.numbers(column).astype(float)
    settings = kind if isinstance(kind, Levels) else Levels()
    codes = as_codes(clinical.text(column))
    if settings.levels:
        level_of = {c: name for name, group in settings.levels.items() for c in as_codes(group)}
        refuse_unlisted(codes, level_of, column)
        codes, levels = codes.map(level_of), list(settings.levels)
    else:
        levels = _levels_found(codes, column)
    if settings.reference is not None:
        reference = settings.reference if settings.levels else label_key(settings.reference)
        if reference not in levels:
            raise InputError(
                f"the reference {reference!r} is not in column {column!r}, which has "
                f"{counted(codes)}.{suggestion(reference, levels)}"
            )
        levels.sort(key=lambda level: level != reference)
    return codes.astype(pd.CategoricalDtype(levels))


def _levels_found(codes: pd.Series, column: str) -> list[str]:
    levels = sorted(codes.dropna().unique())
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"column {column!r} has {len(levels)} different values, and a categorical one may have "
            f"{MAX_LEVELS}. Call it `continuous`, or group its values under `levels`."
        )
    return levels
