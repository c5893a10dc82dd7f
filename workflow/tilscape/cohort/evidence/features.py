"""One numeric feature against an outcome, in every coding and model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.cohort.evidence import groups
from tilscape.cohort.evidence.groups import NO_VARIATION, RANKS, Groups, counts
from tilscape.cohort.evidence.models import Models, with_result
from tilscape.cohort.ledger import Test
from tilscape.cohort.outcomes import Response
from tilscape.stats import ranks
from tilscape.stats.extremes import outer_fences
from tilscape.stats.regression import CONSTANT, OK

MIN_VARYING = 5  # patients away from a feature's commonest value
DENSITY_ITSELF = "density itself, so not adjusted for density"


@dataclass(frozen=True)
class Spread:
    """A feature's scale and cut-offs among the patients whose outcome is known."""

    sd: float  # of the values once they are within the limits
    q1: float
    median: float
    q3: float
    lower_limit: float
    upper_limit: float
    limited: int  # patients whose value is beyond a limit

    @classmethod
    def of(cls, values: Floats) -> "Spread":
        known = values[~np.isnan(values)]
        if len(known) < 2:
            return cls(math.nan, math.nan, math.nan, math.nan, math.nan, math.nan, 0)
        q1, median, q3 = np.quantile(known, [0.25, 0.5, 0.75])
        lower, upper = outer_fences(known)
        held = known.clip(lower, upper)
        return cls(held.std(ddof=1), q1, median, q3, lower, upper, int((held != known).sum()))

    def per_sd(self, values: Floats) -> Floats:
        """The term of a regression. A value beyond a limit counts as that limit."""
        return values.clip(self.lower_limit, self.upper_limit) / self.sd


def split(values: Floats, cuts: list[float], names: list[str]) -> Groups:
    """Groups by value. One that equals a cut goes below it."""
    return Groups(names, np.where(np.isnan(values), -1, np.searchsorted(cuts, values)))


def halves(values: Floats, cut: float) -> Groups:
    return split(values, [cut], ["low", "high"])


def is_density(values: Floats, density: Floats | None) -> bool:
    """Whether the feature is immune density, in whatever unit."""
    if density is None:
        return False
    both = ~np.isnan(values + density)
    ours, theirs = values[both], density[both]
    alike = np.allclose(ours * theirs.sum(), theirs * ours.sum(), rtol=1e-6, atol=0)
    return bool(alike and len(np.unique(ours[theirs > 0])) > 1)


def test_feature(subject: Test, values: Floats, spread: Spread, models: Models) -> Iterator[Test]:
    """Every test of an exploratory feature; of one setting of a scan, the continuous ones."""
    leads, missing = subject.role == "exploratory", np.isnan(values)
    if is_density(values, models.density):
        subject, models = replace(subject, note=DENSITY_ITSELF), models.for_density()
    continuous = replace(subject, coding="continuous", test=models.outcome.regression)
    status = why_untestable(values[~missing])
    if status != OK:
        row = counts(continuous, models.outcome, ~missing)
        yield replace(row, model=models.full, decisive=leads, status=status)
    else:
        limited = f"{spread.limited} extreme value(s) limited" if spread.limited else ""
        noted = replace(continuous, note="; ".join(filter(None, [subject.note, limited])))
        for row, model in models.each(noted, every=leads):
            rows = model.complete & ~missing
            yield model.add(rows, spread.per_sd(values[rows])).estimate(row)
        if isinstance(models.outcome, Response):
            yield from _rank_tests(continuous, values[~missing], models.outcome.take(~missing))
    described = replace(subject, role="sensitivity")
    if leads and status == OK:
        quartiles = split(values, [spread.q1, spread.median, spread.q3], ["Q1", "Q2", "Q3", "Q4"])
        yield from groups.test_groups(replace(described, coding="quartiles"), quartiles, models)
        median = replace(described, coding="median"), halves(values, spread.median)
        yield from groups.test_groups(*median, models, pair=True)
    if leads and min(missing.sum(), (~missing).sum()) >= MIN_VARYING:
        absence = replace(described, coding="absence"), Groups(["present", "absent"], 1 * missing)
        yield from groups.test_groups(*absence, models, pair=True)


def why_untestable(values: Floats) -> str:
    """`ok` if enough of these known values vary for a large-sample test."""
    if not len(values):
        return "no patient has a value"
    varying = len(values) - np.unique(values, return_counts=True)[1].max()
    if varying >= MIN_VARYING:
        return OK
    if not varying and len(values) > 1:
        return CONSTANT
    return f"under {MIN_VARYING} patients differ from the rest"


def _rank_tests(subject: Test, values: Floats, outcome: Response) -> Iterator[Test]:
    row = replace(subject, model=RANKS, n=len(values), events=outcome.events)
    test = ranks.wilcoxon(values[outcome.event], values[~outcome.event])
    yield _ranked(replace(row, test="wilcoxon", measure="rank-biserial correlation"), test)
    if len(outcome.levels) > 2:
        row, trend = replace(row, role="sensitivity"), ranks.jonckheere(values, outcome.level)
        yield _ranked(replace(row, test="jonckheere", measure="Somers' D"), trend)
        any_difference = ranks.kruskal_wallis(values, outcome.level)
        yield with_result(replace(row, test="kruskal_wallis"), any_difference, NO_VARIATION)


def _ranked(row: Test, test: ranks.RankTest) -> Test:
    if math.isnan(test.p):
        return replace(row, status=NO_VARIATION)
    effect = {"estimate": test.effect, "lower": test.lower, "upper": test.upper}
    return replace(row, statistic=test.statistic, p=test.p, **effect)  # type: ignore[arg-type]
