"""Freezing subtypes, and giving them to new patients with nothing refitted."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError
from tilscape.cohort.subtypes.clustering import Clustering, Scaling
from tilscape.cohort.subtypes.naming import Subtypes
from tilscape.cohort.subtypes.solutions import Solution
from tilscape.cohort.subtypes.tables import (
    Part,
    analysis_of,
    collect,
    fraction_parts,
    patient_densities,
)
from tilscape.cohort.subtypes_model import FrozenSubtype, SubtypeModel
from tilscape.config.root import Config
from tilscape.features.tipc.fractions import Fractions, patient_fractions
from tilscape.stats.consensus.neighbours import nearest_rows, vote

DECIMALS = 5  # of a stored z-score


def freeze(solution: Solution, found: Clustering, supported: bool, neighbours: int) -> SubtypeModel:
    """The clustered patients' profiles, sorted by value so that their order gives no id away."""
    z = found.scaling.apply(found.profiles[found.clustered]).round(DECIMALS)
    subtypes = solution.subtypes
    members = subtypes.members[found.clustered]
    frozen = tuple(
        FrozenSubtype(
            subtype=i + 1,
            name=name,
            outlier=bool(subtypes.outlier[i]),
            reference=bool(solution.reference[i]),
            profiles=tuple(sorted(z[members == i].tolist())),
        )
        for i, name in enumerate(subtypes.names)
    )
    return SubtypeModel(
        **{name: solution.key[name] for name in ("cell_type", "partner", "hex_um")},
        k_stable=found.k_stable,
        k_paper=found.k_paper,
        supported=supported,
        means=found.scaling.means.tolist(),
        deviations=found.scaling.deviations.tolist(),
        neighbours=neighbours,
        far_distance=nearest_rows(z, z, 2)[1][:, 1].max(),
        subtypes=frozen,
    )


def assign_subtypes(
    counts: pd.DataFrame, densities: pd.DataFrame, models: Sequence[SubtypeModel], config: Config
) -> dict[str, pd.DataFrame]:
    """The tables of `find_subtypes`; those that describe a clustering are empty."""
    by_analysis = {(model.cell_type, model.partner): model for model in models}
    parts: list[Part] = []
    for fractions in patient_fractions(counts):
        model = by_analysis.get((fractions.cell_type, fractions.partner))
        if model is None:
            parts.append(_choice(fractions, status="the model has no subtypes", supported=False))
        elif model.hex_um not in fractions.sizes_um:
            raise InputError(
                f"{config.model} needs hexagons of {model.hex_um:g} µm, which were not counted. "
                "Add that size to tipc.hex_sizes_um."
            )
        else:
            parts += _assign(fractions, patient_densities(densities, fractions), model)
    return collect(parts)


def _choice(fractions: Fractions, **columns: object) -> Part:
    counted = {"patients": len(fractions.patients), "clustered": 0, "frozen": True}
    return "subtype_choices", analysis_of(fractions) | counted | columns


def _assign(fractions: Fractions, density: Floats, model: SubtypeModel) -> Iterator[Part]:
    scaling = Scaling(np.array(model.means), np.array(model.deviations))
    profiles, frozen = fractions.profiles(model.hex_um), model.subtypes
    known = np.concatenate([subtype.profiles for subtype in frozen])
    labels = np.repeat(np.arange(model.k), [len(subtype.profiles) for subtype in frozen])
    nearest, distances = nearest_rows(scaling.apply(profiles), known, model.neighbours)
    members, share = vote(labels[nearest])

    names, outlier, reference = (
        np.array([getattr(subtype, field) for subtype in frozen])
        for field in ("name", "outlier", "reference")
    )
    key = {"hex_um": model.hex_um, "k": model.k}
    solution = Solution(
        analysis_of(fractions) | key,
        fractions.patients,
        profiles,
        density,
        Subtypes(members, names, outlier, np.arange(model.k)),
        reference,
        np.full(len(members), np.nan),
    )
    distance = distances[:, 0]
    votes = {"vote_share": share, "distance": distance, "far": distance > model.far_distance}
    rules = model.model_dump(include={"k_stable", "k_paper", "supported"})
    yield "subtypes", solution.patient_rows() | votes
    yield "subtype_profiles", solution.subtype_rows()
    yield _choice(fractions, **key, **rules, status="ok" if len(members) else "no tumor cells")
    yield from fraction_parts(fractions, model.hex_um, scaling.z_scores(profiles))
