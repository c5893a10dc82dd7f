"""The results of one cell type and partner, and the ROIs that illustrate them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats
from tilscape.features.tipc.categories import CATEGORIES, SHIFTS
from tilscape.report.figures.subtypes import subtype_colours
from tilscape.report.figures.tipc_maps import Example
from tilscape.report.maps import roi_title
from tilscape.report.results import Results
from tilscape.slide.roi import RoiKey

ROI_IDS = list(RoiKey._fields)


@dataclass(frozen=True, eq=False)
class Analysis:
    results: Results
    choice: pd.Series  # its row of `subtype_choices`

    @property
    def cell_type(self) -> str:
        return self.choice["cell_type"]

    @property
    def partner(self) -> str:
        return self.choice["partner"]

    @property
    def hex_um(self) -> float:
        return self.choice["hex_um"]

    @property
    def title(self) -> str:
        return f"{self.cell_type} with {self.partner}"

    def rows(self, table: str, **equal: object) -> pd.DataFrame:
        """This analysis's rows of a table that also have these values."""
        rows = self.results.tables[table]
        wanted = {"cell_type": self.cell_type, "partner": self.partner, **equal}
        masks = [(rows[name] == value).to_numpy() for name, value in wanted.items() if name in rows]
        return rows[np.logical_and.reduce(masks)]

    def profiles(self, k: int) -> pd.DataFrame:
        return self.rows("subtype_profiles", hex_um=self.hex_um, k=k)

    def colours(self, k: int) -> dict[str, str]:
        return subtype_colours(self.profiles(k)["name"])

    def patients(self, k: int) -> pd.DataFrame:
        """Patients with their density, by subtype and then by density."""
        table = "subtypes" if k == self.choice["k"] else "subtype_grid"
        rows = self.rows(table, hex_um=self.hex_um, k=k)
        density = self.rows("densities").set_index("patient")["density_per_mm2"]
        rows = rows.assign(density=density.reindex(rows["patient"]).to_numpy(float))
        return rows.sort_values(["subtype", "density", "patient"])

    def z_scores(self, patients: pd.Series) -> Floats:
        """By patient, grid and category."""
        rows = self.rows("tipc_fractions").set_index(["patient", "shift"])
        ordered = rows.reindex(pd.MultiIndex.from_product([patients, list(SHIFTS)]))
        z = ordered[[f"z_{category}" for category in CATEGORIES]].to_numpy()
        return z.reshape(len(patients), len(SHIFTS), len(CATEGORIES))

    @cached_property
    def rois(self) -> pd.DataFrame:
        """ROIs that have cells, with their counts on the chosen centre grid and their density."""
        counts = self.rows("tipc_counts", hex_um=self.hex_um, shift="center")
        density = self.rows("roi_densities")[[*ROI_IDS, "density_per_mm2"]]
        return counts[counts["occupied"] > 0].merge(density, "left", ROI_IDS).sort_values(ROI_IDS)

    def example(self, roi: pd.Series, title: str) -> Example:
        key = RoiKey(*roi[ROI_IDS])
        tiles = self.results.example("tipc", key, self.cell_type)[self.partner, self.hex_um]
        density = roi["density_per_mm2"]
        note = roi_title(key)
        note += f"\n{density:,.0f} per mm²" if np.isfinite(density) else ""
        return Example(title, note, self.results.roi(key), tiles)


def typical_roi(rois: pd.DataFrame, means: pd.Series, density_per_mm2: float) -> pd.Series:
    """Among the third of a subtype's larger ROIs most like its mean, the nearest in density."""
    large = rois[rois["occupied"] >= rois["occupied"].median()]
    fractions = large[list(CATEGORIES)].to_numpy() / large[["occupied"]].to_numpy()
    unlike = np.linalg.norm(fractions - means[list(CATEGORIES)].to_numpy(float), axis=1)
    alike = large.iloc[np.argsort(unlike, kind="stable")[: -(-len(large) // 3)]]
    gap = np.abs(np.log1p(alike["density_per_mm2"].to_numpy()) - np.log1p(density_per_mm2))
    return alike.iloc[np.argsort(gap, kind="stable")[0]]


def typical_examples(analysis: Analysis) -> list[Example]:
    """An ROI for each subtype that has patients and is no outlier, near the median density."""
    rois, subtypes = analysis.rois, analysis.rows("subtypes").set_index("patient")["subtype"]
    subtype, target = rois["patient"].map(subtypes), rois["density_per_mm2"].median()
    return [
        analysis.example(typical_roi(rois[subtype == row["subtype"]], row, target), row["name"])
        for _, row in analysis.profiles(analysis.choice["k"]).iterrows()
        if row["patients"] and not row["outlier"]
    ]


def largest_examples(analysis: Analysis, most: int) -> list[Example]:
    """The largest ROI of each of the first few patients, or a lone patient's largest few."""
    rois = analysis.rois.sort_values("occupied", ascending=False, kind="stable")
    if rois["patient"].nunique() > 1:
        rois = rois.drop_duplicates("patient").sort_values("patient")
    return [analysis.example(roi, "") for _, roi in rois.head(most).iterrows()]
