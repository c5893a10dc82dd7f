"""A cohort's subtypes, at every hexagon size and k."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError, listing, suggestion
from tilscape.base.seeds import stream
from tilscape.cohort.subtypes.assignment import freeze
from tilscape.cohort.subtypes.clustering import Clustering, cluster, obstacle
from tilscape.cohort.subtypes.folds import fold_parts
from tilscape.cohort.subtypes.naming import name_subtypes, reference_of
from tilscape.cohort.subtypes.sizes import choose_size
from tilscape.cohort.subtypes.solutions import Solution, chosen_parts, own_consensus, score_rows
from tilscape.cohort.subtypes.support import find_support
from tilscape.cohort.subtypes.tables import (
    Part,
    analysis_of,
    collect,
    fraction_parts,
    patient_densities,
)
from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.config.root import Config
from tilscape.config.tipc import TipcSettings
from tilscape.features.tipc.fractions import Fractions, patient_fractions


def find_subtypes(
    counts: pd.DataFrame, densities: pd.DataFrame, config: Config
) -> tuple[dict[str, pd.DataFrame], tuple[SubtypeModel, ...]]:
    """The subtype tables from `tipc_counts`, and a model for each analysis that has subtypes.

    Densities only pick the reference subtype, and no clinical data are read.
    """
    parts: list[Part] = []
    models: list[SubtypeModel] = []
    for fractions in patient_fractions(counts):
        density = patient_densities(densities, fractions)
        hex_um = choose_size(fractions, np.ones(len(density), dtype=bool), config.tipc)
        if reason := obstacle(fractions.profiles(hex_um), config.tipc):
            parts += _without_subtypes(fractions, hex_um, reason)
        else:
            rows, model = _discover(fractions, density, hex_um, config)
            parts += [*rows, *fold_parts(fractions, config)]
            models.append(model)
    _check_reference(models, config.tipc.reference)
    return collect(parts), tuple(models)


def _without_subtypes(fractions: Fractions, hex_um: float, reason: str) -> Iterator[Part]:
    patients = len(fractions.patients)
    choice = {"hex_um": hex_um, "patients": patients, "clustered": 0, "frozen": False}
    verdict = {"supported": False, "status": reason if patients else "no tumor cells"}
    yield "subtype_choices", analysis_of(fractions) | choice | verdict
    yield from fraction_parts(fractions, hex_um, None)


def _solution(
    fractions: Fractions,
    density: Floats,
    hex_um: float,
    found: Clustering,
    k: int,
    settings: TipcSettings,
) -> Solution:
    subtypes = name_subtypes(found, k, fractions.partner, settings)
    return Solution(
        analysis_of(fractions) | {"hex_um": hex_um, "k": k},
        fractions.patients,
        found.profiles,
        density,
        subtypes,
        reference_of(subtypes, density, settings.reference),
        own_consensus(found, k),
    )


def _discover(
    fractions: Fractions, density: Floats, chosen_um: float, config: Config
) -> tuple[list[Part], SubtypeModel]:
    settings, key = config.tipc, analysis_of(fractions)
    clusterings = {
        hex_um: cluster(profiles, settings, stream(config.seed, "subtypes", *key.values(), hex_um))
        for hex_um in fractions.sizes_um.tolist()
        if not obstacle(profiles := fractions.profiles(hex_um), settings)
    }
    solutions = {
        (hex_um, k): _solution(fractions, density, hex_um, found, k, settings)
        for hex_um, found in clusterings.items()
        for k in found.consensus.ks
    }
    found = clusterings[chosen_um]
    chosen = solutions[chosen_um, found.k]
    support = find_support(found, settings, stream(config.seed, "support", *key.values()))
    parts = [
        ("subtype_choices", chosen.key | _choice(found) | support._asdict()),
        *(("subtype_scores", key | {"hex_um": s} | score_rows(c)) for s, c in clusterings.items()),
        *(("subtype_grid", solution.patient_rows()) for solution in solutions.values()),
        *(("subtype_profiles", solution.subtype_rows()) for solution in solutions.values()),
        *chosen_parts(chosen, found),
        *fraction_parts(fractions, chosen_um, found.scaling.z_scores(found.profiles)),
    ]
    return parts, freeze(chosen, found, support.supported, settings.neighbours)


def _choice(found: Clustering) -> dict[str, int | str]:
    return {
        "k_stable": found.k_stable,
        "k_paper": found.k_paper,
        "max_k": found.consensus.ks[-1],
        "patients": len(found.profiles),
        "clustered": len(found.clustered),
        "frozen": False,
        "status": "ok",
    }


def _check_reference(models: Sequence[SubtypeModel], wanted: str | None) -> None:
    names = sorted({s.name for model in models for s in model.subtypes if not s.outlier})
    if names and wanted is not None and wanted not in names:
        raise InputError(
            f"tipc.reference in the config is {wanted!r}, but the subtypes found are "
            f"{listing(map(repr, names))}. Name one, or remove the key.{suggestion(wanted, names)}"
        )
