"""The picture by which to judge a slide's cells: the whole slide, and four close-ups."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from tilscape.base.arrays import Floats
from tilscape.base.seeds import stream
from tilscape.base.units import UM2_PER_MM2
from tilscape.imaging.brightfield.slides import Box, Slide, read_whole
from tilscape.imaging.brightfield.tiles import Detections
from tilscape.imaging.brightfield.tissue import Tissue
from tilscape.imaging.pictures import PANEL, class_colours, fitted, labelled, save_overlay

FIELDS, FIELD_UM = 4, 125
_FIELD_PIXELS = PANEL // 2
_MARK = (0, 150, 60)


@dataclass(frozen=True, eq=False)
class _Field:
    lot: float  # the lowest lots are shown
    centre_um: Floats
    cells: Detections  # of one tile


class Overlay:
    """Gathers what the picture needs as tiles go by, in memory that does not grow."""

    def __init__(self, slide: Slide, tissue: Tissue, types: tuple[str, ...]) -> None:
        self._slide, self._tissue, self._types = slide, tissue, types
        self._colours = class_colours(types)
        self._panel_um = max(slide.size_at(slide.pixel_um)) * slide.pixel_um / PANEL
        is_small = self._panel_um < tissue.pixel_um
        whole = read_whole(slide, self._panel_um) if is_small else tissue.overview
        self._whole = fitted(Image.fromarray(whole))
        self._counts = np.zeros((self._whole.height, self._whole.width, len(types)), np.float32)
        self._fields: list[_Field] = []
        self._random = stream(0, "close-ups")

    def add(self, found: Detections) -> None:
        if not len(found.codes):
            return
        x, y = np.minimum(found.xy_um // self._panel_um, np.array(self._whole.size) - 1).T
        np.add.at(self._counts, (y.astype(int), x.astype(int), found.codes), 1)
        # Close-ups lie around cells drawn at random, so they show no more than the usual quality.
        # Each is moved to where the tile's cells fill it.
        lots = self._random.random(len(found.codes))
        low, high = found.xy_um.min(axis=0) + FIELD_UM / 2, found.xy_um.max(axis=0) - FIELD_UM / 2
        middle = (low + high) / 2
        centre_um = found.xy_um[lots.argmin()].clip(
            np.minimum(low, middle), np.maximum(high, middle)
        )
        fields = [*self._fields, _Field(lots.min(), centre_um, found)]
        self._fields = sorted(fields, key=lambda field: field.lot)[:FIELDS]

    def save(self, path: Path) -> None:
        totals = self._counts.sum(axis=(0, 1), dtype=float)
        legend = [f"{name} ({n:,.0f})" for name, n in zip(self._types, totals, strict=True)]
        close_ups = [self._close_up(field, i) for i, field in enumerate(self._fields, 1)]
        rows = [[self._outlined_slide(), self._cell_map()], close_ups]
        save_overlay(path, rows, dict(zip(legend, self._colours, strict=True)))

    def _outlined_slide(self) -> Image.Image:
        mask = Image.fromarray(self._tissue.mask[:-1, :-1]).convert("L").resize(self._whole.size)
        inside = (np.asarray(mask) > 127).astype(np.uint8)
        pixels = np.array(self._whole)
        pixels[cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0] = _MARK
        picture = Image.fromarray(pixels)
        for number, field in enumerate(self._fields, 1):
            x, y = field.centre_um / self._panel_um
            half = max(FIELD_UM / 2 / self._panel_um, 3)
            ImageDraw.Draw(picture).rectangle((x - half, y - half, x + half, y + half), None, 0, 2)
            labelled(picture, str(number), (x - half, max(y - half - 22, 0)))
        width_mm = picture.width * self._panel_um / 1e3
        area_mm2 = self._tissue.outline.area / UM2_PER_MM2
        return labelled(picture, f"{width_mm:.3g} mm wide; tissue {area_mm2:.3g} mm²")

    def _cell_map(self) -> Image.Image:
        """Each cell is a dot; where dots fall together, their colours mix."""
        side = min(max(round(7 / self._panel_um), 1), 9)
        counts = cv2.boxFilter(self._counts, -1, (side, side), normalize=False)
        counts = counts.reshape(self._counts.shape)
        total = counts.sum(axis=2, keepdims=True)
        mixed = counts @ np.array(self._colours, np.float32) / np.maximum(total, 1)
        ground = np.asarray(self._whole.convert("L"))[..., None] // 4
        return labelled(
            Image.fromarray(np.where(total > 0.5, mixed, ground).astype(np.uint8)), "cells"
        )

    def _close_up(self, field: _Field, number: int) -> Image.Image:
        pixel_um = min(FIELD_UM, PANEL * self._panel_um) / _FIELD_PIXELS
        size = np.array(self._slide.size_at(pixel_um))
        half = _FIELD_PIXELS // 2
        x, y = np.minimum(field.centre_um / pixel_um, size - half).astype(int).clip(half).tolist()
        box = Box(x, y, x, y).grown(half, *size.tolist())
        picture = Image.fromarray(self._slide.read(box, pixel_um))
        draw = ImageDraw.Draw(picture)
        cells = field.cells.where(np.abs(field.cells.xy_um - field.centre_um).max(1) < FIELD_UM)
        rings = cells.outlines_um / pixel_um - (box.left + 0.5, box.top + 0.5)
        for ring, code in zip(rings, cells.codes, strict=True):
            draw.line([*map(tuple, ring), tuple(ring[0])], self._colours[code], 2)
        return labelled(picture, f"{number}: {picture.width * pixel_um:.0f} µm wide")
