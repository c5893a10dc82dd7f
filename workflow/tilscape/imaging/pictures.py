"""Laying out an overlay: panels in rows, over a legend."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont, ImageOps

from tilscape.base.files import aside

Colour = tuple[int, int, int]
PANEL, _GAP, _LINE = 720, 6, 26
# Bright enough to show on dark nuclei. The first two differ for every kind of colour vision.
_COLOURS: tuple[Colour, ...] = (
    (255, 214, 0),
    (0, 190, 255),
    (255, 90, 40),
    (60, 220, 130),
    (240, 130, 255),
    (90, 100, 255),
    (235, 235, 235),
    (170, 120, 50),
    (0, 135, 130),
    (190, 30, 100),
)


def class_colours(classes: Sequence[str]) -> list[Colour]:
    return list(islice(cycle(_COLOURS), len(classes)))


@cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 16)


def fitted(picture: Image.Image, how: Image.Resampling = Image.Resampling.BICUBIC) -> Image.Image:
    """The picture with its longer side that of a panel."""
    scale = PANEL / max(picture.size)
    width, height = (max(round(side * scale), 1) for side in picture.size)
    return picture.resize((width, height), how)


def labelled(picture: Image.Image, text: str, at: tuple[float, float] = (5, 3)) -> Image.Image:
    """The picture, with text drawn on it that shows on any ground."""
    ImageDraw.Draw(picture).text(at, text, "black", _font(), stroke_width=2, stroke_fill="white")
    return picture


def _legend(entries: Mapping[str, Colour], width: int) -> Image.Image:
    picture = Image.new("RGB", (width, _LINE * len(entries)), "white")
    draw, x, y = ImageDraw.Draw(picture), 0, 0
    for text, colour in entries.items():
        length = 44 + int(_font().getlength(text))
        if x and x + length > width:
            x, y = 0, y + _LINE
        draw.rectangle((x + 2, y + 4, x + 18, y + 20), colour, "black")
        labelled(picture, text, (x + 24, y + 3))
        x += length
    return picture.crop((0, 0, width, y + _LINE))


def _joined(panels: Sequence[Image.Image], axis: int) -> Image.Image:
    """Panels side by side (axis 0) or one under another (axis 1)."""
    size = [max(panel.size[i] for panel in panels) for i in (0, 1)]
    size[axis] = sum(panel.size[axis] + _GAP for panel in panels) - _GAP
    picture, corner = Image.new("RGB", (size[0], size[1]), "white"), [0, 0]
    for panel in panels:
        corner[1 - axis] = (size[1 - axis] - panel.size[1 - axis]) // 2
        picture.paste(panel, (corner[0], corner[1]))
        corner[axis] += panel.size[axis] + _GAP
    return picture


def save_overlay(
    path: Path, rows: Sequence[Sequence[Image.Image]], legend: Mapping[str, Colour]
) -> None:
    strips = [_joined(row, 0) for row in rows if row]
    width = max(PANEL, *(strip.width for strip in strips))
    picture = ImageOps.expand(_joined([*strips, _legend(legend, width)], 1), _GAP, "white")
    with aside(path) as partial:
        picture.save(partial, quality=80, subsampling=0)
