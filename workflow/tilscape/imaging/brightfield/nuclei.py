"""Nuclei in H&E: finding, measuring and naming them."""

from dataclasses import replace
from typing import get_args

import cv2
import numpy as np

from tilscape.base.arrays import Bools, Floats
from tilscape.config.imaging import LymphocyteRule, NuclearFeature, NucleusSettings
from tilscape.geometry.pairs import close_pairs
from tilscape.imaging.brightfield.blobs import RADII_OF_CONTEXT, find_blobs
from tilscape.imaging.brightfield.objects import Objects
from tilscape.imaging.brightfield.slides import Rgb
from tilscape.imaging.brightfield.stains import Plane, Stains, is_ink, normalised_rgb
from tilscape.imaging.brightfield.tiles import Detections, Detector
from tilscape.imaging.models import Classifier, NucleusModel

FEATURES: tuple[str, ...] = get_args(NuclearFeature)
# Red's optical density with eosin's part halved, which keeps most red cells from being nuclei.
_NUCLEAR_STAIN = np.array([[0.5626, 0.12]])
_PALEST_NUCLEUS, _SURROUND_UM = 0.4, 1.5
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_SMOOTHING_REACH = 1.25  # widths at half maximum; the weight there is 1%


def find_nuclei(amounts: Plane, pixel_um: float, settings: NucleusSettings) -> Objects:
    """Nuclei, from normalised amounts of hematoxylin and eosin."""
    stain = cv2.transform(amounts, _NUCLEAR_STAIN)
    radii = [radius / pixel_um for radius in settings.radii_um]
    return find_blobs(stain, radii, settings.min_contrast, _PALEST_NUCLEUS)


def shape_features(objects: Objects, pixel_um: float) -> dict[str, Floats]:
    """Area, and the eccentricity and axis ratio of the ellipse with the same moments."""
    major, minor = objects.semi_axes
    return {
        "nuclear_area_um2": objects.sizes * pixel_um**2,
        "eccentricity": np.sqrt(1 - (minor / major) ** 2),
        "axis_ratio": major / minor,
    }


def colour_features(objects: Objects, colours: Rgb) -> dict[str, Floats]:
    """From the colour of each of `objects.pixels`. Entropy is over ten equal bins of 0 to 255."""
    n, red, grey = len(objects.sizes), colours[:, 0].astype(np.int32), colours @ _LUMA
    ordered = np.sort(objects.owners * 256 + red) % 256
    middle = np.array([ordered[objects.starts + (objects.sizes - i) // 2] for i in (1, 0)])
    counts = np.bincount(objects.owners * 10 + red * 10 // 256, minlength=10 * n).reshape(n, 10)
    shares = counts / objects.sizes[:, None]
    return {
        "median_red": middle.mean(axis=0),
        "red_entropy_bits": (shares * np.log2(1 / np.where(counts, shares, 1))).sum(axis=1),
        "min_grey": np.minimum.reduceat(grey, objects.starts).astype(float),
        "max_grey": np.maximum.reduceat(grey, objects.starts).astype(float),
    }


def measure_nuclei(
    rgb: Rgb, pixel_um: float, stains: Stains, settings: NucleusSettings
) -> Detections:
    """A picture's nuclei with their features, as yet all of one type."""
    amounts = stains.amounts(rgb)
    nuclei = find_nuclei(amounts, pixel_um, settings)
    inside = nuclei.values(amounts)
    surround = nuclei.along_edge(amounts, _SURROUND_UM / pixel_um).mean(axis=1, dtype=float)
    features = {
        **shape_features(nuclei, pixel_um),
        **colour_features(nuclei, normalised_rgb(inside)),
        "mean_hematoxylin": nuclei.mean(inside[:, 0]),
        "mean_eosin": nuclei.mean(inside[:, 1]),
        "surround_hematoxylin": surround[:, 0],
        "surround_eosin": surround[:, 1],
    }
    codes = np.zeros(len(nuclei.sizes), np.int64)
    found = Detections(nuclei.centres * pixel_um, nuclei.outlines() * pixel_um, features, codes)
    return found.where(nuclei.mean(is_ink(nuclei.values(rgb))) < 0.25)


def is_lymphocyte(features: dict[str, Floats], rule: LymphocyteRule) -> Bools:
    """Small, round and dark."""
    area = features["nuclear_area_um2"]
    is_small = (rule.min_area_um2 <= area) & (area <= rule.max_area_um2)
    is_round = features["axis_ratio"] <= rule.max_axis_ratio
    return is_small & is_round & (features["median_red"] <= rule.max_median_red)


def neighbour_mean(xy_um: Floats, values: Floats, fwhm_um: float) -> Floats:
    """Each column's mean over a cell and its neighbours, weighted by 2^(−(2d / fwhm)²)."""
    first, second, distance_um = close_pairs(xy_um, _SMOOTHING_REACH * fwhm_um)
    to, of = np.concatenate([first, second]), np.concatenate([second, first])
    weight = np.tile(2 ** -((2 * distance_um / fwhm_um) ** 2), 2)
    sums = [own + np.bincount(to, weight * own[of], len(own)) for own in values.T]
    return np.column_stack(sums) / (1 + np.bincount(to, weight, len(values)))[:, None]


def measuring_detector(stains: Stains, settings: NucleusSettings, smoothing_um: float) -> Detector:
    """Nuclei with their features and, given a width, each one's neighbour mean as `*_smoothed`."""
    smoothed = tuple(f"{name}_smoothed" for name in FEATURES if smoothing_um)

    def detect(rgb: Rgb, pixel_um: float) -> Detections:
        found = measure_nuclei(rgb, pixel_um, stains, settings)
        if not smoothed:
            return found
        means = neighbour_mean(found.xy_um, feature_matrix(found, FEATURES), smoothing_um)
        return replace(found, features=found.features | dict(zip(smoothed, means.T, strict=True)))

    context_um = RADII_OF_CONTEXT * max(settings.radii_um) + _SMOOTHING_REACH * smoothing_um
    return Detector(detect, ("nucleus",), FEATURES + smoothed, context_um)


def feature_matrix(found: Detections, names: tuple[str, ...]) -> Floats:
    return np.column_stack([found.features[name] for name in names])


def rule_detector(stains: Stains, settings: NucleusSettings, rule: LymphocyteRule) -> Detector:
    """Nuclei named `lymphocyte` or `other` by the rule."""
    measuring = measuring_detector(stains, settings, 0)

    def detect(rgb: Rgb, pixel_um: float) -> Detections:
        found = measuring.detect(rgb, pixel_um)
        return replace(found, codes=np.where(is_lymphocyte(found.features, rule), 0, 1))

    return replace(measuring, detect=detect, types=("lymphocyte", "other"))


def model_detector(stains: Stains, model: NucleusModel, classifier: Classifier) -> Detector:
    """Nuclei named by a trained model, each with the `probability` of its name."""
    measuring = measuring_detector(stains, model.nuclei, model.smoothing_um)

    def detect(rgb: Rgb, pixel_um: float) -> Detections:
        found = measuring.detect(rgb, pixel_um)
        votes = classifier.probabilities(feature_matrix(found, model.features))
        features = found.features | {"probability": votes.max(axis=1)}
        return replace(found, features=features, codes=votes.argmax(axis=1))

    features = (*measuring.features, "probability")
    return Detector(detect, model.classes, features, measuring.context_um)
