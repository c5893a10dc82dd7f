"""Telling tissue from glass on a small picture of the whole slide."""

import math
from dataclasses import dataclass

import contourpy
import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Bools, Floats
from tilscape.config.imaging import TissueSettings
from tilscape.imaging.brightfield.slides import Rgb, Slide, read_whole
from tilscape.imaging.brightfield.stains import WHITE, is_ink
from tilscape.imaging.brightfield.symmetry import disc

OVERVIEW_UM, MOST_OVERVIEW_PIXELS, CLOSING_UM = 4.0, 16_000_000, 8.0


@dataclass(frozen=True, eq=False)
class Tissue:
    overview: Rgb
    pixel_um: float  # of `overview` and `mask`
    mask: Bools
    outline: BaseGeometry  # in µm
    glass: Floats  # its red, green and blue


def find_tissue(slide: Slide, settings: TissueSettings, drop_ink: bool) -> Tissue:
    """Whatever is darker than glass in any colour, but for black and, if asked, coloured ink."""
    full = slide.levels[0]
    frame = shapely.box(0, 0, full.width * slide.pixel_um, full.height * slide.pixel_um)
    pixel_um = max(OVERVIEW_UM, math.sqrt(frame.area / MOST_OVERVIEW_PIXELS))
    overview = read_whole(slide, pixel_um)
    glass = glass_colour(overview)
    stained = (overview < glass * math.exp(-settings.min_density)).any(axis=2)
    mask = _tidied(stained & ~_pen_marks(overview, drop_ink), pixel_um, settings)
    mask = np.pad(mask, (0, 1), mode="edge")  # for the part of a pixel at the far edges
    return Tissue(overview, pixel_um, mask, _outline(mask, pixel_um, frame), glass)


def glass_colour(overview: Rgb) -> Floats:
    """The colour of the brightest even grey, since tissue is uneven; with none, of the brightest.

    Pure white comes second, because scanners also fill unscanned parts with it.
    """
    darkest = overview.min(axis=2)
    is_even = cv2.morphologyEx(darkest, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) <= 6
    is_glass = is_even & (darkest > 190) & (np.ptp(overview, axis=2) < 20)
    for chosen in (is_glass & (darkest < 255), is_glass):
        if chosen.mean() >= 0.02:
            return np.percentile(overview[chosen], 90, axis=0)
    return np.maximum(np.percentile(overview, 99, axis=(0, 1)), WHITE)


def _pen_marks(overview: Rgb, coloured: bool) -> Bools:
    """Strokes at least three pixels wide, with the blurred fringe around them."""
    is_black = (overview.max(axis=2) < 100) & (np.ptp(overview, axis=2) < 10)
    is_pen = is_black | is_ink(overview) if coloured else is_black
    return cv2.dilate(cv2.erode(is_pen.view(np.uint8), disc(1.5)), disc(3)) > 0


def _tidied(mask: Bools, pixel_um: float, settings: TissueSettings) -> Bools:
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc(CLOSING_UM / pixel_um)) > 0
    filled = ~_without_specks(~closed, settings.min_hole_um2 / pixel_um**2)
    return _without_specks(filled, settings.min_area_um2 / pixel_um**2)


def _without_specks(mask: Bools, least_pixels: float) -> Bools:
    """Nothing that covers half the image is a speck, however small the image is."""
    pieces = np.asarray(cv2.connectedComponents(mask.view(np.uint8), connectivity=4)[1], np.int32)
    return mask & (np.bincount(pieces.ravel()) >= min(least_pixels, mask.size / 2))[pieces]


def _outline(mask: Bools, pixel_um: float, frame: BaseGeometry) -> BaseGeometry:
    # The edge is repeated so that tissue which leaves the image keeps its corners.
    padded = np.pad(mask, 1, mode="edge").astype(float)
    contours = contourpy.contour_generator(z=padded, fill_type="OuterOffset").filled(0.5, 2)
    pieces = []
    for points, offsets in zip(*contours, strict=True):
        shell, *holes = np.split((points - 0.5) * pixel_um, offsets[1:-1])
        pieces.append(shapely.Polygon(shell, holes))
    simple = shapely.MultiPolygon(pieces).simplify(pixel_um / 2)
    return shapely.make_valid(simple, method="structure", keep_collapsed=False) & frame
