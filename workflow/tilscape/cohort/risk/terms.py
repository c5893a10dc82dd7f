"""Spatial features as a model's terms. No outcome enters here.

`apply` keeps its argument's index, and gives a row of missing values to a patient who cannot
enter the model.
"""

from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator
from scipy.special import ndtr

from tilscape.base.arrays import Floats

NORMAL_SCORES = np.linspace(-2, 2, 9)
# Absence then varies as much as a feature when half of the patients lack it, and less when few do.
ABSENT = 2.0


class Stored(BaseModel):
    """A part of `model.json`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class NoModelError(Exception):
    """These patients cannot support the model. The message is a table's `status`."""


def require(condition: object, fault: str) -> None:
    """For validators: refuse a stored part whose pieces do not fit together."""
    if not condition:
        raise ValueError(fault)


class Scale(Stored):
    """One feature as normal scores from −2 to 2, so that skew and outliers do not lead a model."""

    feature: str
    quantiles: Annotated[tuple[float, ...], Field(min_length=9, max_length=9)]  # at NORMAL_SCORES
    absence: bool  # some training patients lacked it, so lacking it is a term

    @model_validator(mode="after")
    def _rises(self) -> Self:
        require(list(self.quantiles) == sorted(self.quantiles), "quantiles must not fall")
        return self

    @property
    def terms(self) -> list[str]:
        return [self.feature, f"{self.feature}: missing"][: 1 + self.absence]

    def apply(self, values: Floats) -> list[Floats]:
        knots, tied = np.unique(self.quantiles, return_inverse=True)
        scores = np.interp(values, knots, np.bincount(tied, NORMAL_SCORES) / np.bincount(tied))
        absent = np.isnan(values)
        return [np.where(absent, 0.0, scores), ABSENT * absent][: 1 + self.absence]


class Scaling(Stored):
    """A family's features. One that is missing takes the median, and its absence is a term."""

    features: tuple[Scale, ...] = Field(min_length=1)

    @classmethod
    def fit(cls, values: pd.DataFrame) -> Self:
        known = values.loc[:, values.notna().any()]
        scales = [
            Scale(
                feature=name,
                quantiles=np.sort(np.quantile(x[~np.isnan(x)], ndtr(NORMAL_SCORES))).tolist(),
                absence=bool(np.isnan(x).any()),
            )
            for name, x in zip(known.columns, known.to_numpy(float).T, strict=True)
        ]
        varying = [s for s in scales if s.absence or s.quantiles[0] < s.quantiles[-1]]
        if not varying:
            raise NoModelError("no feature varies between patients")
        return cls(features=tuple(varying))

    @property
    def terms(self) -> list[str]:
        return [term for scale in self.features for term in scale.terms]

    def apply(self, values: pd.DataFrame) -> pd.DataFrame:
        """Missing for a patient who lacks most of the features that every training patient had."""
        raw = values.reindex(columns=[scale.feature for scale in self.features]).to_numpy(float)
        pairs = zip(self.features, raw.T, strict=True)
        x = np.column_stack([column for scale, own in pairs for column in scale.apply(own)])
        expected = raw[:, [not scale.absence for scale in self.features]]
        x[np.isnan(expected).sum(axis=1) > expected.shape[1] / 2] = np.nan
        return pd.DataFrame(x, index=values.index, columns=self.terms)


class Components(Stored):
    """The leading principal components of a family's scaled features."""

    kind: Literal["components"] = "components"
    scaling: Scaling
    centre: tuple[float, ...]
    loadings: tuple[tuple[float, ...], ...] = Field(min_length=1)  # a row a component

    @model_validator(mode="after")
    def _has_a_value_a_term(self) -> Self:
        sizes = {len(self.scaling.terms), len(self.centre), *map(len, self.loadings)}
        require(len(sizes) == 1, "`centre` and each loading need a value for each scaled term")
        return self

    @classmethod
    def fit(cls, values: pd.DataFrame, count: int) -> Self:
        scaling = Scaling.fit(values)
        x = scaling.apply(values).to_numpy()
        centred = x - x.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred)
        leading = axes.T[variances > 1e-9 * variances[-1]][::-1][:count]
        largest = np.abs(leading).round(9).argmax(axis=1)
        leading *= np.sign(leading[np.arange(len(leading)), largest])[:, None]
        return cls(scaling=scaling, centre=x.mean(axis=0).tolist(), loadings=leading.tolist())

    @property
    def terms(self) -> list[str]:
        return [f"component {j + 1}" for j in range(len(self.loadings))]

    def apply(self, values: pd.DataFrame) -> pd.DataFrame:
        x = (self.scaling.apply(values).to_numpy() - self.centre) @ np.transpose(self.loadings)
        return pd.DataFrame(x, index=values.index, columns=self.terms)


class Subtypes(Stored):
    """Indicators of subtypes, from a column `subtype` in which outliers are missing."""

    kind: Literal["subtypes"] = "subtypes"
    levels: tuple[str, ...] = Field(min_length=2)  # the first is the reference

    @classmethod
    def fit(cls, values: pd.DataFrame) -> Self:
        present = values["subtype"].cat.remove_unused_categories().cat.categories
        if len(present) < 2:
            raise NoModelError("fewer than two subtypes")
        return cls(levels=tuple(present))

    @property
    def terms(self) -> list[str]:
        return [f"subtype: {level}" for level in self.levels[1:]]

    def apply(self, values: pd.DataFrame) -> pd.DataFrame:
        x = (values["subtype"].to_numpy(object)[:, None] == np.array(self.levels, object)) * 1.0
        x[~x.any(axis=1)] = np.nan
        return pd.DataFrame(x[:, 1:], index=values.index, columns=self.terms)
