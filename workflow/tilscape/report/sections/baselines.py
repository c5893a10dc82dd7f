"""Baselines: a picture of what they measure."""

import pandas as pd

from tilscape.config.baselines import BaselineSettings
from tilscape.report.blocks import Block, Paragraph, Plot, Section
from tilscape.report.examples import across_patients, roi_name, rows_of, typical_roi
from tilscape.report.figures.baselines import what_baselines_measure
from tilscape.report.results import Results
from tilscape.slide.roi import RoiKey

REFERENCES = (
    "Horn HS. Measurement of overlap in comparative ecological studies. Am Nat 1966;100:419-424.",
    "Baddeley A, Rubak E, Turner R. Spatial Point Patterns: Methodology and Applications with R. "
    "Chapman and Hall/CRC, 2015.",
)


def _picture(results: Results, cell_type: str, key: RoiKey, rows: pd.DataFrame) -> Plot:
    values, settings = rows_of(rows, key).set_index("feature")["value"], results.config.baselines
    example = results.example("baselines", key, cell_type)
    caption = f"{cell_type} in a typical ROI of those with the most values ({roi_name(key)})."
    if values["density_per_mm2"] > 0 and pd.notna(values["g_cross_auc"]):
        caption += (
            " In the close-up, lines join each immune cell to its nearest tumor cell. G-cross and "
            f"L-cross look within {settings.radius_um:g} µm of each tumor cell (the circle), and "
            "their features are the shaded areas; under the dashed line, fewer immune cells are "
            "near than random points would be. Stromal cells are those outside the tumor's nests. "
            f"Morisita-Horn compares the two types' counts in {settings.square_um:g} µm squares "
            "(the grid), from 0 (apart) to 1 (alike)."
        )
    if pd.notna(overlap := values["morisita_horn_tumor"]):
        caption += f" Here it is {overlap:.2f}."
    figure = what_baselines_measure(results.roi(key), cell_type, example, values, settings)
    return Plot(f"example_{cell_type}", figure, caption)


def _methods(settings: BaselineSettings, with_tumor: bool) -> str:
    density = "Immune density was measured in the tissue and in each region that could be found."
    if not with_tumor:
        return density
    return (
        f"{density} Further baselines were the mean distance from an immune cell to the nearest "
        f"tumor cell; the areas from 0 to {settings.radius_um:g} µm under G-cross (Kaplan-Meier "
        "correction) and L-cross (isotropic correction) from tumor cells to all and to stromal "
        "immune cells, within the tissue outline (Baddeley et al.); and the Morisita-Horn index "
        f"(Horn) with tumor and with stromal cells in {settings.square_um:g} µm squares. A "
        "patient's ROIs were averaged with weights of area or cell count."
    )


def _findings(densities: pd.DataFrame) -> list[str]:
    return [
        f"{cell_type} density is {across_patients(own['density_per_mm2'], 'cells/mm²')}."
        for cell_type, own in densities.dropna().groupby("cell_type", sort=False)
    ]


def build(results: Results) -> Section | None:
    if not results.has("baselines_rois"):
        return None
    rows = results.tables["baselines_rois"]
    introduction = (
        "These are the usual measures of immune infiltration. A spatial biomarker is worth having "
        "only if it tells more than they do."
    )
    blocks: list[Block] = [Paragraph(introduction)]
    for cell_type, own in rows.groupby("cell_type", sort=False):
        if key := typical_roi(own, "density_per_mm2"):
            blocks.append(_picture(results, cell_type, key, own))
    with_tumor = rows["value"][rows["feature"] == "g_cross_auc"].notna().any()
    methods = _methods(results.config.baselines, with_tumor)
    findings, references = _findings(results.tables["densities"]), REFERENCES * int(with_tumor)
    return Section("baselines", "Baselines", blocks, findings, (), methods, references)
