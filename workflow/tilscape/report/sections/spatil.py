"""SpaTIL: a picture of the clusters, and whether the joining distance suits the tissue."""

from collections.abc import Iterator

import pandas as pd

from tilscape.config.spatil import SpatilSettings
from tilscape.features.spatil.sizes import LARGEST
from tilscape.report.blocks import Block, Paragraph, Plot, Section, Table
from tilscape.report.examples import roi_name, typical_roi
from tilscape.report.figures.spatil import CLOSE_UP_UM, WIDEST_UM, cluster_maps
from tilscape.report.results import Results

REFERENCE = (
    "Corredor G, et al. Spatial architecture and arrangement of tumor-infiltrating lymphocytes for "
    "predicting likelihood of recurrence in early-stage non-small cell lung cancer. Clin Cancer "
    "Res 2019;25:1526-1534. doi:10.1158/1078-0432.CCR-18-2013"
)
INTRODUCTION = (
    "SpaTIL joins nearby immune cells into clusters, does the same for all other cells, and "
    "measures how the two kinds of cluster lie together. DenTIL, the simpler set that it should "
    "improve on, uses only how many immune cells there are and how closely they are packed."
)
_DENSITY, _ENCLOSURE = "dentil_density_per_mm2", "enclosure_ease_mean"
_AREA, _MERGED = "immune_cluster_area_mean_um2", LARGEST["other"].name
_TITLES = {
    "rois": "ROIs",
    "clustered": "With an immune cluster",
    "enclosable": "With three, and a non-immune one",
    "merged": "With most other cells in one cluster",
}


def _pictures(results: Results, values: pd.DataFrame) -> Iterator[Plot]:
    settings = results.config.spatil
    for cell_type, own in values.groupby("cell_type", sort=False):
        if key := typical_roi(own, _DENSITY):
            example = results.example("spatil", key, cell_type)
            yield Plot(
                f"example_{cell_type}",
                cluster_maps(results.roi(key), cell_type, example),
                f"{cell_type} in a typical ROI of those with the most clusters to measure "
                f"({roi_name(key)}). Left: immune cells under {settings.immune_distance_um:g} µm "
                f"apart are joined, as are other cells under {settings.other_distance_um:g} µm, "
                f"and each group of {settings.min_cluster_cells} or more is outlined by its convex "
                "hull. Middle: cells over hull area, which is highest in thin clusters of few "
                "cells. Right: the trees in which each cluster's centrality is measured. Of tissue "
                f"wider than {WIDEST_UM:g} µm, a {CLOSE_UP_UM:g} µm square is shown.",
            )


def _roi_counts(values: pd.DataFrame) -> pd.DataFrame:
    feature, value = values["feature"], values["value"]
    flags = {
        "rois": feature == _DENSITY,
        "clustered": (feature == _AREA) & value.notna(),
        "enclosable": (feature == _ENCLOSURE) & value.notna(),
        "merged": (feature == _MERGED) & (value > 0.5),
    }
    return pd.DataFrame(flags).groupby(values["cell_type"], sort=False).sum()


def _cautions(counts: pd.DataFrame, settings: SpatilSettings) -> list[str]:
    worst = counts.loc[counts["merged"].idxmax()]
    if worst["merged"] < worst["rois"] / 4:
        return []
    return [
        f"In {worst['merged']} of {worst['rois']} ROIs most non-immune cells join one SpaTIL "
        f"cluster at {settings.other_distance_um:g} µm, so statistics over non-immune clusters "
        "mostly describe the fragments around it. Check the pixel size, or lower "
        "spatil.other_distance_um."
    ]


def _methods(settings: SpatilSettings) -> str:
    return (
        "For SpaTIL (Corredor et al.), immune cells closer than "
        f"{settings.immune_distance_um:g} µm and non-immune cells closer than "
        f"{settings.other_distance_um:g} µm were joined, and connected groups of at least "
        f"{settings.min_cluster_cells} cells were taken as clusters. We measured their convex "
        "hulls' area, density, overlap and enclosure, their neighbours' class and their centrality "
        "in minimum spanning trees, and the density-based DenTIL features (grouping within "
        f"{settings.grouping_radius_um:g} µm). A patient's ROIs were averaged, weighted by tissue "
        "area."
    )


def build(results: Results) -> Section | None:
    if not results.has("spatil_rois"):
        return None
    values, settings = results.tables["spatil_rois"], results.config.spatil
    values = values[values["feature"].isin([_DENSITY, _AREA, _ENCLOSURE, _MERGED])]
    counts = _roi_counts(values)
    table = Table(
        counts.rename(columns=_TITLES).reset_index(names="Cell type"),
        "What the ROIs offer. Most SpaTIL features need an immune cluster, and enclosure needs "
        "three; an ROI without them adds nothing to its patient's mean of those features.",
        "spatil_rois",
    )
    blocks: list[Block] = [Paragraph(INTRODUCTION), *_pictures(results, values), table]
    cautions = _cautions(counts, settings)
    return Section(
        "spatil", "SpaTIL and DenTIL", blocks, (), cautions, _methods(settings), [REFERENCE]
    )
