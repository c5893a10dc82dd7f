"""Patients' fractions, from the hexagon counts of their ROIs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tilscape.base.arrays import Bools, Floats
from tilscape.features.tipc.categories import CATEGORIES, SHIFTS


@dataclass(frozen=True, eq=False)
class Fractions:
    """One cell type and partner. The arrays' axes are patient, size, grid and category."""

    cell_type: str
    partner: str
    patients: np.ndarray  # in order of id; only those who have tumor cells
    without_tumor: np.ndarray
    sizes_um: Floats
    values: Floats  # counts summed over a patient's ROIs, over occupied hexagons summed likewise
    roi_sums: Floats  # each ROI's own fractions, summed
    rois: Floats  # (patients,): the number of ROIs in that sum

    def profiles(self, hex_um: float) -> Floats:
        """The 30 fractions of each patient at one size."""
        at_size = self.values[:, list(self.sizes_um).index(hex_um)]
        return at_size.reshape(len(self.patients), len(SHIFTS) * len(CATEGORIES))

    def mean_percent(self, among: Bools | slice = slice(None)) -> Floats:
        """The mean over these patients' ROIs of the percentage, by size, grid and category."""
        return 100 * self.roi_sums[among].sum(axis=0) / self.rois[among].sum()


def patient_fractions(counts: pd.DataFrame) -> Iterator[Fractions]:
    """The fractions of each cell type and partner in `tipc_counts`."""
    for (cell_type, partner), rows in counts.groupby(["cell_type", "partner"], observed=True):
        yield _fractions(str(cell_type), str(partner), rows)


def _fractions(cell_type: str, partner: str, rows: pd.DataFrame) -> Fractions:
    patient, ids = pd.factorize(rows["patient"].astype(str), sort=True)
    size, sizes_um = pd.factorize(rows["hex_um"], sort=True)
    shape = len(ids), len(sizes_um), len(SHIFTS)
    shift = pd.Index(list(SHIFTS)).get_indexer(rows["shift"])
    cell = np.ravel_multi_index((patient, size, shift), shape)
    has_tumor = np.bincount(patient, rows["n_tumor"], len(ids)) > 0

    def summed(column: np.ndarray) -> np.ndarray:
        return np.bincount(cell, column, np.prod(shape)).reshape(shape)[has_tumor]

    counts, occupied = rows[list(CATEGORIES)].to_numpy(float).T, rows["occupied"].to_numpy(float)
    totals = np.stack([summed(count) for count in counts], axis=-1)
    roi_sums = np.stack([summed(count / np.maximum(occupied, 1)) for count in counts], axis=-1)
    patients = ids.to_numpy(object)
    return Fractions(
        cell_type,
        partner,
        patients[has_tumor],
        patients[~has_tumor],
        sizes_um.to_numpy(float),
        totals / summed(occupied)[..., None],
        roi_sums,
        summed(occupied > 0)[:, 0, 0],
    )
