"""Groups of patients against an outcome: subtypes, quartiles, halves and readers' grades."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tilscape.base.arrays import Bools, Ints
from tilscape.cohort.design import indicators
from tilscape.cohort.evidence.models import ALONE, Extended, Model, Models, with_result
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import KnownOutcome, Response, Survival
from tilscape.stats.ranks import kruskal_wallis
from tilscape.stats.regression import OK, SEPARATION
from tilscape.stats.survival import log_rank

RANKS = "ranks"
ONE_GROUP = "fewer than two groups"
NO_VARIATION = "nothing varies"


@dataclass(frozen=True, eq=False)
class Groups:
    """The first name that any patient has is the reference."""

    names: Sequence[str]
    code: Ints  # for each of the outcome's patients, a position in `names`, or -1 for none


def counts(subject: Test, outcome: KnownOutcome, rows: Bools) -> Test:
    """The row with the numbers of these patients and of their events."""
    return replace(subject, n=int(rows.sum()), events=int(outcome.event[rows].sum()))


def compare_groups(subject: Test, groups: Groups, model: Model, *, pair: bool) -> Iterator[Test]:
    """The test that any groups differ, then each against the reference. A pair has one row."""
    rows = model.complete & (groups.code >= 0)
    present, code = np.unique(groups.code[rows], return_inverse=True)
    if len(present) < 2:
        row = counts(subject, model.outcome, rows)
        yield replace(row, test=model.outcome.regression, status=ONE_GROUP)
        return
    fitted = model.add(rows, indicators(code, len(present)))
    if pair:
        yield fitted.estimate(subject)
        return
    whole, statuses = _statuses(fitted, np.bincount(code, fitted.outcome.event) == 0)
    yield fitted.whole(subject, whole)
    described = replace(subject, role="sensitivity", decisive=False)
    for term, group, status in zip(fitted.added, present[1:], statuses, strict=True):
        row = replace(described, term=groups.names[group], reference=groups.names[present[0]])
        yield fitted.contrast(row, term, status)


def _statuses(fitted: Extended, eventless: Bools) -> tuple[str, list[str]]:
    """That of the whole test and of each contrast.

    A group with no events has no hazard ratio, but the likelihood still has its maximum.
    """
    statuses = [fitted.fit.term_status[term] for term in fitted.added]
    explained = (np.array(statuses) == SEPARATION) & (eventless[1:] | eventless[0])
    faults = [s for s, known in zip(statuses, explained, strict=True) if s != OK and not known]
    if faults:
        return faults[0], [faults[0]] * len(statuses)
    reason = "no events in the reference group" if eventless[0] else "no events in this group"
    return OK, [reason if known else OK for known in explained]


def test_groups(
    subject: Test, groups: Groups, models: Models, *, pair: bool = False, every: bool = True
) -> Iterator[Test]:
    """The regression in each model, then the log-rank test of a survival outcome."""
    for row, model in models.each(subject, every=every):
        yield from compare_groups(row, groups, model, pair=pair)
    outcome, rows = models.outcome, groups.code >= 0
    if isinstance(outcome, Survival):
        row = replace(counts(subject, outcome, rows), test="log_rank", model=ALONE)
        test = log_rank(outcome.time[rows], outcome.event[rows], groups.code[rows])
        yield with_result(replace(row, role="sensitivity"), test, "no events in two groups' time")


def test_categories(
    subject: Test, groups: Groups, models: Models, *, every: bool = True
) -> Iterator[Test]:
    """A categorical feature. A response's ordered levels are compared by Kruskal-Wallis too."""
    subject, outcome, rows = replace(subject, coding="groups"), models.outcome, groups.code >= 0
    yield from test_groups(subject, groups, models, every=every)
    if isinstance(outcome, Response):
        row = replace(counts(subject, outcome, rows), test="kruskal_wallis", model=RANKS)
        yield with_result(row, kruskal_wallis(outcome.level[rows], groups.code[rows]), NO_VARIATION)
