"""Groups for new items, by the vote of their nearest clustered ones."""

import numpy as np

from tilscape.base.arrays import Floats, Ints
from tilscape.base.jit import kernel


def nearest_rows(new: Floats, known: Floats, count: int) -> tuple[Ints, Floats]:
    """For each new row, the `count` nearest known rows and their Euclidean distances, in order.

    A row's result does not depend on the other new rows, even by rounding.
    """
    new, by_column = (np.array(rows, dtype=float, order="C") for rows in (new, known.T))
    rows = np.zeros((len(new), min(count, len(known))), np.int64)
    squares = np.full(rows.shape, np.inf)
    _search(new, by_column, rows, squares)
    return rows, np.sqrt(squares)


def vote(labels: Ints) -> tuple[Ints, Floats]:
    """Each row's commonest label and its share. A tie goes to the label that comes first."""
    support = np.zeros(labels.shape, np.int64)
    for column in labels.T:
        support += labels == column[:, None]
    winner = np.arange(len(labels)), support.argmax(axis=1)
    return labels[winner], support[winner] / labels.shape[1]


@kernel
def _search(new: Floats, by_column: Floats, rows: Ints, squares: Floats) -> None:
    columns, known = by_column.shape
    for i in range(len(new)):
        square = np.zeros(known)
        for column in range(columns):
            value, values = new[i, column], by_column[column]
            for j in range(known):
                square[j] += (values[j] - value) ** 2
        best, least = rows[i], squares[i]
        for j in range(known):
            place = len(best) - 1
            if square[j] < least[place]:
                while place and square[j] < least[place - 1]:
                    best[place], least[place] = best[place - 1], least[place - 1]
                    place -= 1
                best[place], least[place] = j, square[j]
