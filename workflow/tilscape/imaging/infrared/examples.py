"""Labelled spectra to learn from, and their split into training, calibration and test."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Floats, Ints
from tilscape.base.errors import InputError, listing
from tilscape.base.seeds import stream
from tilscape.config.imaging import TrainingSettings
from tilscape.imaging.infrared.cubes import open_cube
from tilscape.imaging.infrared.metrics import Metrics
from tilscape.imaging.infrared.spectra import preprocessor
from tilscape.imaging.labels import LabelledImage, Role, read_mask

ROLES: tuple[Role, ...] = ("train", "calibration", "test")


@dataclass(frozen=True, eq=False)
class Examples:
    """Pixels drawn from the labelled cubes."""

    metrics: NDArray[np.float32]
    labels: Ints  # positions among the classes
    cores: Ints  # positions among the sheet's rows
    spectrum_sums: Floats  # (classes, points)


def assign_roles(rows: Sequence[LabelledImage], seed: int) -> list[Role]:
    """The sheet's roles or else, at random, a half, a quarter and a quarter.

    Whole arrays are dealt if there are three or more and no patient is on two; else patients.
    """
    if any(row.role for row in rows):
        return _stated_roles(rows)
    by_array = len({(row.patient, row.array) for row in rows}) == len({r.patient for r in rows})
    by_array &= len({row.array for row in rows}) >= 3
    groups = [row.array if by_array else row.patient for row in rows]
    names = stream(seed, "tissue roles").permutation(sorted(set(groups))).tolist()
    if len(names) < 3:
        raise InputError(
            "Training needs labelled cubes of at least three patients: one each to train, "
            f"calibrate and test on. The sheet has {len(names)}."
        )
    held = max(len(names) // 4, 1)
    place = {name: max(2 - i // held, 0) for i, name in enumerate(names)}
    return [ROLES[place[group]] for group in groups]


def _stated_roles(rows: Sequence[LabelledImage]) -> list[Role]:
    roles = [row.role for row in rows if row.role]
    if len(roles) < len(rows) or set(roles) != set(ROLES):
        raise InputError(
            "In the training sheet, give every row a role and use each of train, calibration and "
            "test, or give no row one."
        )
    role_of = {row.patient: row.role for row in rows}
    if mixed := sorted({row.patient for row in rows if row.role != role_of[row.patient]}):
        raise InputError(
            f"In the training sheet, patients {listing(mixed)} have more than one role, which "
            "would flatter the test. Give each patient one."
        )
    return roles


def common_axis(rows: Sequence[LabelledImage], settings: TrainingSettings) -> Floats:
    """The wavenumbers of the coarsest cube, ascending, as far as every cube covers them."""
    axes = {row.image: np.unique(open_cube(row.image).wavenumbers_per_cm) for row in rows}
    for path, own in axes.items():
        if own[0] > 1485 or own[-1] < 1710 or len(own) < settings.spectra.smoothing_points:
            raise InputError(
                f"{path} has {len(own)} bands from {own[0]:g} to {own[-1]:g}. Spectra must be in "
                "cm⁻¹, cover the amide bands (1485 to 1710), and be longer than smoothing_points."
            )
    low, high = max(own[0] for own in axes.values()), min(own[-1] for own in axes.values())
    return min((own[(low <= own) & (own <= high)] for own in axes.values()), key=len)


def _core_spectra(
    row: LabelledImage, axis: Floats, settings: TrainingSettings, quota: int, seed: int
) -> tuple[Floats, Ints]:
    """Preprocessed spectra of up to `quota` labelled pixels a class, and their classes."""
    cube = open_cube(row.image)
    mask = read_mask(row.labels, cube.shape[::-1], settings.classes)
    random, drawn = (
        stream(seed, "spectra", row.patient, row.image.name),
        np.full(cube.shape, -1, "i2"),
    )
    for label, code in enumerate(settings.classes.values()):
        drawn.flat[random.permutation(np.flatnonzero(mask == code))[:quota]] = label
    parts = [(raw[drawn[at] >= 0], drawn[at][drawn[at] >= 0]) for at, raw in cube.blocks()]
    raw, labels = map(np.concatenate, zip(*parts, strict=True))
    _, is_tissue, spectra = preprocessor(cube, axis, settings.spectra, np.eye(len(axis)))(raw)
    return spectra, labels[is_tissue]


def draw_examples(
    rows: Sequence[LabelledImage],
    axis: Floats,
    metrics: Metrics,
    settings: TrainingSettings,
    seed: int,
) -> Examples:
    """Every core has the same quota, so a generously labelled one does not outweigh the rest."""
    quota = math.ceil(settings.spectra_per_class / len(rows))
    sums, parts = np.zeros((len(settings.classes), len(axis))), []
    for core, row in enumerate(rows):
        spectra, labels = _core_spectra(row, axis, settings, quota, seed)
        np.add.at(sums, labels, spectra)
        parts.append(
            (metrics.values(spectra @ metrics.readout), labels, np.full(len(labels), core))
        )
    values, labels, cores = map(np.concatenate, zip(*parts, strict=True))
    return Examples(values, labels, cores, sums)
