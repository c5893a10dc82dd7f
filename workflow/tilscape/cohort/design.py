"""Covariates and density as a model's terms: fitted on some patients, and applied to any.

The encoders hold summaries only, and save as JSON. `apply` keeps its argument's index, and gives
missing values for a patient who cannot enter the model.
"""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from tilscape.base.arrays import Floats
from tilscape.config.outcomes import DensityCoding, MissingCovariates
from tilscape.stats.splines import spline_basis, spline_knots


class _Encoder(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Continuous(_Encoder):
    column: str
    mean: float
    indicator: bool  # whether being missing is a term of its own

    @classmethod
    def fit(cls, values: pd.Series, fill: bool) -> Self:
        known = values.notna()
        mean = values.mean() if known.any() else 0.0
        return cls(column=str(values.name), mean=mean, indicator=bool(fill and not known.all()))

    @property
    def terms(self) -> list[str]:
        return [self.column, f"{self.column}: missing"] if self.indicator else [self.column]

    def apply(self, values: pd.Series) -> list[np.ndarray]:
        filled = values.fillna(self.mean).to_numpy(float)
        return [filled, values.isna().to_numpy()] if self.indicator else [filled]


class Categorical(_Encoder):
    column: str
    levels: tuple[str, ...]  # the first is the reference
    commonest: str  # stands in for a missing value, or for a level that the fit never saw

    @classmethod
    def fit(cls, values: pd.Series) -> Self:
        counts = values.value_counts(sort=False)
        counts = counts[counts > 0]
        commonest = counts.idxmax() if len(counts) else ""
        return cls(column=str(values.name), levels=tuple(counts.index), commonest=commonest)

    @property
    def terms(self) -> list[str]:
        return [f"{self.column}: {level}" for level in self.levels[1:]]

    def apply(self, values: pd.Series) -> list[np.ndarray]:
        filled = np.where(values.isin(self.levels), values.to_numpy(object), self.commonest)
        return [filled == level for level in self.levels[1:]]


class CovariateEncoder(_Encoder):
    """`fill` gives a missing value the commonest level, or the mean and an indicator."""

    parts: tuple[Continuous | Categorical, ...]
    missing: MissingCovariates

    @classmethod
    def fit(cls, covariates: pd.DataFrame, missing: MissingCovariates) -> Self:
        """From columns of numbers and of pandas categories, as in `Cohort.covariates`."""
        rows = covariates.dropna() if missing == "drop" else covariates
        parts = [
            Categorical.fit(values)
            if isinstance(values.dtype, pd.CategoricalDtype)
            else Continuous.fit(values, missing == "fill")
            for _, values in rows.items()
        ]
        return cls(parts=tuple(parts), missing=missing)

    @property
    def terms(self) -> list[str]:
        return [term for part in self.parts for term in part.terms]

    def apply(self, covariates: pd.DataFrame) -> pd.DataFrame:
        columns = [column for part in self.parts for column in part.apply(covariates[part.column])]
        x = np.array(columns, dtype=float).reshape(len(columns), len(covariates)).T
        if self.missing == "drop":
            x[covariates[[part.column for part in self.parts]].isna().any(axis=1)] = np.nan
        return pd.DataFrame(x, index=covariates.index, columns=self.terms)


class DensityEncoder(_Encoder):
    """A restricted cubic spline of ln(1 + cells per mm²), or indicators of its upper quartiles."""

    coding: DensityCoding
    knots: tuple[float, ...]  # on the logarithmic scale

    @classmethod
    def fit(cls, density_per_mm2: pd.Series, coding: DensityCoding) -> Self:
        values = np.log1p(density_per_mm2.dropna().to_numpy(float))
        place = spline_knots if coding == "spline" else quartile_cuts
        return cls(coding=coding, knots=tuple(place(values)) if len(values) else ())

    def apply(self, density_per_mm2: pd.Series) -> pd.DataFrame:
        values = np.log1p(density_per_mm2.to_numpy(float))
        if self.coding == "spline":
            x = spline_basis(values, self.knots)
        else:
            x = indicators(np.searchsorted(self.knots, values), len(self.knots) + 1)
            x[np.isnan(values)] = np.nan
        terms = [f"density: {self.coding} {j + 1}" for j in range(x.shape[1])]
        return pd.DataFrame(x, index=density_per_mm2.index, columns=terms)


def quartile_cuts(values: Floats) -> Floats:
    """The distinct quartiles. A value equal to a cut belongs below it."""
    return np.unique(np.quantile(values, [0.25, 0.5, 0.75]))


def indicators(group: np.ndarray, groups: int) -> Floats:
    """A column for each of groups 1, 2, ...; group 0 is the reference."""
    return (group[:, None] == np.arange(1, groups)).astype(float)
