"""Statistics over clusters or cells, and the features that they become."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Floats
from tilscape.features.seam import Feature, Missing

Values = dict[str, float | Missing]

SPREAD = ("mean", "sd", "variance", "min", "max", "range")
LEVEL = ("sum", "mean", "median", "sd", "mode")
ROUNDING = 1e-9  # values that differ by less than this share are equal
_NEED_TWO = ("sd", "variance", "range")
_WORDS = {"sd": "standard deviation", "min": "minimum", "max": "maximum"}


def mode(ascending: Floats) -> float:
    """The commonest value, the smallest on a tie. Values within rounding error count as one."""
    first = np.ones(len(ascending) + 1, dtype=bool)
    first[1:-1] = ascending[1:] - ascending[:-1] > ROUNDING * ascending[1:]
    starts = first.nonzero()[0]
    return ascending[starts[(starts[1:] - starts[:-1]).argmax()]]


def _variance(values: Floats) -> float:
    centred = values - values.sum() / len(values)
    return (centred * centred).sum() / (len(values) - 1)


# Of ascending values. NumPy's own functions cost more to call than a core's clusters do to sum.
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "sum": lambda v: v.sum(),
    "mean": lambda v: v.sum() / len(v),
    "median": lambda v: (v[(len(v) - 1) // 2] + v[len(v) // 2]) / 2,
    "mode": mode,
    "sd": lambda v: _variance(v) ** 0.5,
    "variance": _variance,
    "min": lambda v: v[0],
    "max": lambda v: v[-1],
    "range": lambda v: v[-1] - v[0],
}


@dataclass(frozen=True)
class Summary:
    """Several features: statistics of one quantity over a set of clusters or cells."""

    name: str  # with {} for the statistic
    statistics: Sequence[str]
    unit: str
    over: str  # one member of the set, such as "immune cluster"
    meaning: str

    def features(self, family: str = "") -> list[Feature]:
        return [
            Feature(
                self.name.format(s),
                self.unit,
                f"{_WORDS.get(s, s).capitalize()}, over {self.over}s, of {self.meaning}",
                family,
            )
            for s in self.statistics
        ]

    def of(self, values: Floats | Missing) -> Values:
        names = [self.name.format(s) for s in self.statistics]
        if isinstance(values, Missing):
            return dict.fromkeys(names, values)
        if not len(values):
            return dict.fromkeys(names, too_few(1, self.over))
        values = np.sort(values).astype(float, copy=False)
        if values[-1] - values[0] <= ROUNDING * values[-1]:
            values[:] = values[0]  # or rounding error would pass for spread
        return {
            name: too_few(2, self.over)
            if len(values) < 2 and statistic in _NEED_TWO
            else _STATISTICS[statistic](values)
            for name, statistic in zip(names, self.statistics, strict=True)
        }


def too_few(needed: int, member: str) -> Missing:
    """Why a feature that needs so many of something is missing."""
    return Missing(f"no {member}" if needed == 1 else f"fewer than {needed} {member}s")


def features_of(entries: Iterable[Feature | Summary], family: str = "") -> list[Feature]:
    """Single features and summaries, as one list."""
    return [
        feature
        for entry in entries
        for feature in (entry.features(family) if isinstance(entry, Summary) else [entry])
    ]
