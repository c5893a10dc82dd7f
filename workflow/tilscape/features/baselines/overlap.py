"""The Morisita-Horn index of two cell types, counted in squares."""

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.base.jit import kernel


def morisita_horn(
    a_um: Floats, b_um: Floats, bounds_um: tuple[float, ...], side_um: float
) -> float:
    """2Σpq / (Σp² + Σq²), where p and q are a square's shares of the two types.

    0 where the types share no square, and 1 where they are spread alike. Squares are laid from the
    lower corner of (x0, y0, x1, y1), which holds the cells. Both sets must be sorted by x.
    """
    x0, y0, _, y1 = bounds_um
    return _index(a_um, b_um, x0, y0, y1, float(side_um))


@kernel
def _index(a: Floats, b: Floats, x0: float, y0: float, y1: float, side: float) -> float:
    """Sweep along x and keep counts for one column of squares, so memory follows the height."""
    rows = int((y1 - y0) / side) + 1
    column_a, column_b = np.full(rows, -1), np.full(rows, -1)  # where each row's count is from
    in_a, in_b = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    aa, ab, bb, i = 0, 0, 0, 0
    for j in range(len(b) + 1):
        column = int((b[j, 0] - x0) / side) if j < len(b) else 2**62
        while i < len(a):
            own = int((a[i, 0] - x0) / side)
            if own > column:
                break
            row = min(max(int((a[i, 1] - y0) / side), 0), rows - 1)
            before = in_a[row] * (column_a[row] == own)
            in_a[row], column_a[row] = before + 1, own
            aa += 2 * before + 1
            i += 1
        if j < len(b):
            row = min(max(int((b[j, 1] - y0) / side), 0), rows - 1)
            before = in_b[row] * (column_b[row] == column)
            in_b[row], column_b[row] = before + 1, column
            bb += 2 * before + 1
            ab += in_a[row] * (column_a[row] == column)
    return 2 * ab / (aa * (len(b) / len(a)) + bb * (len(a) / len(b)))
