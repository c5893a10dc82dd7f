"""Patient-level folds for cross-validation."""

from collections.abc import Iterable

import numpy as np

from tilscape.base.arrays import Ints
from tilscape.base.seeds import stream


def assign_folds(patients: Iterable[str], seed: int, folds: int, repeat: int = 0) -> Ints:
    """The fold, from 0, in which each of these distinct patients is held out.

    Sizes differ by at most one. Only the seed and the set of ids matter: not their order, and no
    outcome, so clustering within folds never waits on the clinical table.
    """
    ids = np.array(list(patients), dtype=object)
    dealt = np.empty(len(ids), dtype=np.int64)
    dealt[np.argsort(ids)] = stream(seed, "folds", repeat).permutation(len(ids)) % folds
    return dealt
