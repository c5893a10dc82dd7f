"""What ingestion found in each ROI, what is doubtful there, and what a whole cohort cannot be."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tilscape.base.errors import InputError, listing, suggestion
from tilscape.base.header import name_key
from tilscape.config.cells import RoiSettings, Threshold
from tilscape.config.root import Config
from tilscape.geometry.spacing import median_spacing
from tilscape.io.annotations import check_cohort_labels
from tilscape.io.cells.rules import LabelCount, Rule, rules_of
from tilscape.io.values import label_key
from tilscape.slide.roi import Cells

if TYPE_CHECKING:
    import pandas as pd

ANNOTATIONS = "(annotations)"  # the `column` of the labels of outlines
FEW_CELLS = 30  # too few to judge a scale by


@dataclass(frozen=True)
class RoiQc:
    """A row of `slide_qc`. The first four counts add up to the ROI's rows in the file."""

    slide: str
    patient: str
    roi: str
    n_cells: int = 0  # in the tissue
    tissue_area_um2: float = math.nan
    status: str = "ok"
    n_outside: int = 0
    n_ignored: int = 0
    n_no_position: int = 0
    n_tumor: int = 0
    n_immune: int = 0  # of any immune type
    n_untyped: int = 0  # a label or marker is missing
    n_unmapped: int = 0  # labelled, but of no configured type
    n_overlap: int = 0  # of more than one type
    n_duplicates: int = 0  # at the very place of another cell
    spacing_um: float = math.nan
    single_type: bool = False
    tissue_source: str = ""
    format: str = ""
    microns_per_unit: float = math.nan
    doubt: str = ""


def of_any_type(cells: Cells, names: tuple[str, ...]) -> np.ndarray:
    """The cells that have at least one of these types."""
    return np.logical_or.reduce(
        [cells.of_type(name) for name in names] or [np.zeros(len(cells), bool)]
    )


def cell_facts(cells: Cells, immune: tuple[str, ...]) -> dict[str, Any]:
    """The fields of `RoiQc` that follow from an ROI's sorted cells."""
    memberships = sum(cells.types.values(), np.zeros(len(cells), np.int16))
    unmapped = 0 if cells.stroma_is_rest else np.count_nonzero(cells.typed & (memberships == 0))
    x, y = cells.xy_um.T
    return {
        "n_cells": len(cells),
        "n_tumor": np.count_nonzero(cells.of_type("tumor")),
        "n_immune": np.count_nonzero(of_any_type(cells, immune)),
        "n_untyped": np.count_nonzero(~cells.typed),
        "n_unmapped": unmapped,
        "n_overlap": np.count_nonzero(memberships > 1),
        "n_duplicates": np.count_nonzero((x[1:] == x[:-1]) & (y[1:] == y[:-1])),
        "spacing_um": median_spacing(cells.xy_um),
    }


def doubts(qc: RoiQc, config: Config, stated_scale: float | None) -> Iterator[str]:
    """Reasons to look at an ROI with cells before trusting it."""
    rows = qc.n_cells + qc.n_outside + qc.n_no_position
    shares = (
        (qc.n_outside, rows, 0.25, "lie outside the tissue"),
        (qc.n_no_position, rows, 0.01, "have no coordinates"),
        (qc.n_duplicates, qc.n_cells, 0.01, "repeat another's position"),
        (qc.n_untyped, qc.n_cells, 0.1, "are untyped"),
        (qc.n_unmapped, qc.n_cells, 0.5, "are of no configured type"),
    )
    for count, total, most, what in shares:
        if count > most * total:
            yield f"{count / total:.0%} of the cells {what}"
    if not qc.single_type:
        if qc.n_cells < FEW_CELLS:
            yield f"only {qc.n_cells} cell{'s' * (qc.n_cells != 1)}"
        elif not config.rois.min_spacing_um <= qc.spacing_um <= config.rois.max_spacing_um:
            yield f"cells are {qc.spacing_um:.3g} µm apart"
        if "tumor" in config.cell_types and not qc.n_tumor:
            yield "no tumor cells"
    if not qc.tissue_area_um2 > 0:
        yield "the tissue has no area"
    elif qc.tissue_source.startswith("outline"):
        yield f"the tissue is a generous {qc.tissue_source}"
    if stated_scale and not math.isclose(stated_scale, qc.microns_per_unit, rel_tol=0.01):
        yield f"read at {qc.microns_per_unit:g} µm a unit, but the file states {stated_scale:g}"


