"""Cluster shapes: outlines over regions, counts by region, and variation between patients."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tilscape.base.units import UM2_PER_MM2
from tilscape.config.root import Config
from tilscape.features.clusters.patients import METRICS
from tilscape.features.clusters.zones import ZONES
from tilscape.report.blocks import Block, Heading, Paragraph, Plot, Section, Table
from tilscape.report.figures.clusters import ClusterMap, cluster_maps
from tilscape.report.figures.patients import HOW_TO_READ, boxes_by_patient
from tilscape.report.references import GONG
from tilscape.report.results import Results
from tilscape.report.sections.heterogeneity import heterogeneity_table
from tilscape.slide.roi import RoiKey

SIZES = {
    "density_per_mm2": "Density within\n(cells/mm²)",
    "n": "Cells in\na cluster",
    "area_mm2": "Alpha shape\n(mm²)",
    "ellipse_area_mm2": "Ellipse\n(mm²)",
}
SHAPES = {"circularity": "Circularity", "convexity": "Convexity", "eccentricity": "Eccentricity"}
ZONE_NAMES = dict(
    zip(ZONES, ("Invasive front", "Tumor", "Normal tissue", "Unassigned"), strict=True)
)
CLUSTERS_OF_A_SLIDE = 50  # an ROI with so many needs the page's width
MOSTLY_FRONT = 0.6
REFERENCES = (
    GONG,
    "Campello RJ, Moulavi D, Sander J. Density-based clustering based on hierarchical density "
    "estimates. Pacific-Asia Conference on Knowledge Discovery and Data Mining 2013:160-172.",
)


def build(results: Results) -> Section | None:
    if not results.has("cluster_regions"):
        return None
    clusters, regions = results.tables["clusters"], results.tables["cluster_regions"]
    introduction = (
        "HDBSCAN groups immune cells that lie closer together than those around them. It cuts even "
        "scattered cells into clusters, so one is called dense only if it holds far more cells "
        "than its ROI's density would give. The outlines are in each slide's folder as GeoJSON."
    )
    blocks: list[Block] = [Paragraph(introduction)]
    findings, cautions = [], list(_region_cautions(results))
    for cell_type, places in regions[regions["area_um2"] > 0].groupby("cell_type", sort=False):
        own, patients = clusters[clusters["cell_type"] == cell_type], places["patient"].nunique()
        findings.append(_finding(cell_type, own, patients, results.config))
        cautions.extend(_cluster_cautions(cell_type, own, patients))
        blocks += [Heading(cell_type), Paragraph(findings[-1])]
        if len(own):
            blocks += [_maps(results, cell_type, own), *_boxes(cell_type, own, places)]
        blocks.append(_by_region(own, places, results.tables["analysis_regions"]))
    if len(clusters):
        blocks += [Heading("Heterogeneity"), _heterogeneity(results)]
    methods = _methods(results.config)
    return Section("clusters", "Cluster shapes", blocks, findings, cautions, methods, REFERENCES)


def _finding(cell_type: str, clusters: pd.DataFrame, patients: int, config: Config) -> str:
    if clusters.empty:
        return f"{cell_type} cells form no cluster of {config.clusters.min_cluster_size} or more."
    circular, elongated = ((clusters["shape"] == name).sum() for name in ("circular", "elongated"))
    who = f" in {clusters['patient'].nunique():,} of {patients:,} patients" if patients > 1 else ""
    return (
        f"{cell_type} clusters: {len(clusters):,}{who}; {clusters['dense'].sum():,} dense, "
        f"{circular:,} circular, and {elongated:,} elongated or irregular."
    )


def _cluster_cautions(cell_type: str, clusters: pd.DataFrame, patients: int) -> Iterator[str]:
    without = patients - clusters["patient"].nunique()
    if len(clusters) and without > patients / 2:
        yield (
            f"{without:,} of {patients:,} patients have no {cell_type} cluster, "
            "so the shape features describe only those with many cells."
        )
    if len(clusters) and clusters["dense"].mean() < 0.25:
        yield (
            f"Only {clusters['dense'].mean():.0%} of {cell_type} clusters are dense. "
            "The others may be chance groupings, whose number mostly follows the number of cells."
        )


def _region_cautions(results: Results) -> Iterator[str]:
    area = results.tables["cluster_regions"].groupby("region")["area_um2"].sum()
    if area["front"] > MOSTLY_FRONT * area.sum():
        yield (
            f"The invasive front covers {area['front'] / area.sum():.0%} of the tissue, as it does "
            "in small cores and among tumor nests, so it says little about the tumor's margin."
        )


def _shown_rois(clusters: pd.DataFrame) -> list[RoiKey]:
    """The ROIs at the median, upper quartile and top by clustered cells; of slides, the median."""
    shown = clusters[clusters["dense"]] if clusters["dense"].any() else clusters
    rois = shown.groupby(list(RoiKey._fields))["n"].agg(["sum", "size"])
    rois = rois.sort_values("sum", kind="stable")
    places = [0.5] if rois["size"].median() >= CLUSTERS_OF_A_SLIDE else [0.5, 0.75, 1]
    rows = np.unique(np.ceil(np.multiply(places, len(rois) - 1)).astype(int))
    return [RoiKey(*key) for key in rois.index[rows]]


def _maps(results: Results, cell_type: str, clusters: pd.DataFrame) -> Plot:
    maps = []
    for key in _shown_rois(clusters):
        measured = results.example("clusters", key, cell_type)
        rows = measured.tables["clusters"]
        dense = rows["dense"][np.isfinite(rows["area_um2"])]
        maps.append(ClusterMap(results.roi(key), measured.layers[-1], dense))
    which = "ROI at the median" if len(maps) == 1 else "ROIs from the median to the highest"
    return Plot(
        f"maps_{cell_type}",
        cluster_maps(maps, cell_type),
        f"Alpha shapes of {cell_type} clusters, coloured by class and filled if dense. The front "
        f"is the {results.config.regions.front_um:g} µm on each side of the tumor's edge where "
        f"it meets other tissue. Shown, under patient / ROI: the {which} number of clustered "
        "cells, among those with dense clusters if any have them.",
    )


def _boxes(cell_type: str, clusters: pd.DataFrame, regions: pd.DataFrame) -> Iterator[Plot]:
    totals = regions.groupby("patient")[["n", "area_um2"]].sum().loc[clusters["patient"].unique()]
    density = UM2_PER_MM2 * totals["n"] / totals["area_um2"]
    rows = clusters.assign(
        area_mm2=clusters["area_um2"] / UM2_PER_MM2,
        ellipse_area_mm2=clusters["ellipse_area_um2"] / UM2_PER_MM2,
    )
    yield Plot(
        f"sizes_{cell_type}",
        boxes_by_patient(rows, SIZES, density, log=True),
        f"Density and size of {cell_type} clusters, in patients who have any. {HOW_TO_READ}",
    )
    yield Plot(
        f"shapes_{cell_type}",
        boxes_by_patient(rows, SHAPES, density),
        f"Shapes of {cell_type} clusters, drawn as above. A disc has circularity 1, convexity 1 "
        "and eccentricity 0; a thin streak has eccentricity near 1.",
    )


def _by_region(clusters: pd.DataFrame, regions: pd.DataFrame, chosen: pd.DataFrame) -> Table:
    present = regions[regions["area_um2"] > 0].groupby("region")
    area_mm2 = present["area_um2"].sum() / UM2_PER_MM2
    counts = {
        "Patients": present["patient"].nunique(),
        "Analysis region of": chosen["analysis_region"].value_counts(),
        "Clusters": clusters["region"].value_counts(),
        "Dense": clusters["region"][clusters["dense"]].value_counts(),
        "Circular": clusters["region"][clusters["shape"] == "circular"].value_counts(),
        "Elongated": clusters["region"][clusters["shape"] == "elongated"].value_counts(),
    }
    zones = [zone for zone in ZONES if zone in area_mm2.index]
    table = pd.DataFrame(counts).reindex(zones).fillna(0).astype(int)
    table.insert(2, "Area (mm²)", area_mm2)
    table.insert(3, "Cells/mm²", present["n"].sum() / area_mm2)
    return Table(
        table.rename(index=ZONE_NAMES).rename_axis("Region").reset_index(),
        "Totals over the cohort. Tumor and normal tissue here leave out the front. A cluster "
        "counts in the first of these regions that holds any of its cells, and a patient's "
        "analysis region is the first that they have.",
        "cluster_regions",
    )


def _heterogeneity(results: Results) -> Table:
    names = {column: f"{what.capitalize()} ({unit})" for column, (unit, what) in METRICS.items()}
    return heterogeneity_table(results, "clusters", names)


def _methods(config: Config) -> str:
    settings = config.clusters
    circular, elongated = settings.circular, settings.elongated
    return (
        "Following Gong et al., immune cells were clustered by HDBSCAN (minimum cluster size "
        f"{settings.min_cluster_size}, minimum samples {settings.min_samples}); the largest group "
        "linked within √(2A/πn), for n cells in area A, was taken instead where it was more stable "
        "than HDBSCAN's clusters or there were none. Each cluster was outlined by its alpha shape "
        f"at the first whole α from {settings.min_alpha_um} µm that gave a single ring, and "
        f"fitted with a {settings.ellipse_level:.0%} normal "
        f"ellipse. Clusters were circular (eccentricity < {circular.eccentricity_below:g}, "
        f"convexity > {circular.convexity_above:g} and circularity > "
        f"{circular.circularity_above:g}) or else elongated (eccentricity > "
        f"{elongated.eccentricity_above:g}, convexity < {elongated.convexity_below:g} or "
        f"circularity < {elongated.circularity_below:g}), and dense if they held at least "
        f"{settings.dense_z:g} Poisson standard deviations more cells than expected in their "
        "convex hull. The tumor was taken from annotations, or else as a "
        f"{config.regions.closing_um:g} µm closing of the tumor cells, and the invasive front as "
        f"the {config.regions.front_um:g} µm on each side of its edge with other tissue. A "
        "patient's analysis region was the front, or failing that the tumor, or normal tissue."
    )
