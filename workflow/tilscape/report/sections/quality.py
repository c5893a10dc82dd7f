"""What was read from each slide, and which ROIs deserve a look."""

from collections.abc import Iterator

import pandas as pd

from tilscape.base.errors import listing
from tilscape.base.units import UM2_PER_MM2
from tilscape.report.blocks import Block, Paragraph, Plot, Section, Table
from tilscape.report.figures.tissue import tissue_windows
from tilscape.report.results import Results
from tilscape.slide.roi import RoiKey

MOST_PICTURES = 24
_ROI_TITLES = {
    "slide": "Slide",
    "patient": "Patient",
    "roi": "ROI",
    "status": "Status",
    "doubt": "Doubt",
    "n_cells": "Cells",
    "n_tumor": "Tumor",
    "n_immune": "Immune",
    "n_unmapped": "Unmapped",
    "n_untyped": "Untyped",
    "n_overlap": "Of two types",
    "n_outside": "Outside the tissue",
    "tissue_mm2": "Tissue (mm²)",
    "spacing_um": "Spacing (µm)",
    "tissue_source": "Tissue from",
}
_LABEL_TITLES = {
    "column": "Column",
    "label": "Label",
    "cell_types": "Cell type",
    "status": "Use",
    "n": "Count",
    "slides": "Slides",
}


def _roi_table(qc: pd.DataFrame) -> Table:
    rows = qc.assign(
        tissue_mm2=qc["tissue_area_um2"] / UM2_PER_MM2,
        used=qc["status"] == "ok",
        sound=qc["doubt"] == "",
    )
    rows = rows.sort_values(["used", "sound"], kind="stable")[list(_ROI_TITLES)]
    has_any = (rows.notna() & ~rows.isin([0, ""])).any()
    return Table(
        rows.loc[:, has_any].rename(columns=_ROI_TITLES),
        "Every ROI, those left out or in doubt first. Columns that are empty or zero throughout "
        "are not shown. Spacing is the median distance from a cell to its nearest neighbour, and "
        "shows a wrong scale.",
        "slide_qc",
    )


def _label_tables(labels: pd.DataFrame) -> Iterator[Table]:
    labels = labels[labels["n"] > 0]
    totals = labels.groupby(list(_LABEL_TITLES)[:4], as_index=False).agg(
        n=("n", "sum"), slides=("slide", "nunique")
    )
    if len(totals):
        caption = "The labels found in the cohort, and what each was taken for."
        yield Table(totals.rename(columns=_LABEL_TITLES), caption, "slide_labels")
    unmapped = labels.loc[labels["status"] == "unmapped", ["slide", "column", "label", "n"]]
    if len(unmapped):
        caption = "Labels of no configured type, by slide. These cells still show where tissue is."
        yield Table(unmapped.rename(columns=_ROI_TITLES | _LABEL_TITLES), caption, "slide_labels")


def _pictures(results: Results, doubtful: pd.DataFrame) -> Plot:
    # One ROI of each slide first, so that as many slides as possible are seen.
    turn = doubtful.groupby("slide").cumcount().to_numpy().argsort(kind="stable")
    shown = doubtful.iloc[sorted(turn[:MOST_PICTURES])]
    keys = [RoiKey(*key) for key in shown[list(RoiKey._fields)].itertuples(index=False)]
    titles = [
        f"{' · '.join(dict.fromkeys(key))}\n{doubt}"
        for key, doubt in zip(keys, shown["doubt"], strict=True)
    ]
    cell_type = next(iter(results.config.immune), "")
    return Plot(
        "doubtful_rois",
        tissue_windows(map(results.roi, keys), titles, cell_type),
        f"ROIs in doubt ({len(shown)} of {len(doubtful)}; the slide viewer has them all). The line "
        f"is the tissue window. Immune cells are orange, tumor cells blue and others grey. They "
        "are still analysed: to leave one out, set rois in the config or exclude in the sheet.",
    )


def _cautions(qc: pd.DataFrame, doubtful: pd.DataFrame) -> Iterator[str]:
    left_out = qc[qc["status"] != "ok"]
    if len(left_out):
        reasons = listing(left_out["status"].unique(), 2)
        yield f"ROIs left out: {len(left_out)} of {len(qc)} ({reasons})."
    if len(doubtful):
        commonest = doubtful["doubt"].mode()[0]
        yield f"ROIs in doubt: {len(doubtful)} of {len(qc)} (such as: {commonest})."


def _methods(results: Results, used: pd.DataFrame) -> str:
    limits = results.config.rois
    left_out = (
        f" Regions with fewer than {limits.min_cells} cells or {limits.min_tumor_cells} tumor "
        "cells were left out."
    )
    return (
        f"The analysis covered {len(used):,} regions of interest from "
        f"{used['patient'].nunique():,} patients. The tissue area was taken from: "
        f"{listing(sorted(used['tissue_source'].unique()))}."
        + left_out
        * bool(limits.min_cells or limits.min_tumor_cells)
    )


def build(results: Results) -> Section:
    qc = results.tables["slide_qc"]
    used = qc[qc["status"] == "ok"]
    doubtful = used[used["doubt"] != ""]
    blocks: list[Block] = [
        _pictures(results, doubtful) if len(doubtful) else Paragraph("No ROI raised a doubt."),
        _roi_table(qc),
        *_label_tables(results.tables["slide_labels"]),
    ]
    cautions, methods = list(_cautions(qc, doubtful)), _methods(results, used)
    return Section("quality", "Slide quality", blocks, cautions=cautions, methods=methods)
