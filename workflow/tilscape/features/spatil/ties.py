"""Orders that rounding error cannot change.

Cells on a pixel grid give many equal areas and distances. Shifting or rotating them leaves those
unequal in the last digits, so values are snapped before they are compared, and the ties that
remain go by an order that belongs to the pattern rather than to its coordinates.
"""

import numpy as np
from scipy.spatial import KDTree

from tilscape.base.arrays import Floats, Ints

# In µm or µm²: far below any microscope's precision and far above rounding error. As a power of
# two, it puts no decimal number on a boundary between steps.
TOLERANCE = 2.0**-20


def snap(values: Floats) -> Ints:
    """Values in whole steps of the tolerance."""
    return np.rint(values / TOLERANCE).astype(np.int64)


def intrinsic_order(xy_um: Floats, *keys: Ints) -> Ints:
    """Points by the keys in turn, then by their place in a frame that moves with them.

    The frame starts at the points' mean. Its axis runs to the first point off that mean, and its
    positive side is that of the first point off the axis.
    """
    if len(xy_um) < 2:
        return np.arange(len(xy_um))
    z = xy_um @ np.array([1, 1j])
    z -= z.mean()
    radius = snap(np.abs(z))
    order = np.lexsort((radius, *keys[::-1]))
    z *= np.exp(-1j * np.angle(z[order[np.argmax(radius[order] > 0)]]))
    along, across = snap(z.real), snap(z.imag)
    order = np.lexsort((along, radius, *keys[::-1]))
    side = np.sign(across[order[np.argmax(across[order] != 0)]])
    return np.lexsort((across * side, along, radius, *keys[::-1]))


def nearest(points: Floats, queries: Floats, most: int) -> Ints:
    """Rows of each query's nearest points, nearest first; of two as near, the earlier first."""
    n, k = len(points), min(most, len(points))
    found = np.empty((len(queries), k), np.int64)
    tree, pending, width = KDTree(points), np.arange(len(queries)), min(n, k + 1)
    while k and len(pending):
        distance, rows = tree.query(queries[pending], k=range(1, width + 1))
        steps = snap(distance)
        found[pending] = np.sort(steps * n + rows, axis=1)[:, :k] % n
        # A tie that reaches the last point seen may go on beyond it.
        pending = pending[(steps[:, k - 1] == steps[:, -1]) & (width < n)]
        width = min(n, 2 * width)
    return found


def nearest_others(points: Floats, most: int) -> Ints:
    """The same among the points themselves, each one left out of its own row."""
    found = nearest(points, points, most + 1)
    itself = found == np.arange(len(points))[:, None]
    return np.take_along_axis(found, np.argsort(itself, axis=1, kind="stable"), axis=1)[:, :-1]
