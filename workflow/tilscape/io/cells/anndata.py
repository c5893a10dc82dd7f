"""AnnData: `obs`, `obsm["spatial"]` as `spatial_x` and `spatial_y`, and the markers of `X`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tilscape.base.errors import InputError
from tilscape.io.cells.table import Table, require_few_cells

_BLOCK = 1 << 24


def _plain(dataset: Any) -> np.ndarray:
    return dataset.asstr()[...] if dataset.dtype.kind in "OS" else dataset[...]


def _frame_column(frame: str, name: str, file: Any) -> pa.Array:
    node = file[frame][name]
    if hasattr(node, "keys") and "mask" in node:
        return pa.array(_plain(node["values"]), mask=node["mask"][...])
    if hasattr(node, "keys"):
        codes, categories = node["codes"][...], _frame_column(node.name, "categories", file)
    elif "categories" in node.attrs:  # as written before AnnData 0.8
        codes, categories = node[...], pa.array(_plain(file[node.attrs["categories"]]))
    else:
        return pa.array(_plain(node))
    return categories.take(pa.array(codes, mask=codes < 0))


def _spatial(axis: int, file: Any) -> pa.Array:
    return pa.array(file["obsm/spatial"][:, axis])


def _marker(column: int, file: Any) -> pa.Array:
    matrix = file["X"]
    if not hasattr(matrix, "keys"):
        return pa.array(matrix[:, column])
    starts, values = matrix["indptr"][...], np.zeros(matrix.attrs["shape"][0], matrix["data"].dtype)
    if matrix.attrs["encoding-type"] == "csc_matrix":
        own = slice(starts[column], starts[column + 1])
        values[matrix["indices"][own]] = matrix["data"][own]
        return pa.array(values)
    for first in range(0, starts[-1], _BLOCK):
        block = slice(first, first + _BLOCK)
        at = np.flatnonzero(matrix["indices"][block] == column)
        values[np.searchsorted(starts, first + at, "right") - 1] = matrix["data"][block][at]
    return pa.array(values)


def _readers(file: Any) -> dict[str, Callable[[Any], pa.Array]]:
    obs = file["obs"]
    readers = {name: partial(_frame_column, "obs", name) for name in obs.attrs["column-order"]}
    readers.setdefault("cell_id", partial(_frame_column, "obs", obs.attrs["_index"]))
    if "obsm/spatial" in file:
        readers |= {"spatial_x": partial(_spatial, 0), "spatial_y": partial(_spatial, 1)}
    if "X" in file:
        markers = _frame_column("var", file["var"].attrs["_index"], file).to_pylist()
        for column, name in enumerate(markers):
            readers.setdefault(name, partial(_marker, column))
    return readers  # type: ignore[return-value]


def _with_file(path: Path, work: Callable[[Any], Any]) -> Any:
    try:
        import h5py
    except ImportError:
        raise InputError(f"{path} needs the h5ad extra: pip install h5py") from None
    try:
        with h5py.File(path) as file:
            return work(file)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is HDF5, but not AnnData 0.7 or later ({error}).") from error


def open_anndata(path: Path) -> Table:
    """The table of an .h5ad file."""
    readers = _with_file(path, _readers)
    names, count = list(readers), len(_with_file(path, readers["cell_id"]))
    require_few_cells(path, count)

    def read(positions: Sequence[int]) -> list[pa.Array]:
        return _with_file(path, lambda file: [readers[names[i]](file) for i in positions])

    return Table(str(path), names, read, () if count else None, container="AnnData")
