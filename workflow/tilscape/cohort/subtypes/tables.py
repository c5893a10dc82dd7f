"""The subtype tables' columns, and the rows that discovery and assignment both make."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats
from tilscape.cohort.subtypes.sizes import size_criteria
from tilscape.features.tipc.categories import CATEGORIES, SHIFTS, by_grid
from tilscape.features.tipc.fractions import Fractions

# Some rows of a table: its name, and its columns as arrays or single values.
Part = tuple[str, dict[str, Any]]

Z_COLUMNS = tuple(f"z_{category}" for category in CATEGORIES)
_ANALYSIS = ("cell_type", "partner")
_SOLUTION = (*_ANALYSIS, "hex_um", "k")
_SUBTYPE = (*_SOLUTION, "subtype", "name", "outlier", "reference")
TABLES = {
    "subtypes": ("patient", *_SUBTYPE, "consensus", "vote_share", "distance", "far"),
    "subtype_grid": ("patient", *_SUBTYPE, "consensus"),
    "subtype_profiles": (*_SUBTYPE, "patients", "consensus", "density_per_mm2", *CATEGORIES),
    "subtype_choices": (
        *(*_SOLUTION, "k_stable", "k_paper", "max_k", "patients", "clustered", "frozen"),
        *("ambiguous", "ambiguous_null", "supported", "status"),
    ),
    "subtype_scores": (*_SOLUTION, "area", "delta_area", "silhouette", "ambiguous"),
    "subtype_cdf": (*_SOLUTION, "consensus", "share"),
    "subtype_item_consensus": ("patient", *_SOLUTION, "subtype", "consensus"),
    "subtype_matrix": (*_SOLUTION, "row", "column", "subtype", "consensus"),
    "subtype_folds": (
        *(*_ANALYSIS, "repeat", "fold", "patient", "held_out", "subtype", "outlier"),
        *("hex_um", "k"),
    ),
    "tipc_fractions": ("patient", *_ANALYSIS, "hex_um", "shift", *CATEGORIES, *Z_COLUMNS),
    "tipc_trends": (*_ANALYSIS, "hex_um", "shift", *CATEGORIES),
    "tipc_sizes": (*_ANALYSIS, "hex_um", "category_iqr_percent", "shift_sd_percent", "score"),
}
_TYPES = {  # of the columns that are not floats
    **dict.fromkeys(("patient", "cell_type", "partner", "name", "shift", "status"), "str"),
    **dict.fromkeys(("outlier", "reference", "far", "frozen", "supported", "held_out"), "bool"),
    **dict.fromkeys(("k", "k_stable", "k_paper", "max_k"), "Int64"),
    **dict.fromkeys(("subtype", "patients", "clustered", "repeat", "fold"), "int64"),
    **dict.fromkeys(("row", "column"), "int64"),
}


def collect(parts: Iterable[Part]) -> dict[str, pd.DataFrame]:
    """Every table, with its columns even if it has no rows. A column left out is missing."""
    parts = list(parts)
    return {name: _table(name, [rows for table, rows in parts if table == name]) for name in TABLES}


def _table(name: str, parts: list[dict[str, Any]]) -> pd.DataFrame:
    lengths = [np.broadcast(*part.values()).size for part in parts]

    def column(title: str) -> Any:
        kind = _TYPES.get(title, "float64")
        pieces = [
            np.broadcast_to(np.array(part.get(title, np.nan), object if kind == "str" else None), n)
            for part, n in zip(parts, lengths, strict=True)
        ]
        return pd.Series(np.concatenate(pieces or [np.empty(0)]), dtype=kind)

    return pd.DataFrame({title: column(title) for title in TABLES[name]})


def analysis_of(fractions: Fractions) -> dict[str, Any]:
    return {"cell_type": fractions.cell_type, "partner": fractions.partner}


def by_category(values: Floats, names: Iterable[str] = CATEGORIES) -> dict[str, Floats]:
    """Columns from an array whose last axis is the category."""
    return dict(zip(names, values.reshape(-1, len(CATEGORIES)).T, strict=True))


def patient_densities(densities: pd.DataFrame, fractions: Fractions) -> Floats:
    rows = densities[densities["cell_type"] == fractions.cell_type].set_index("patient")
    return rows["density_per_mm2"].reindex(fractions.patients).to_numpy(float)


def fraction_parts(fractions: Fractions, hex_um: float, z: Floats | None) -> Iterator[Part]:
    """Patients' fractions at the chosen size, and the cohort's means at every size."""
    if not len(fractions.patients):
        return
    key, shifts, sizes_um = analysis_of(fractions), list(SHIFTS), fractions.sizes_um
    patients = {
        "patient": np.repeat(fractions.patients, len(shifts)),
        "hex_um": hex_um,
        "shift": np.tile(shifts, len(fractions.patients)),
        **by_category(by_grid(fractions.profiles(hex_um))),
        **({} if z is None else by_category(by_grid(z), Z_COLUMNS)),
    }
    yield "tipc_fractions", key | patients
    percent = fractions.mean_percent()
    grids = {"hex_um": np.repeat(sizes_um, len(shifts)), "shift": np.tile(shifts, len(sizes_um))}
    yield "tipc_trends", key | grids | by_category(percent / 100)
    yield "tipc_sizes", key | {"hex_um": sizes_um} | size_criteria(percent)._asdict()
