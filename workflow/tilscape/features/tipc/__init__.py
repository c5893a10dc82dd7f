"""TIPC: where immune cells lie among tumor and stromal cells, on grids of hexagons.

Lau et al., Tumor-immune partitioning and clustering algorithm, PLOS Computational Biology, 2025.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from tilscape.config.tipc import TipcSettings
from tilscape.features.seam import FEATURE_COLUMNS, Columns, Feature, Measurement, Tables
from tilscape.features.tipc.categories import CATEGORIES, SHIFTS, category_titles, variant
from tilscape.features.tipc.counts import NONE, Players, Tessellation, tessellate
from tilscape.features.tipc.fractions import Fractions, patient_fractions
from tilscape.geometry.hexagons import outline_um
from tilscape.slide.layers import Layer
from tilscape.slide.roi import Roi

MEANINGS = (
    "tumor cells and no immune cell",
    "immune and tumor cells, at a lower ratio than in their ROI",
    "immune and tumor cells, at a higher ratio than in their ROI",
    "{} cells and no immune or tumor cell",
    "immune and {} cells, at a lower ratio than in their ROI",
    "immune and {} cells at a higher ratio than in their ROI, or immune cells alone",
)
COUNT_COLUMNS = (*CATEGORIES, "occupied", "n_immune", "n_tumor", "n_partner")


def feature_name(category: str, partner: str, hex_um: float) -> str:
    return f"{category}_{partner}_{hex_um:g}um"


def features(settings: TipcSettings) -> list[Feature]:
    return [
        Feature(
            feature_name(category, partner, hex_um),
            "share of occupied hexagons",
            f"Hexagons of side {hex_um:g} µm with {meaning.format(partner)}",
            variant=variant(partner, hex_um),
        )
        for partner, hex_um in product(settings.partners, settings.hex_sizes_um)
        for category, meaning in zip(CATEGORIES, MEANINGS, strict=True)
    ]


def _partners(cell_type: str, settings: TipcSettings) -> list[str]:
    return [partner for partner in settings.partners if partner != cell_type]


def _layers(tiles: Tessellation, partner: str) -> Iterator[Layer]:
    """Two layers, since a hexagon may have a category against tumor and one against the partner."""
    hex_um, titles = tiles.grid.side_um, category_titles(partner)
    centres_um, rings = tiles.grid.centres_um(tiles.numbers), [outline_um(hex_um)]
    for side, other in enumerate(("tumor", partner)):
        shown = np.flatnonzero(tiles.sides[side] != NONE)
        yield Layer(
            f"TIPC, immune against {other}",
            rings,
            titles[3 * side : 3 * side + 3],
            tiles.sides[side].take(shown).tolist(),
            centres_um.take(shown, axis=0),
            variant(partner, hex_um),
        )


def _table(grids: Sequence[tuple[str, float, str]], counts: np.ndarray) -> Columns:
    return {
        "partner": [grid[0] for grid in grids],
        "hex_um": np.array([grid[1] for grid in grids], dtype=float),
        "shift": [grid[2] for grid in grids],
        **dict(zip(COUNT_COLUMNS, counts, strict=True)),
    }


def measure(
    roi: Roi, cell_type: str, settings: TipcSettings, rng: np.random.Generator
) -> Measurement:
    """The categories' counts for every partner, size and grid, and the centre grids as layers."""
    players = {
        name: Players.of(roi.cells, cell_type, name) for name in _partners(cell_type, settings)
    }
    grids = list(product(players, settings.hex_sizes_um, SHIFTS))
    counts = np.empty((len(COUNT_COLUMNS), len(grids)), np.int64)
    layers: list[Layer] = []
    for i, (partner, hex_um, shift) in enumerate(grids):
        tiles = tessellate(players[partner], hex_um, shift)
        counts[:7, i], counts[7:, i] = tiles.counts, players[partner].totals
        if shift == "center":
            layers += _layers(tiles, partner)
    return Measurement({"tipc_counts": _table(grids, counts)}, layers)


def example(
    roi: Roi, cell_type: str, settings: TipcSettings, rng: np.random.Generator
) -> dict[tuple[str, float], Tessellation]:
    """The centre grid, by partner and size."""
    return {
        (partner, hex_um): tessellate(players, hex_um)
        for partner in _partners(cell_type, settings)
        for players in [Players.of(roi.cells, cell_type, partner)]
        for hex_um in settings.hex_sizes_um
    }


def _long(fractions: Fractions) -> pd.DataFrame:
    """The centre grid's fractions as features."""
    names = [
        feature_name(category, fractions.partner, hex_um)
        for hex_um, category in product(fractions.sizes_um, CATEGORIES)
    ]
    patients = np.concatenate([fractions.patients, fractions.without_tumor])
    value = np.full(len(patients) * len(names), np.nan)
    value[: len(fractions.patients) * len(names)] = fractions.values[:, :, 0].ravel()
    rows = pd.MultiIndex.from_product(
        [patients, [fractions.cell_type], names], names=FEATURE_COLUMNS[:3]
    ).to_frame(index=False)
    return rows.assign(value=value, reason=np.where(np.isnan(value), "no tumor cells", ""))


def _own_partner(patients: Sequence[str], partner: str, settings: TipcSettings) -> pd.DataFrame:
    """The features that a cell type cannot have, since it is also the partner."""
    names = [feature_name(c, partner, size) for size in settings.hex_sizes_um for c in CATEGORIES]
    rows = pd.DataFrame(product(patients, [partner], names), columns=FEATURE_COLUMNS[:3])
    return rows.assign(value=np.nan, reason="the partner is the cell type itself")


def pool(tables: Tables, settings: TipcSettings) -> pd.DataFrame:
    counts = tables["tipc_counts"]
    patients = list(counts["patient"].unique())
    parts = [_long(fractions) for fractions in patient_fractions(counts)]
    parts += [
        _own_partner(patients, name, settings) for name in settings.partners if name != "stroma"
    ]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=FEATURE_COLUMNS)
