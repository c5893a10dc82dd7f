"""The rows that describe one clustering of a cohort."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tilscape.base.arrays import Bools, Floats
from tilscape.cohort.subtypes.clustering import Clustering
from tilscape.cohort.subtypes.naming import Subtypes
from tilscape.cohort.subtypes.tables import Part, by_category
from tilscape.features.tipc.categories import by_grid
from tilscape.stats.consensus.clustering import CDF_STEPS
from tilscape.stats.consensus.neighbours import vote

MATRIX_PATIENTS = 100


@dataclass(frozen=True, eq=False)
class Solution:
    """The subtypes at one size and k."""

    key: dict[str, Any]  # cell type, partner, size and k
    patients: np.ndarray
    profiles: Floats
    density: Floats
    subtypes: Subtypes
    reference: Bools
    consensus: Floats  # each patient's with their own subtype; NaN if assigned by vote

    def _labels(self) -> dict[str, Any]:
        names, outlier = self.subtypes.names, self.subtypes.outlier
        numbers = np.arange(len(names)) + 1
        return {"subtype": numbers, "name": names, "outlier": outlier, "reference": self.reference}

    def patient_rows(self) -> dict[str, Any]:
        own = {name: values[self.subtypes.members] for name, values in self._labels().items()}
        return self.key | own | {"patient": self.patients, "consensus": self.consensus}

    def subtype_rows(self) -> dict[str, Any]:
        """The mean of its members' item consensus is a subtype's mean over its pairs."""
        subtypes = self.subtypes
        centre = by_grid(self.profiles)[:, 0]
        summary = {
            "patients": subtypes.sizes,
            "consensus": subtypes.means(self.consensus),
            "density_per_mm2": subtypes.means(self.density),
        }
        means = np.column_stack([subtypes.means(column) for column in centre.T])
        return self.key | self._labels() | summary | by_category(means)


def own_consensus(found: Clustering, k: int) -> Floats:
    """Each clustered patient's mean consensus with the others of their group."""
    labels, own = found.consensus.labels[k - 2], np.full(len(found.profiles), np.nan)
    own[found.clustered] = found.consensus.item_consensus(k)[np.arange(len(labels)), labels]
    return own


def score_rows(found: Clustering) -> dict[str, Any]:
    consensus = found.consensus
    return {
        "k": np.array(consensus.ks),
        "area": consensus.area,
        "delta_area": consensus.delta,
        "silhouette": found.silhouettes,
        "ambiguous": consensus.ambiguous,
    }


def chosen_parts(solution: Solution, found: Clustering) -> Iterator[Part]:
    """What is kept only at the chosen size and k."""
    key, k, ks = solution.key, found.k, found.consensus.ks
    share = np.full(len(solution.patients), np.nan)
    share[found.others] = vote(found.consensus.labels[k - 2][found.neighbours])[1]
    yield "subtypes", solution.patient_rows() | {"vote_share": share, "far": False}

    steps = np.arange(1, CDF_STEPS + 1) / CDF_STEPS
    cdf = {"k": np.repeat(ks, CDF_STEPS), "consensus": np.tile(steps, len(ks))}
    yield "subtype_cdf", key | cdf | {"share": found.consensus.cdf.ravel()}

    items = {
        "patient": np.repeat(solution.patients[found.clustered], k),
        "subtype": np.tile(np.arange(k) + 1, len(found.clustered)),
        "consensus": found.consensus.item_consensus(k)[:, solution.subtypes.groups].ravel(),
    }
    yield "subtype_item_consensus", key | items
    yield "subtype_matrix", key | _matrix_rows(solution, found)


def _matrix_rows(solution: Solution, found: Clustering) -> dict[str, Any]:
    """The consensus among evenly spaced patients, ordered by subtype and then by item consensus."""
    members = solution.subtypes.members[found.clustered]
    order = np.lexsort((-solution.consensus[found.clustered], members))
    n = min(len(order), MATRIX_PATIENTS)
    shown = order[np.linspace(0, len(order) - 1, n).round().astype(int)]
    matrix = found.consensus.matrix(found.k)[np.ix_(shown, shown)] + np.eye(n)
    row, column = np.indices((n, n)).reshape(2, -1)
    subtype = members[shown][row] + 1
    return {"row": row, "column": column, "subtype": subtype, "consensus": matrix.ravel()}
