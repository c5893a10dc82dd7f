"""Immune density by ROI and by patient."""

import pandas as pd

from tilscape.base.units import UM2_PER_MM2


def _with_density(counts: pd.DataFrame) -> pd.DataFrame:
    area_um2 = counts["area_um2"].where(counts["area_um2"] > 0)
    return counts.assign(density_per_mm2=UM2_PER_MM2 * counts["n"] / area_um2)


def density_tables(counts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`roi_densities`, and `densities`: a patient's cells over tissue, in ROIs with an area."""
    counts = counts.astype(dict.fromkeys(["slide", "patient", "roi", "cell_type"], str))
    measurable = counts.assign(n=counts["n"].where(counts["area_um2"] > 0, 0))
    totals = measurable.groupby(["patient", "cell_type"], as_index=False)[["n", "area_um2"]].sum()
    return {"roi_densities": _with_density(counts), "densities": _with_density(totals)}
