"""Tables from rows that are dataclasses."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import pandas as pd


def table_of(kind: Any, rows: Iterable) -> pd.DataFrame:
    """A column for each field of `kind`, with its type even when there are no rows."""
    types = {f.name: f.type if f.type in (int, float, bool) else str for f in fields(kind)}
    return pd.DataFrame([vars(row) for row in rows], columns=list(types)).astype(types)
