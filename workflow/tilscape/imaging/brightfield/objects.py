"""Objects as lists of pixels, and their shapes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.jit import kernel

_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_NUDGE = 1e-6  # so that rounding, which differs by tile, does not pick the pixel on a border


@dataclass(frozen=True, eq=False)
class Objects:
    """Objects in one tile, none of them empty. Lengths are in pixels."""

    shape: tuple[int, int]  # of the tile
    pixels: Ints  # flat indices, object after object
    sizes: Ints

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def owners(self) -> Ints:
        """The object of each entry of `pixels`."""
        return np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)

    def where(self, keep: Bools) -> "Objects":
        return Objects(self.shape, self.pixels[np.repeat(keep, self.sizes)], self.sizes[keep])

    def values(self, image: NDArray) -> NDArray:
        """The image at every entry of `pixels`."""
        return image.reshape(-1, *image.shape[2:]).take(self.pixels, axis=0)

    def mean(self, values: NDArray) -> Floats:
        """Each object's mean of values that are given for every entry of `pixels`."""
        return np.add.reduceat(values, self.starts, dtype=np.float64) / self.sizes

    @cached_property
    def _x_and_y(self) -> tuple[Ints, Ints]:
        y = self.pixels // self.shape[1]
        return (self.pixels - y * self.shape[1]).astype(np.int64), y.astype(np.int64)

    @cached_property
    def centres(self) -> Floats:
        """(x, y), where the middle of the first pixel is (0.5, 0.5)."""
        return np.column_stack([self.mean(v) for v in self._x_and_y]) + 0.5

    @cached_property
    def semi_axes(self) -> tuple[Floats, Floats]:
        """Major and minor radius of the ellipse with the same second moments."""
        x, y = self._x_and_y
        mean_x, mean_y = (self.centres - 0.5).T
        xx, yy = self.mean(x * x) - mean_x**2 + 1 / 12, self.mean(y * y) - mean_y**2 + 1 / 12
        spread = np.hypot((xx - yy) / 2, self.mean(x * y) - mean_x * mean_y)
        return 2 * np.sqrt((xx + yy) / 2 + spread), 2 * np.sqrt((xx + yy) / 2 - spread)

    @property
    def ellipse_fit(self) -> Floats:
        """Area over that of the ellipse with the same moments: 1 for an ellipse, else less."""
        major, minor = self.semi_axes
        return self.sizes / (np.pi * major * minor)

    @cached_property
    def radii(self) -> Floats:
        """(objects, 16): how far each object reaches from its centre in each of `DIRECTIONS`."""
        radii = np.zeros((len(self.sizes), len(DIRECTIONS)))
        _reach(self.pixels, self.sizes, self.centres, np.zeros(self.shape, np.int32), radii)
        return radii

    def outlines(self, beyond: float = 0) -> Floats:
        """(objects, 16, 2): a ring of points on each object's edge, or `beyond` pixels past it."""
        return self.centres[:, None] + (self.radii + beyond)[..., None] * DIRECTIONS

    def along_edge(self, image: NDArray, beyond: float) -> NDArray:
        """The image's values on `outlines(beyond)`."""
        x, y = np.moveaxis((self.outlines(beyond) + _NUDGE).astype(np.int32), -1, 0)
        return image[y.clip(0, self.shape[0] - 1), x.clip(0, self.shape[1] - 1)]


def joined(parts: list[Objects]) -> Objects:
    """The objects of one tile, found in several passes, as one set."""
    pixels = np.concatenate([part.pixels for part in parts])
    return Objects(parts[0].shape, pixels, np.concatenate([part.sizes for part in parts]))


@kernel
def _reach(
    pixels: NDArray, sizes: NDArray, centres: NDArray, owner: NDArray, radii: NDArray
) -> None:
    rows, columns = owner.shape
    start = 0
    for i in range(len(sizes)):
        for p in range(start, start + sizes[i]):
            owner[pixels[p] // columns, pixels[p] % columns] = i + 1
        start += sizes[i]
        for d in range(len(DIRECTIONS)):
            radius = 0.75
            while True:
                x = centres[i, 0] + radius * DIRECTIONS[d, 0] + _NUDGE
                y = centres[i, 1] + radius * DIRECTIONS[d, 1] + _NUDGE
                if not (0 <= x < columns and 0 <= y < rows):
                    break
                if owner[int(y), int(x)] != i + 1:
                    break
                radius += 0.5
            radii[i, d] = radius - 0.25
