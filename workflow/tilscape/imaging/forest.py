"""A random forest as plain arrays, so that saving it needs no pickle."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel


class Forest(NamedTuple):
    """The nodes of all trees. A node's children come after it; a leaf's are negative."""

    roots: NDArray[np.int64]
    children: NDArray[np.int64]  # (nodes, 2): for values up to the threshold, and above it
    feature: NDArray[np.int64]
    threshold: Floats
    shares: Floats  # (nodes, classes)

    def probabilities(self, x: NDArray) -> Floats:
        """(rows, classes): the mean over trees of the class shares in each row's leaf."""
        votes = np.zeros((len(x), self.shares.shape[1]))
        # The thresholds were chosen between single-precision values.
        _vote(*self, np.array(x, np.float32, order="C"), votes)
        return votes / len(self.roots)

    def is_sound(self, features: int, classes: int) -> bool:
        """Whether every walk stays within the arrays and ends, as compiled code assumes."""
        n = self.feature.size
        shapes = [(self.roots.size,), (n, 2), (n,), (n,), (n, classes)]
        types = [np.int64] * 3 + [np.float64] * 2
        if [(a.shape, a.dtype) for a in self] != list(zip(shapes, types, strict=True)):
            return False
        splits = np.flatnonzero(self.children[:, 0] >= 0)
        bounds: list[tuple[NDArray, NDArray | int, int]] = [
            (self.roots, 0, n),
            (self.children[splits], splits[:, None] + 1, n),
            (self.feature[splits], 0, features),
        ]
        return self.roots.size > 0 and all(((low <= a) & (a < end)).all() for a, low, end in bounds)


def fit_forest(
    x: NDArray,
    labels: Ints,
    trees: int,
    leaf_size: int,
    split_features: int,
    seed: int,
    balanced: bool = False,
) -> Forest:
    """`labels` hold each of 0, 1, … at least once. If `balanced`, all classes weigh the same."""
    from sklearn.ensemble import RandomForestClassifier

    fitted = RandomForestClassifier(
        trees,
        min_samples_leaf=leaf_size,
        max_features=split_features,
        class_weight="balanced" if balanced else None,
        random_state=seed % 2**32,
    ).fit(x, labels)
    parts = [estimator.tree_ for estimator in fitted.estimators_]
    sizes = [part.node_count for part in parts]
    roots = np.cumsum(sizes, dtype=np.int64) - sizes
    children = np.vstack([np.column_stack([p.children_left, p.children_right]) for p in parts])
    return Forest(
        roots,
        np.where(children < 0, -1, children + np.repeat(roots, sizes)[:, None]),
        np.concatenate([part.feature for part in parts]),
        np.concatenate([part.threshold for part in parts]),
        np.concatenate([part.value[:, 0] for part in parts]),
    )


@kernel
def _vote(
    roots: NDArray,
    children: NDArray,
    feature: NDArray,
    threshold: NDArray,
    shares: NDArray,
    x: NDArray,
    votes: NDArray,
) -> None:
    for root in roots:
        for row in range(len(x)):
            node = root
            while children[node, 0] >= 0:
                node = children[node, 1 if x[row, feature[node]] > threshold[node] else 0]
            for label in range(votes.shape[1]):
                votes[row, label] += shares[node, label]
