"""Learning tissue classes from labelled cubes."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.base.errors import InputError
from tilscape.config.imaging import ImagingSettings, TrainingSettings
from tilscape.imaging.forest import Forest, fit_forest
from tilscape.imaging.infrared.anova import nested_anova
from tilscape.imaging.infrared.examples import (
    ROLES,
    Examples,
    assign_roles,
    common_axis,
    draw_examples,
)
from tilscape.imaging.infrared.metrics import spectral_metrics
from tilscape.imaging.labels import LabelledImage, Role, read_training_sheet, require_classes
from tilscape.imaging.models import TissueModel
from tilscape.imaging.validation import Trained, by_class
from tilscape.stats.mrmr import select_mrmr


def nuisance_p(values: Floats, labels: Ints, cores: Ints, rows: Sequence[LabelledImage]) -> Floats:
    """Each metric's smallest p value for an effect of array, patient or core."""
    cells, cell = np.unique(np.column_stack([cores, labels]), axis=0, return_inverse=True)
    means = np.array([values[cell == i].mean(axis=0) for i in range(len(cells))])
    core, label = cells.T
    arrays, patients = np.array([(row.array, row.patient) for row in rows])[core].T
    return nested_anova(means, label, [arrays, patients, core]).min(axis=0)


def select_metrics(
    examples: Examples, use: Bools, rows: Sequence[LabelledImage], settings: TrainingSettings
) -> tuple[Ints, int]:
    """The metrics that mRMR picks from those that pass the ANOVA, and how many passed.

    If too few pass, those that came nearest make up the number. Both steps work on ranks,
    because a ratio over a weak band has wild outliers.
    """
    ranks, labels = rankdata(examples.metrics[use], axis=0) / use.sum(), examples.labels[use]
    p = nuisance_p(ranks, labels, examples.cores[use], rows)
    passed = int((p >= settings.anova_alpha).sum())
    stable = np.sort(np.argsort(-p, kind="stable")[: max(passed, settings.metrics)])
    chosen = stable[select_mrmr(ranks[:, stable], labels, settings.metrics)]
    if not len(chosen):
        raise InputError(f"{settings.sheet}: all the labelled spectra are the same.")
    return chosen, passed


def balanced_error(forest: Forest, x: NDArray, labels: Ints) -> float:
    """The mean over classes of the share that is called wrongly."""
    wrong = forest.probabilities(x).argmax(axis=1) != labels
    return float(np.mean([wrong[labels == label].mean() for label in np.unique(labels)]))


def tune_forest(
    x: NDArray, labels: Ints, part: dict[Role, Bools], settings: TrainingSettings, seed: int
) -> tuple[Forest, list[dict]]:
    """The forest with the least calibration error, and every trial, that one first.

    A tie goes to the larger leaves, then to the fewer metrics a split.
    """
    splits = sorted({min(count, x.shape[1]) for count in settings.split_metrics})
    trials: list[dict] = []
    for leaf_size, split in product(sorted(set(settings.leaf_sizes), reverse=True), splits):
        train = part["train"]
        forest = fit_forest(
            x[train], labels[train], settings.trees, leaf_size, split, seed, balanced=True
        )
        trial: dict = {"leaf_size": leaf_size, "split_metrics": split}
        for role in ROLES[:2]:
            trial[f"{role}_error"] = balanced_error(forest, x[part[role]], labels[part[role]])
        trials = sorted([*trials, trial], key=lambda trial: trial["calibration_error"])
        if trials[0] is trial:
            best = forest
    return best, trials


def _parts(examples: Examples, roles: list[Role], classes: tuple[str, ...]) -> dict[Role, Bools]:
    """Which examples have each role."""
    part = {role: np.array(roles)[examples.cores] == role for role in ROLES}
    counts = np.bincount(examples.labels[part["train"]], minlength=len(classes)).tolist()
    what = "labelled pixels of tissue (absorbance with an amide I band) in the training cubes"
    require_classes(dict(zip(classes, counts, strict=True)), what)
    for role, has_role in part.items():
        if len(np.unique(examples.labels[has_role])) < 2:
            raise InputError(
                f"The {role} cubes have fewer than two classes labelled. Label more, or choose "
                "the cubes with a `role` column in the training sheet."
            )
    return part


def _described(rows: Sequence[LabelledImage], roles: list[Role], role: Role) -> str:
    """Such as "4 patients on 2 arrays". Arrays count only if they have no other role."""
    own = [row for row, given in zip(rows, roles, strict=True) if given == role]
    arrays = {row.array for row in own}
    is_apart = len(own) == sum(row.array in arrays for row in rows)
    counts = {"patient": len({row.patient for row in own}), "array": len(arrays) * is_apart}
    return " on ".join(f"{n} {unit}{'s' * (n > 1)}" for unit, n in counts.items() if n)


def train_tissue(settings: ImagingSettings, folder: Path, seed: int) -> Trained:
    """Metrics and forest from the training cubes, tuned on others, and tested on yet others."""
    training = settings.training
    classes, codes = tuple(training.classes), tuple(training.classes.values())
    if not all(1 <= code <= 255 for code in codes):
        raise InputError("imaging.training.classes: tissue takes values 1 to 255; 0 is background.")
    rows = read_training_sheet(training, folder)
    roles, axis = assign_roles(rows, seed), common_axis(rows, training)
    metrics = spectral_metrics(axis)
    examples = draw_examples(rows, axis, metrics, training, seed)
    part = _parts(examples, roles, classes)
    chosen, passed = select_metrics(examples, part["train"], rows, training)
    x, labels = examples.metrics[:, chosen], examples.labels
    forest, trials = tune_forest(x, labels, part, training, seed)
    model = TissueModel(
        classes=classes,
        codes=codes,
        features=tuple(metrics.names[i] for i in chosen),
        spectra=training.spectra,
        wavenumbers_per_cm=tuple(axis.tolist()),
    )
    details = {
        "trained_on": _described(rows, roles, "train"),
        "calibrated_on": _described(rows, roles, "calibration"),
        "metrics_defined": len(metrics.names),
        "metrics_passing_anova": passed,
        "metrics_kept": len(chosen),
        **trials[0],
        "trials": trials,
        "roles": {row.patient: role for row, role in zip(rows, roles, strict=True)},
    }
    results = by_class(classes, labels[part["test"]], forest.probabilities(x[part["test"]]))
    means = dict(zip(classes, examples.spectrum_sums / np.bincount(labels)[:, None], strict=True))
    return Trained(model, forest, results, _described(rows, roles, "test"), details, axis, means)
