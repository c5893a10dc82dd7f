"""Compilation of hot loops, with a disk cache that concurrent jobs can share."""

import fcntl
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

from tilscape.base.sources import fingerprint, sources

F = TypeVar("F", bound=Callable)


@cache
def _callees(module: str) -> str:
    return fingerprint(source for source in sources(module) if "@kernel" in source)


class _SharedCache(FunctionCache):
    def _index_key(self, signature: Any, codegen: Any) -> tuple:
        # Numba watches only a kernel's own file, though kernels from other files are built in.
        return (*super()._index_key(signature, codegen), _callees(self._py_func.__module__))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Unlocked, two nodes with different processors can give one file name to different code.
        folder = Path(self.cache_path)
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "kernels.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            super().save_overload(signature, compiled)


def kernel(function: F) -> F:
    """Compile on first use and cache on disk. Division by zero follows NumPy."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _SharedCache(function)
    return cast(F, compiled)
