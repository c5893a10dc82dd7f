"""Compilation of hot loops."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable)


def kernel(function: F) -> F:
    """Compile on first use and cache on disk. Division by zero follows NumPy."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
