"""Separating stains by their colours."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Bools, Floats
from tilscape.imaging.brightfield.slides import Rgb

Plane = NDArray[Any]  # of float32; OpenCV's own annotations say no more than this

# Optical density of red, green and blue for a unit of each stain, a stain a row.
REFERENCE_HE = np.array([[0.5626, 0.7201, 0.4062], [0.2159, 0.8012, 0.5581]])
REFERENCE_PEAKS = np.array([1.9705, 1.0308])
HEMATOXYLIN_DAB = np.array([[0.650, 0.704, 0.286], [0.268, 0.570, 0.776]])  # Ruifrok and Johnston
WHITE = 240.0


@dataclass(frozen=True, eq=False)
class Stains:
    """How one slide's colours turn into amounts of two stains."""

    glass: Floats  # red, green and blue where there is no tissue
    unmixing: Floats  # (2, 3): stains from optical densities

    def amounts(self, rgb: Rgb) -> Plane:
        """(rows, columns, 2): hematoxylin, then eosin or DAB."""
        table = optical_density(np.arange(256)[:, None, None], self.glass).astype(np.float32)
        return cv2.transform(cv2.LUT(rgb, table), self.unmixing)


def optical_density(rgb: NDArray, glass: Floats) -> Floats:
    """−ln((I + 1) / (glass + 1)), which is proportional to the amount of stain."""
    return -np.log((rgb + 1.0) / (glass + 1))


def is_ink(rgb: Rgb) -> Bools:
    """Green or blue marking ink. Both stains of H&E absorb green more than red."""
    return rgb[..., 1].astype(np.int16) - rgb[..., 0] > 20


def macenko(pixels: Rgb, glass: Floats) -> Stains:
    """Hematoxylin and eosin of a slide, scaled so that their 99th percentiles are the reference's.

    The stains are the 1st and 99th percentiles of angle in the plane of the two leading principal
    components of optical density (Macenko et al. 2009). With too few stained pixels, or two
    directions under 5° apart, the reference's stains stand in. Gain is at most 3, so that a
    slide with almost no nuclei does not have its noise taken for them.
    """
    density = optical_density(pixels[~is_ink(pixels)], glass)
    stained = density[(density >= 0.15).all(axis=1)]
    if len(stained) < 100:
        return Stains(glass, np.linalg.pinv(REFERENCE_HE.T))
    vectors = _extreme_directions(stained)
    if vectors[0] @ vectors[1] > np.cos(np.radians(5)):
        vectors = REFERENCE_HE
    unmixing = np.linalg.pinv(vectors.T)
    peaks = np.percentile(density @ unmixing.T, 99, axis=0)
    gain = REFERENCE_PEAKS / np.maximum(peaks, REFERENCE_PEAKS / 3)
    return Stains(glass, unmixing * gain[:, None])


def _extreme_directions(density: Floats) -> Floats:
    """Two unit vectors; the one that absorbs more red, hematoxylin, comes first."""
    plane = np.linalg.eigh(density.T @ density)[1][:, :0:-1]
    plane *= np.sign(plane[:, 0].sum())
    along, across = (density @ plane).T
    angles = np.percentile(np.arctan2(across, along), [1, 99])
    vectors = np.column_stack([np.cos(angles), np.sin(angles)]) @ plane.T
    return vectors[np.argsort(-vectors[:, 0])]


def normalised_rgb(amounts: NDArray) -> Rgb:
    """The colour that these amounts of hematoxylin and eosin have on the reference slide."""
    density = amounts @ REFERENCE_HE.astype(np.float32)
    return np.minimum(WHITE * np.exp(-np.maximum(density, -1)), 255).astype(np.uint8)


def hematoxylin_and_dab(glass: Floats) -> Stains:
    """Deconvolution with fixed stains: scaling DAB by slide would make every slide positive."""
    return Stains(glass, np.linalg.pinv(HEMATOXYLIN_DAB.T))
