"""Tables from rows that are dataclasses."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import pandas as pd


def by_type(rows: Iterable) -> dict[type, list]:
    """The rows of each class, in order; none for a class that has none."""
    found = defaultdict(list)
    for row in rows:
        found[type(row)].append(row)
    return found


def table_of(kind: Any, rows: Iterable) -> pd.DataFrame:
    """A column for each field of `kind`, with its type even when there are no rows."""
    types = {f.name: f.type if f.type in (int, float, bool) else str for f in fields(kind)}
    return pd.DataFrame([vars(row) for row in rows], columns=list(types)).astype(types)
