"""Each feature over the cohort, and how closely it follows plain immune density."""

import pandas as pd

_FEATURE = ["method", "cell_type", "feature"]
_FEWEST_FOR_CORRELATION = 5


def _rho_with_density(values: pd.DataFrame, density: pd.Series) -> pd.Series:
    """Spearman's ρ for each column, over the patients who have both."""
    pairs = pd.DataFrame(dict.fromkeys(values, density.reindex(values.index)), index=values.index)
    both = values.notna() & pairs.notna()
    x, y = (frame.where(both).rank().pipe(lambda r: r - r.mean()) for frame in (values, pairs))
    spread = ((x**2).sum() * (y**2).sum()) ** 0.5
    return (x * y).sum() / spread.where((spread > 0) & (both.sum() >= _FEWEST_FOR_CORRELATION))


def summarise_features(features: pd.DataFrame, densities: pd.DataFrame) -> pd.DataFrame:
    """A row for each feature: patients with and without it, quartiles, and ρ with density.

    A cell type that is not an immune one is set against the first immune type's density.
    """
    density = densities.pivot(index="patient", columns="cell_type", values="density_per_mm2")
    parts = []
    for (method, cell_type), rows in features.groupby(_FEATURE[:2], sort=False):
        names = rows["feature"].unique()
        values = rows.pivot(index="patient", columns="feature", values="value")[names]
        against = cell_type if cell_type in density else next(iter(density), "")
        reasons = rows[rows["value"].isna()].value_counts(["feature", "reason"]).reset_index()
        summary = {
            "patients": values.count(),
            "missing": values.isna().sum(),
            "commonest_reason": reasons.drop_duplicates("feature").set_index("feature")["reason"],
            **{
                name: values.quantile(q)
                for name, q in (("q1", 0.25), ("median", 0.5), ("q3", 0.75))
            },
            "density_of": against,
            "rho": _rho_with_density(values, density[against]) if against else float("nan"),
        }
        part = pd.DataFrame(summary, index=values.columns).fillna({"commonest_reason": ""})
        parts.append(part.reset_index().assign(method=method, cell_type=cell_type))
    return pd.concat(parts).set_index(_FEATURE).reset_index()