def near_misses(counts: Sequence[LabelCount], config: Config) -> list[str]:
    """A slide's unmapped labels that differ from a configured one only in case or spacing."""
    lists = (rule for rule in rules_of(config) if isinstance(rule.test, tuple))
    named = {(rule.column, name_key(str(label))): label for rule in lists for label in rule.test}
    return [
        f"the slide's label {count.label!r} is not the config's {named[key]!r}"
        for count in counts
        if count.status not in ("mapped", "ignored")
        and (key := (count.column, name_key(count.label))) in named
    ]


def _absent(rule: Rule, found: "pd.DataFrame", allowed: tuple[str, ...]) -> Iterator[str]:
    cure = "If that is expected, add {!r} to cells.may_be_absent."
    if rule.cell_type in allowed:
        return
    if isinstance(rule.test, Threshold):
        if not found.loc[found["label"] == str(rule.test), "n"].any():
            fault = f"no cell has {rule.column} {rule.test}"
            yield f"{rule.key}: {fault}. {cure.format(rule.cell_type)}"
        return
    counts = found[found["status"] != "missing"].groupby("label")["n"].sum()
    counts = counts.sort_values(ascending=False, kind="stable")
    present = set(map(label_key, (*counts.index, *allowed)))
    seen = listing((f"{label!r} ({n:,})" for label, n in counts.items()), 40) or "none"
    for label in rule.test:
        if label_key(label) not in present:
            yield (
                f"{rule.key}: no cell has {label!r} in {rule.column}."
                f"{suggestion(label, counts.index)} Labels found: {seen}. {cure.format(label)}"
            )


def label_problems(labels: "pd.DataFrame", config: Config) -> list[str]:
    """Configured labels that no slide has, from all slides' counts of labels."""
    outlines = labels["column"] == ANNOTATIONS
    problems = [
        problem
        for rule in (() if outlines.all() else rules_of(config))
        for problem in _absent(
            rule, labels[labels["column"] == rule.column], config.cells.may_be_absent
        )
    ]
    try:
        if outlines.any():
            check_cohort_labels(config.regions, set(labels.loc[outlines, "label"]))
    except InputError as error:
        problems.append(str(error))
    return problems


def spacing_problems(qc: "pd.DataFrame", settings: RoiSettings) -> list[str]:
    """A cohort's median cell spacing that no tissue has."""
    judged = qc[~qc["single_type"] & (qc["n_cells"] >= FEW_CELLS)]
    spacing_um = judged["spacing_um"].median()
    if spacing_um < settings.min_spacing_um:
        cause = "the coordinates are in µm or mm, and the scale is a pixel's or 1"
    elif spacing_um > settings.max_spacing_um:
        cause = "pixels were declared as µm, or the rows are spots or only some of the cells"
    else:
        return []
    return [
        f"Neighbouring cells are a median of {spacing_um:.3g} µm apart, at "
        f"{judged['microns_per_unit'].median():g} µm a unit; in tissue they are "
        f"{settings.min_spacing_um:g} to {settings.max_spacing_um:g} µm apart. Probably {cause}: "
        "check cells.microns_per_unit. If it is right, widen rois.min_spacing_um or max_spacing_um."
    ]


def repeat_problems(qc: "pd.DataFrame") -> list[str]:
    """A patient's ROI that two slides both hold, as a merged export and its parts do."""
    judged = qc[(qc["status"] == "ok") & (qc["n_cells"] >= FEW_CELLS)]
    alike = ["patient", "roi", "n_cells", "n_immune", "tissue_area_um2", "spacing_um"]
    if (twice := judged[judged.duplicated(alike, keep=False)]).empty:
        return []
    slides = listing(map(repr, twice.sort_values([*alike, "slide"])["slide"].unique()), 10)
    return [
        f"The same cells of the same patient are in more than one of the slides {slides}, and "
        "would count twice. Remove or exclude the copies in the sheet."
    ]


def cohort_problems(qc: "pd.DataFrame", labels: "pd.DataFrame", config: Config) -> list[str]:
    """What must stop a run, but shows only over all the slides."""
    return [
        *label_problems(labels, config),
        *spacing_problems(qc, config.rois),
        *repeat_problems(qc),
    ]


def require_sound_cohort(qc: "pd.DataFrame", labels: "pd.DataFrame", config: Config) -> None:
    """Refuse a cohort that has such a problem, or no ROI to measure."""
    if problems := cohort_problems(qc, labels, config):
        raise InputError("\n".join(problems))
    if not (qc["status"] == "ok").any():
        raise InputError(f"Every ROI was left out: {listing(qc['status'].unique())}.")
