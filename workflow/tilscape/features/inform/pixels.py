"""Exact distances and counts in discs, at chosen pixels of a mask. Lengths are in pixels."""

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.jit import kernel

_FAR = 2**30
_STRIP = 512  # columns summed at a time, so that a disc's rows stay in the processor's cache
_LANES = 64  # strips are rounded up to this, which leaves the vector loop no remainder


def distances(mask: Bools, at: Bools) -> Floats:
    """From each pixel of `at`, in row order, to the nearest of `mask`, which must have one."""
    found = np.empty(np.count_nonzero(at))
    _row_distances(_column_distances(mask), at, found)
    return found


@kernel
def _column_distances(mask: Bools) -> Ints:
    rows, columns = mask.shape
    gap = np.empty((rows, columns), np.int32)
    for x in range(columns):
        gap[0, x] = 0 if mask[0, x] else _FAR
    for y in range(1, rows):
        for x in range(columns):
            gap[y, x] = 0 if mask[y, x] else gap[y - 1, x] + 1
    for y in range(rows - 2, -1, -1):
        for x in range(columns):
            gap[y, x] = min(gap[y, x], gap[y + 1, x] + 1)
    return gap


@kernel
def _row_distances(gap: Ints, at: Bools, found: Floats) -> None:
    """Along each row, the lower envelope of the parabolas (x − u)² + gap[u]²."""
    rows, columns = gap.shape
    apex, lift = np.empty(columns), np.empty(columns)
    done = 0
    for y in range(rows):
        size = 0
        for u in range(columns):
            if gap[y, u] >= _FAR:
                continue
            height = float(gap[y, u]) ** 2 + u * u
            while size > 1:
                before = (lift[size - 1] - lift[size - 2]) * (u - apex[size - 1])
                if before < (height - lift[size - 1]) * (apex[size - 1] - apex[size - 2]):
                    break
                size -= 1
            apex[size], lift[size] = u, height
            size += 1
        k = 0
        for x in range(columns):
            if at[y, x]:
                while k + 1 < size and lift[k + 1] - lift[k] < 2 * x * (apex[k + 1] - apex[k]):
                    k += 1
                found[done] = np.sqrt(x * x - 2 * x * apex[k] + lift[k])
                done += 1


def disc_counts(mask: Bools, at: Bools, radius: float) -> Ints:
    """For each pixel of `at`, in row order, the pixels of `mask` with centres within `radius`.

    This is a convolution with a disc, taken as a sum of chords from running totals along rows.
    Totals are 16-bit and wrap around, which leaves their differences right and lets the processor
    add many at once. It is exact and, at the paper's radius, quicker and smaller than an FFT.
    """
    radius *= 1 + 1e-12
    reach = int(radius)
    half_chords = np.sqrt(radius**2 - np.arange(reach + 1) ** 2).astype(np.int64)
    found = np.empty(np.count_nonzero(at), np.int32)
    _sum_chords(_running_totals(mask, reach), at, half_chords, found)
    return found


@kernel
def _running_totals(mask: Bools, reach: int) -> Ints:
    """Column x + reach holds the count left of x, for x from −reach to well past the last."""
    rows, columns = mask.shape
    totals = np.empty((rows, columns + 2 * reach + 1 + _LANES), np.uint16)
    for y in range(rows):
        total = 0
        for x in range(totals.shape[1]):
            if reach < x <= reach + columns:
                total += mask[y, x - reach - 1]
            totals[y, x] = total
    return totals


@kernel
def _sum_chords(totals: Ints, at: Bools, half_chords: Ints, found: Ints) -> None:
    rows, columns = at.shape
    reach = len(half_chords) - 1
    safe_rows = 65535 // (2 * reach + 1)  # whose sum cannot overflow
    partial, whole = np.empty(_STRIP, np.uint16), np.empty(_STRIP, np.int32)
    done = 0
    for y in range(rows):
        x0 = 0
        while x0 < columns:
            if not at[y, x0]:
                x0 += 1
                continue
            width = min(_STRIP, columns - x0)
            while not at[y, x0 + width - 1]:
                width -= 1
            padded = (width + _LANES - 1) // _LANES * _LANES
            whole[:] = 0
            end = min(rows, y + reach + 1)
            for first in range(max(0, y - reach), end, safe_rows):
                partial[:] = 0
                for v in range(first, min(first + safe_rows, end)):
                    half = half_chords[abs(v - y)]
                    # Unsigned indices spare the test for negative ones, which stops vector code.
                    left, right = np.uint64(x0 + reach - half), np.uint64(x0 + reach + half + 1)
                    for x in range(np.uint64(padded)):
                        partial[x] += totals[v, right + x] - totals[v, left + x]
                for x in range(np.uint64(padded)):
                    whole[x] += partial[x]
            for k in range(width):
                if at[y, x0 + k]:
                    found[done] = whole[k]
                    done += 1
            x0 += width
