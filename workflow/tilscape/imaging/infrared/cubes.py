"""ENVI and Agilent cubes, read a block of pixels at a time."""

import math
import struct
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import agilent_format
import numpy as np
import spectral
from numpy.typing import NDArray

from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError
from tilscape.base.text import require_file
from tilscape.config.imaging import cube_companions

BLOCK_VALUES = 16_000_000
Place = tuple[slice, slice]
Block = tuple[Place, NDArray]  # rows and columns of the image; (rows, columns, bands) of absorbance
_DAMAGE = (spectral.SpyException, OSError, ValueError, IndexError, KeyError, struct.error)


@dataclass(frozen=True, eq=False)
class Cube:
    """The first row is the image's top."""

    path: Path
    shape: tuple[int, int]
    wavenumbers_per_cm: Floats
    pixel_um: float | None
    blocks: Callable[[], Iterator[Block]]


def open_cube(path: Path) -> Cube:
    """An Agilent mosaic (.dmt), an Agilent tile (.dat beside .bsp), or ENVI data or its header."""
    require_file(path, math.inf)
    companions = cube_companions(path)
    by_suffix = {file.suffix.lower(): file for file in companions}
    try:
        if path.suffix.lower() == ".dmt" and companions:
            return _mosaic(path, companions)
        if path.suffix.lower() == ".hdr" and len(companions) == 1:
            return _envi(path, path, companions[0])
        if path.suffix == ".dat" and ".bsp" in by_suffix:
            return _tile(path)
        if ".hdr" in by_suffix:
            return _envi(path, by_suffix[".hdr"], path)
    except _DAMAGE as error:
        raise InputError(f"{path} cannot be read as an infrared cube: {error}") from error
    raise InputError(
        f"{path} is no cube, or its other files are missing or ambiguous. Name an ENVI data file "
        "beside its .hdr, an Agilent .dat beside its .bsp, or a .dmt beside its .dmd tiles."
    )


def _envi(path: Path, header: Path, data: Path) -> Cube:
    with warnings.catch_warnings(action="ignore"):  # about capitals in the header's keys
        image = spectral.envi.open(str(header), str(data))
    image.fid.close()
    rows, columns, bands = image.shape
    if len(image.bands.centers or ()) != bands:
        raise ValueError("the header must list each band's wavenumber under `wavelength`.")
    if data.stat().st_size < image.offset + rows * columns * bands * image.sample_size:
        raise ValueError(f"{data.name} is shorter than its header says.")
    step = max(BLOCK_VALUES // (columns * bands), 1)

    def blocks() -> Iterator[Block]:
        for top in range(0, rows, step):
            # Mapped afresh for each block, so that the pages already read leave memory.
            values = image.open_memmap(interleave="bip")[top : top + step].astype(np.float32)
            values[values == float(image.metadata.get("data ignore value", "nan"))] = np.nan
            yield (slice(top, top + step), slice(0, columns)), values / image.scale_factor

    size = image.metadata.get("pixel size", [""])
    pixel_um = float(size[0]) if size[-1].lower().endswith("micrometers") else None
    return Cube(path, (rows, columns), np.array(image.bands.centers), pixel_um, blocks)


def _agilent_pixel_um(info: dict) -> float | None:
    """Without the aggregation, the detector's pixel size says nothing of the image's."""
    return info["FPA Pixel Size"] * info.get("PixelAggregationSize", 0) or None


def _tile(path: Path) -> Cube:
    tile = agilent_format.agilentImage(path, MAT=True)
    block = (slice(None), slice(None)), tile.data
    pixel_um = _agilent_pixel_um(tile.info)
    return Cube(
        path, tile.data.shape[:2], np.array(tile.wavenumbers), pixel_um, lambda: iter([block])
    )


def _mosaic(path: Path, files: list[Path]) -> Cube:
    mosaic = agilent_format.agilentMosaicTiles(path)
    if len(files) != mosaic.tiles.size or len({file.stat().st_size for file in files}) > 1:
        raise ValueError("some of its .dmd tiles are missing or cut short.")
    side = mosaic.info["fpasize"]

    def blocks() -> Iterator[Block]:
        for (x, y), load in np.ndenumerate(mosaic.tiles):
            # Tiles are numbered from the top, but the rows within one from the bottom.
            yield (slice(y * side, (y + 1) * side), slice(x * side, (x + 1) * side)), load()[::-1]

    shape = mosaic.tiles.shape[1] * side, mosaic.tiles.shape[0] * side
    return Cube(path, shape, np.array(mosaic.wavenumbers), _agilent_pixel_um(mosaic.info), blocks)
