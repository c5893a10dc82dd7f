"""Subtypes for cross-validation: the held-out patients have no say in how they are found."""

from collections.abc import Iterator

import numpy as np

from tilscape.base.arrays import Bools
from tilscape.base.seeds import stream
from tilscape.cohort.folds import assign_folds
from tilscape.cohort.subtypes.clustering import cluster, obstacle
from tilscape.cohort.subtypes.naming import name_subtypes
from tilscape.cohort.subtypes.sizes import choose_size
from tilscape.cohort.subtypes.tables import Part, analysis_of
from tilscape.config.root import Config
from tilscape.features.tipc.fractions import Fractions
from tilscape.stats.consensus.neighbours import nearest_rows, vote


def fold_parts(fractions: Fractions, config: Config) -> Iterator[Part]:
    """`subtype_folds`. A fold whose training patients cannot be clustered has no rows."""
    everyone = [*fractions.patients, *fractions.without_tumor]
    for repeat in range(config.prediction.repeats):
        folds = assign_folds(everyone, config.seed, config.prediction.folds, repeat)
        for fold in range(config.prediction.folds):
            held_out = folds[: len(fractions.patients)] == fold
            yield from _fold(fractions, held_out, repeat, fold, config)


def _fold(
    fractions: Fractions, held_out: Bools, repeat: int, fold: int, config: Config
) -> Iterator[Part]:
    settings, key = config.tipc, analysis_of(fractions) | {"repeat": repeat, "fold": fold}
    hex_um = choose_size(fractions, ~held_out, settings)
    profiles = fractions.profiles(hex_um)
    if obstacle(profiles[~held_out], settings):
        return
    found = cluster(profiles[~held_out], settings, stream(config.seed, "subtypes", *key.values()))
    subtypes = name_subtypes(found, found.k, fractions.partner, settings)
    known = found.scaling.apply(found.profiles[found.clustered])
    nearest, _ = nearest_rows(found.scaling.apply(profiles[held_out]), known, settings.neighbours)
    members = np.empty(len(profiles), np.int64)
    members[~held_out] = subtypes.members
    members[held_out] = vote(subtypes.members[found.clustered][nearest])[0]
    rows = {"patient": fractions.patients, "held_out": held_out, "hex_um": hex_um, "k": found.k}
    rows |= {"subtype": members + 1, "outlier": subtypes.outlier[members]}
    yield "subtype_folds", key | rows
