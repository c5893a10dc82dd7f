"""Reading any part of a slide at any pixel size, without holding the slide in memory."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openslide
import pyvips
from numpy.typing import NDArray
from PIL import Image

from tilscape.base.errors import InputError
from tilscape.base.text import require_file
from tilscape.imaging.errors import no_pixel_size

Rgb = NDArray[np.uint8]  # (..., 3)
FINEST_UM, COARSEST_UM = 0.05, 1.1  # beyond the latter a lymphocyte is under five pixels wide
_SLIDE_ERRORS = (openslide.OpenSlideError, pyvips.Error)

pyvips.cache_set_max(0)  # its cache would serve an old image after the file is replaced


@dataclass(frozen=True)
class Box:
    """Pixels [left, right) × [top, bottom)."""

    left: int
    top: int
    right: int
    bottom: int

    def grown(self, margin: int, width: int, height: int) -> "Box":
        """This box with a margin, cut to an image of the given size."""
        left, top = max(self.left - margin, 0), max(self.top - margin, 0)
        return Box(left, top, min(self.right + margin, width), min(self.bottom + margin, height))

    def scaled(self, factor: float) -> "Box":
        """The least box that covers this one, on a grid with `factor` times as many pixels."""
        left, top = int(self.left * factor), int(self.top * factor)
        return Box(left, top, math.ceil(self.right * factor), math.ceil(self.bottom * factor))

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


@dataclass(frozen=True)
class Level:
    """One resolution of a slide."""

    width: int
    height: int
    downsample: float
    read: Callable[[Box], Image.Image]


@dataclass(frozen=True)
class Slide:
    path: Path
    pixel_um: float
    levels: tuple[Level, ...]  # finest first

    def size_at(self, pixel_um: float) -> tuple[int, int]:
        """Width and height in whole pixels of this size."""
        scale, full = self.pixel_um / pixel_um, self.levels[0]
        return max(int(full.width * scale + 1e-6), 1), max(int(full.height * scale + 1e-6), 1)

    def read(self, box: Box, pixel_um: float) -> Rgb:
        """A box of the grid with this pixel size. Boxes that overlap agree, but for rounding."""
        wanted = pixel_um / self.pixel_um
        fine_enough = [level for level in self.levels if level.downsample <= wanted * 1.01]
        level = (fine_enough or self.levels[:1])[-1]
        step = wanted / level.downsample
        left, top = box.left * step, box.top * step
        right, bottom = min(box.right * step, level.width), min(box.bottom * step, level.height)
        source = box.scaled(step).grown(math.ceil(2 * max(step, 1)), level.width, level.height)
        try:
            image = level.read(source)
        except _SLIDE_ERRORS as error:
            raise _unreadable(self.path, error) from error
        within = (left - source.left, top - source.top, right - source.left, bottom - source.top)
        return np.asarray(image.resize(box.size, Image.Resampling.BICUBIC, within))


def open_slide(path: Path, pixel_um: float | None) -> Slide:
    """Open a slide, at the pixel size given or else the one that the file states."""
    require_file(path, math.inf)
    try:
        reader = _pyramid if openslide.OpenSlide.detect_format(path) else _flat_image
        levels, stated_um = reader(path)
    except _SLIDE_ERRORS as error:
        raise _unreadable(path, error) from error
    # Most images state a printer's resolution, such as 72 dots an inch, which is no pixel size.
    pixel_um = pixel_um or (stated_um if 0 < stated_um < 10 else None)
    if pixel_um is None:
        raise no_pixel_size(path)
    if not FINEST_UM <= pixel_um <= COARSEST_UM:
        raise InputError(
            f"{path}: its pixels are {pixel_um:g} µm, and cells can be found only at "
            f"{FINEST_UM} to {COARSEST_UM} µm. Check the pixel size, or scan at 10× or more."
        )
    return Slide(path, pixel_um, levels)


def _pyramid(path: Path) -> tuple[tuple[Level, ...], float]:
    slide = openslide.OpenSlide(path)

    def level(index: int) -> Level:
        downsample = slide.level_downsamples[index]

        def read(box: Box) -> Image.Image:
            corner = round(box.left * downsample), round(box.top * downsample)
            region = slide.read_region(corner, index, box.size)
            on_white = Image.new("RGB", box.size, "white")  # unscanned parts are transparent
            on_white.paste(region, mask=region)
            return on_white

        return Level(*slide.level_dimensions[index], downsample, read)

    stated_um = float(slide.properties.get(openslide.PROPERTY_NAME_MPP_X, 0))
    return tuple(map(level, range(slide.level_count))), stated_um


def _flat_image(path: Path) -> tuple[tuple[Level, ...], float]:
    """PNG, JPEG or untiled TIFF. libvips unpacks a large one to a temporary file."""
    image = pyvips.Image.new_from_source(
        pyvips.Source.new_from_file(str(path)), "", fail_on="error"
    )
    if image.bands < 3:
        raise InputError(f"{path} is not a colour image, so its stains cannot be told apart.")
    image = image.colourspace("srgb")
    if image.hasalpha():
        image = image.flatten(background=255)

    def read(box: Box) -> Image.Image:
        return Image.fromarray(image.crop(box.left, box.top, *box.size).numpy()[..., :3])

    return (Level(image.width, image.height, 1, read),), 1000 / max(image.xres, 1)


def _unreadable(path: Path, error: Exception) -> InputError:
    cause = " ".join(str(error).split())
    return InputError(f"{path} is damaged, or is not an SVS, TIFF, PNG or JPEG image ({cause}).")


def grid(width: int, height: int, side: int) -> list[Box]:
    """Square tiles that cover an image, row by row."""
    return [
        Box(left, top, min(left + side, width), min(top + side, height))
        for top in range(0, height, side)
        for left in range(0, width, side)
    ]


def read_whole(slide: Slide, pixel_um: float) -> Rgb:
    """The whole slide at a coarse pixel size, read a piece at a time."""
    width, height = slide.size_at(pixel_um)
    whole = np.empty((height, width, 3), np.uint8)
    for box in grid(width, height, max(int(4096 * slide.pixel_um / pixel_um), 1)):
        whole[box.slices] = slide.read(box, pixel_um)
    return whole
