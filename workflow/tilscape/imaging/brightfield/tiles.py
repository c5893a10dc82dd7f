"""A slide's tissue, a tile at a time, with each cell given to exactly one tile."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from tilscape.base.arrays import Bools, Floats
from tilscape.imaging.brightfield.slides import Box, Rgb, Slide, grid
from tilscape.imaging.brightfield.tissue import Tissue

WORKING_UM, TILE_PIXELS = 0.5, 1024


@dataclass(frozen=True, eq=False)
class Detections:
    """Cells, in µm."""

    xy_um: Floats
    outlines_um: Floats  # (cells, vertices, 2)
    features: dict[str, Floats]
    codes: NDArray[np.integer]  # positions in the detector's `types`

    def where(self, keep: Bools) -> "Detections":
        features = {name: values[keep] for name, values in self.features.items()}
        return Detections(self.xy_um[keep], self.outlines_um[keep], features, self.codes[keep])

    def moved(self, by_um: Floats) -> "Detections":
        return Detections(self.xy_um + by_um, self.outlines_um + by_um, self.features, self.codes)


@dataclass(frozen=True)
class Detector:
    detect: Callable[[Rgb, float], Detections]  # of a picture and its pixel size
    types: tuple[str, ...]
    features: tuple[str, ...]
    context_um: float  # how far from a cell the picture can bear on it


def working_pixel_um(slide: Slide) -> float:
    """0.5 µm, or a whole number of the slide's pixels if that is within 3%, which blurs less."""
    whole = round(WORKING_UM / slide.pixel_um) * slide.pixel_um
    return whole if abs(whole / WORKING_UM - 1) <= 0.03 else WORKING_UM


def tissue_tiles(slide: Slide, tissue: Tissue) -> list[Box]:
    """Working pixels that cover the tissue: the tiles that hold some, each cut down to it."""
    pixel_um = working_pixel_um(slide)
    step = tissue.pixel_um / pixel_um
    tiles = []
    for tile in grid(*slide.size_at(pixel_um), TILE_PIXELS):
        under = tile.scaled(1 / step)
        part = tissue.mask[under.slices]
        if part.any():
            x = _span(part.max(axis=0), under.left, step, tile.left, tile.right)
            y = _span(part.max(axis=1), under.top, step, tile.top, tile.bottom)
            tiles.append(Box(x[0], y[0], x[1], y[1]))
    return tiles


def _span(occupied: Bools, first: int, step: float, low: int, high: int) -> tuple[int, int]:
    """The working pixels under the occupied mask pixels and one more each side, within bounds."""
    used = first + np.flatnonzero(occupied)
    return max(int((used[0] - 1) * step), low), min(math.ceil((used[-1] + 2) * step), high)


def sample_pixels(slide: Slide, tissue: Tissue) -> Rgb:
    """(n, 3): pixels from 64 small patches, spread evenly through the tissue."""
    pixel_um = working_pixel_um(slide)
    inside = np.flatnonzero(tissue.mask[:-1, :-1])
    chosen = np.unique(inside[np.arange(64) * len(inside) // 64]) if len(inside) else inside
    rows, columns = np.unravel_index(chosen, tissue.overview.shape[:2])
    patches = [np.empty((0, 3), np.uint8)]
    for x, y in (
        (np.column_stack([columns, rows]) * tissue.pixel_um / pixel_um).astype(int).tolist()
    ):
        patch = slide.read(Box(x, y, x, y).grown(48, *slide.size_at(pixel_um)), pixel_um)
        patches.append(patch[::2, ::2].reshape(-1, 3))
    return np.concatenate(patches)


def detect_in_tiles(
    slide: Slide, tissue: Tissue, tiles: list[Box], detector: Detector
) -> Iterator[Detections]:
    """Each tile's cells. A tile is read with a margin, and keeps the cells centred in itself."""
    pixel_um = working_pixel_um(slide)
    shapely.prepare(tissue.outline)
    for tile in tiles:
        seen = tile.grown(math.ceil(detector.context_um / pixel_um), *slide.size_at(pixel_um))
        found = detector.detect(slide.read(seen, pixel_um), pixel_um)
        found = found.moved(np.array([seen.left, seen.top]) * pixel_um)
        x, y = (found.xy_um / pixel_um).round(6).T  # so both tiles agree on a centre on the seam
        is_own = (tile.left <= x) & (x < tile.right) & (tile.top <= y) & (y < tile.bottom)
        yield found.where(is_own & shapely.contains_xy(tissue.outline, found.xy_um))
