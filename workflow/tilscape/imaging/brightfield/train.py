"""Learning to name H&E nuclei from labelled points or masks."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from tilscape.base.arrays import Floats, Ints
from tilscape.base.errors import InputError
from tilscape.config.imaging import ImagingSettings, TrainingSettings
from tilscape.geometry.matching import match_points
from tilscape.imaging.brightfield.nuclei import feature_matrix, measuring_detector
from tilscape.imaging.brightfield.slides import Box, Slide, open_slide
from tilscape.imaging.brightfield.stains import macenko
from tilscape.imaging.brightfield.tiles import (
    detect_in_tiles,
    sample_pixels,
    tissue_tiles,
    working_pixel_um,
)
from tilscape.imaging.brightfield.tissue import find_tissue
from tilscape.imaging.forest import fit_forest
from tilscape.imaging.labels import (
    LabelledImage,
    is_mask,
    read_mask,
    read_points,
    read_training_sheet,
    require_classes,
)
from tilscape.imaging.linear import fit_linear
from tilscape.imaging.models import Classifier, NucleusModel
from tilscape.imaging.validation import Trained, by_class

POINT_REACH_UM, LEAF_SIZE = 4.0, 5


@dataclass(frozen=True, eq=False)
class _Points:
    """A point labels the one nucleus that it is matched with. Places are in the slide's pixels."""

    xy: Floats
    names: NDArray
    reach: float

    def touch(self, box: Box) -> bool:
        low, high = np.array([box.left, box.top]), np.array([box.right, box.bottom])
        return bool(((low - self.reach <= self.xy) & (self.xy <= high + self.reach)).all(1).any())

    def names_at(self, xy: Floats) -> NDArray:
        names = np.full(len(xy), "", object)
        nuclei, points = match_points(xy, self.xy, self.reach)
        names[nuclei] = self.names[points]
        return names


@dataclass(frozen=True, eq=False)
class _Mask:
    """A mask labels every nucleus that is centred on one of its classes."""

    values: NDArray
    classes: dict[str, int]

    def touch(self, box: Box) -> bool:
        return bool(np.isin(self.values[box.slices], list(self.classes.values())).any())

    def names_at(self, xy: Floats) -> NDArray:
        name_of = {value: name for name, value in self.classes.items()}
        x, y = xy.astype(int).T
        return np.array([name_of.get(value, "") for value in self.values[y, x].tolist()], object)


def _read_labels(path: Path, slide: Slide, classes: dict[str, int]) -> _Points | _Mask:
    size = slide.levels[0].width, slide.levels[0].height
    if is_mask(path):
        return _Mask(read_mask(path, size, classes), classes)
    points = read_points(path)
    xy = np.array([(point.x, point.y) for point in points]).reshape(-1, 2)
    if ((xy < 0) | (xy > size)).any():
        raise InputError(
            f"{path} has points outside {slide.path}, which is {size[0]} × {size[1]}. "
            "Give x and y in that image's pixels."
        )
    names = np.array([point.name for point in points], object)
    return _Points(xy, names, POINT_REACH_UM / slide.pixel_um)


def labelled_nuclei(
    row: LabelledImage, settings: ImagingSettings, features: tuple[str, ...]
) -> tuple[Floats, NDArray, int]:
    """Features and class names of an image's labelled nuclei, and the points that met none.

    The nuclei are found and measured just as in a run, so the model learns from what it will see.
    """
    slide = open_slide(row.image, row.microns_per_unit or settings.microns_per_unit)
    labels = _read_labels(row.labels, slide, settings.training.classes)
    tissue = find_tissue(slide, settings.tissue, drop_ink=True)
    stains = macenko(sample_pixels(slide, tissue), tissue.glass)
    detector = measuring_detector(stains, settings.nuclei, settings.training.smoothing_um)
    scale = working_pixel_um(slide) / slide.pixel_um
    tiles = [tile for tile in tissue_tiles(slide, tissue) if labels.touch(tile.scaled(scale))]
    table = np.vstack(
        [np.empty((0, 2 + len(features)))]
        + [
            np.column_stack([found.xy_um / slide.pixel_um, feature_matrix(found, features)])
            for found in detect_in_tiles(slide, tissue, tiles, detector)
        ]
    )
    names = labels.names_at(table[:, :2])
    unmatched = len(labels.xy) - np.count_nonzero(names != "") if isinstance(labels, _Points) else 0
    return table[names != "", 2:], names[names != ""], int(unmatched)


def _fit(x: Floats, labels: Ints, settings: TrainingSettings, seed: int) -> Classifier:
    """Classes are not balanced: that would call a rare one many times too often."""
    if settings.classifier == "linear":
        return fit_linear(x, labels)
    return fit_forest(x, labels, settings.trees, LEAF_SIZE, round(math.sqrt(x.shape[1])), seed)


def _held_out_votes(
    x: Floats, labels: Ints, patients: NDArray, folds: int, settings: TrainingSettings, seed: int
) -> Floats:
    """Each nucleus's votes from a classifier that saw none of its patient's."""
    votes = np.zeros((len(x), labels.max() + 1))
    for seen, unseen in GroupKFold(folds).split(x, groups=patients):
        known, codes = np.unique(labels[seen], return_inverse=True)
        votes[np.ix_(unseen, known)] = _fit(x[seen], codes, settings, seed).probabilities(x[unseen])
    return votes


def train_nuclei(settings: ImagingSettings, folder: Path, seed: int) -> Trained:
    """A classifier fitted to all the labelled nuclei, and its cross-validation by patient."""
    training = settings.training
    rows = read_training_sheet(training, folder)
    if any(row.role for row in rows):
        raise InputError(f"{training.sheet}: nuclei are cross-validated by patient; remove `role`.")
    features: tuple[str, ...] = training.features
    features += tuple(f"{name}_smoothed" for name in features if training.smoothing_um)
    parts, part_names, unmatched = zip(
        *(labelled_nuclei(row, settings, features) for row in rows), strict=True
    )
    x, names = np.vstack(parts), np.concatenate(part_names)
    counts = dict.fromkeys(training.classes, 0) | dict(sorted(Counter(names).items()))
    require_classes(counts, "labelled nuclei")
    classes = tuple(counts)
    labels = np.array([classes.index(name) for name in names])
    patients = np.repeat([row.patient for row in rows], list(map(len, parts)))
    n_patients = len(set(patients))
    if (folds := min(training.folds, n_patients)) > 1:
        votes = _held_out_votes(x, labels, patients, folds, training, seed)
        results = by_class(classes, labels, votes)
        held_out = f"{n_patients} patients in {folds} folds"
    else:
        results, held_out = [], "nothing: the labels are of one patient"
    model = NucleusModel(
        classes=classes,
        features=features,
        nuclei=settings.nuclei,
        smoothing_um=training.smoothing_um,
    )
    details = {"labelled_nuclei": counts, "points_without_a_nucleus": sum(unmatched)}
    return Trained(model, _fit(x, labels, training, seed), results, held_out, details)
