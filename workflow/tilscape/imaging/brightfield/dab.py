"""Cells in IHC: those stained with DAB, and the counterstained nuclei among them."""

from functools import partial

import cv2
import numpy as np

from tilscape.base.arrays import Bools, Floats
from tilscape.config.imaging import DabSettings, NucleusSettings
from tilscape.imaging.brightfield.blobs import RADII_OF_CONTEXT, best_apart, find_blobs
from tilscape.imaging.brightfield.nuclei import shape_features
from tilscape.imaging.brightfield.objects import Objects, joined
from tilscape.imaging.brightfield.slides import Rgb
from tilscape.imaging.brightfield.stains import Plane, Stains
from tilscape.imaging.brightfield.symmetry import disc
from tilscape.imaging.brightfield.tiles import Detections, Detector

_FEATURES = ("nuclear_area_um2", "eccentricity", "axis_ratio", "mean_hematoxylin", "mean_dab")
# Hematoxylin fills in the middle of a cell with a stained membrane, and dense DAB is so near
# black that deconvolution gives part of it to hematoxylin.
_CELL_STAIN = np.array([[0.5, 1.0]])
_PALEST_NUCLEUS, _GRANULE_UM, _SURROUND_UM = 0.3, 1.0, 2.0
_RIM_UM = (0, 0.5, 1, 1.5, 2)


def _is_brown(density: Floats, around: Floats, settings: DabSettings) -> Bools:
    return density >= np.maximum(settings.min_density, around + settings.min_excess)


def _filled_cells(amounts: Plane, pixel_um: float, settings: DabSettings) -> Objects:
    """Cells that are brown throughout, once small granules are removed."""
    stain = cv2.transform(amounts, _CELL_STAIN)
    stain = cv2.morphologyEx(stain, cv2.MORPH_OPEN, disc(round(_GRANULE_UM / pixel_um)))
    radii = [radius / pixel_um for radius in settings.radii_um]
    cells = find_blobs(stain, radii, settings.min_excess / 2, settings.min_density)
    inside = cells.mean(cells.values(amounts)[:, 1])
    around = np.median(cells.along_edge(amounts, _SURROUND_UM / pixel_um)[..., 1], axis=1)
    is_brown = _is_brown(inside, around, settings)
    return cells.where(is_brown & (cells.sizes * pixel_um**2 >= settings.min_area_um2))


def _has_stained_rim(nuclei: Objects, dab: Plane, pixel_um: float, settings: DabSettings) -> Bools:
    """A thin stained membrane around three quarters of a nucleus, which a mean would dilute."""
    rim = np.max([nuclei.along_edge(dab, beyond / pixel_um) for beyond in _RIM_UM], axis=0)
    around = np.median(nuclei.along_edge(dab, (_RIM_UM[-1] + _SURROUND_UM) / pixel_um), axis=1)
    is_large = np.pi * (nuclei.radii.mean(axis=1) * pixel_um + 1) ** 2 >= settings.min_area_um2
    return is_large & _is_brown(np.percentile(rim, 25, axis=1), around, settings)


def _detect(
    rgb: Rgb, pixel_um: float, stains: Stains, dab: DabSettings, settings: NucleusSettings
) -> Detections:
    amounts = stains.amounts(rgb)
    filled = _filled_cells(amounts, pixel_um, dab)
    radii = [radius / pixel_um for radius in settings.radii_um]
    nuclei = find_blobs(amounts[..., 0].copy(), radii, settings.min_contrast, _PALEST_NUCLEUS)
    cells = joined([filled, nuclei])
    is_filled = np.arange(len(cells.sizes)) < len(filled.sizes)
    is_positive = is_filled | _has_stained_rim(cells, amounts[..., 1], pixel_um, dab)
    hematoxylin, brown = map(cells.mean, cells.values(amounts).T)
    features = shape_features(cells, pixel_um)
    features |= {"mean_hematoxylin": hematoxylin, "mean_dab": brown}
    codes = np.where(is_positive, 0, 1)
    found = Detections(cells.centres * pixel_um, cells.outlines() * pixel_um, features, codes)
    # The nucleus of a filled cell is no second cell, and a speck of dense DAB is no nucleus.
    is_distinct = is_filled | best_apart(cells, is_filled.astype(float))
    return found.where(is_distinct & (is_positive | (brown < dab.min_density)))


def dab_detector(stains: Stains, dab: DabSettings, nuclei: NucleusSettings) -> Detector:
    """Cells named `positive` or `negative`."""
    context_um = RADII_OF_CONTEXT * max(*dab.radii_um, *nuclei.radii_um)
    detect = partial(_detect, stains=stains, dab=dab, settings=nuclei)
    return Detector(detect, ("positive", "negative"), _FEATURES, context_um)
