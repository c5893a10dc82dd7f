"""The Morisita-Horn scan over square sizes and cut-offs, in discovery and validation halves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tilscape.base.arrays import Bools, Floats
from tilscape.cohort.evidence.features import halves
from tilscape.cohort.evidence.groups import compare_groups
from tilscape.cohort.evidence.models import Model
from tilscape.cohort.ledger import Test
from tilscape.config.outcomes import EvidenceSettings
from tilscape.stats.multiplicity import benjamini_hochberg

HALVES = ("discovery", "validation")


@dataclass(frozen=True)
class ScanPoint:
    """A row of `morisita_horn_scan`."""

    outcome: str
    cell_type: str
    feature: str
    half: str
    percentile: float
    cutoff: float
    estimate: float
    p: float
    fdr: float  # over this feature's cut-offs in this half
    replicated: bool  # at or under α in both halves, in the same direction


def is_scanned(subject: Test) -> bool:
    return subject.feature.startswith("morisita_horn")


def scan(
    subject: Test, values: Floats, discovery: Bools, model: Model, settings: EvidenceSettings
) -> tuple[list[Test], list[ScanPoint]]:
    """High against low at each percentile of the discovery half, which validation reuses."""
    known, percentiles = values[discovery & ~np.isnan(values)], sorted({*settings.scan_percentiles})
    if not len(known) or not percentiles:
        return [], []
    cutoffs = dict(zip(percentiles, np.percentile(known, percentiles), strict=True))
    tests = [
        list(
            _at_cutoffs(replace(subject, model=half), np.where(own, values, np.nan), cutoffs, model)
        )
        for half, own in zip(HALVES, (discovery, ~discovery), strict=True)
    ]
    fdr = np.array([benjamini_hochberg(np.array([test.p for test in half])) for half in tests])
    harmful = np.array([[test.estimate > 1 for test in half] for half in tests])
    replicated = (fdr <= settings.alpha).all(axis=0) & (harmful[0] == harmful[1])
    points = [
        ScanPoint(t.outcome, t.cell_type, t.feature, t.model, *cut, t.estimate, t.p, rate, both)
        for half, rates in zip(tests, fdr, strict=True)
        for t, cut, rate, both in zip(half, cutoffs.items(), rates, replicated, strict=True)
    ]
    return [*tests[0], *tests[1]], points


def _at_cutoffs(
    subject: Test, values: Floats, cutoffs: dict[float, float], model: Model
) -> Iterator[Test]:
    for percentile, cutoff in cutoffs.items():
        row = replace(subject, coding=f"percentile {percentile:g}", role="sensitivity")
        yield from compare_groups(row, halves(values, cutoff), model, pair=True)
