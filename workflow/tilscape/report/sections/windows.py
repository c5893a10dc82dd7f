"""Moving windows: maps, example windows, and variation within and between patients."""

from collections.abc import Iterator

import pandas as pd

from tilscape.base.units import UM2_PER_MM2
from tilscape.config.windows import WindowSettings
from tilscape.features.windows.analysis import NOT_CLUSTERED
from tilscape.features.windows.envelopes import NULL_SIMULATIONS
from tilscape.features.windows.patients import METRICS, stage_counts, summarised
from tilscape.report.blocks import Block, Heading, Paragraph, Plot, Section
from tilscape.report.examples import roi_name
from tilscape.report.figures.patients import HOW_TO_READ, boxes_by_patient
from tilscape.report.figures.windows import example_windows, window_maps
from tilscape.report.references import GONG
from tilscape.report.results import Results
from tilscape.report.sections.heterogeneity import heterogeneity_table
from tilscape.slide.roi import RoiKey

MAPPED = {
    "density_per_mm2": "Density (cells/mm²)",
    "sigma_um": "σ, spread of a cluster (µm)",
    "mu": "μ, cells in a cluster",
}
BOXED = {
    "density_per_mm2": "Density\n(cells/mm²)",
    "mu": "Cells in\na cluster",
    "mean_distance_um": "Mean distance\nto centre (µm)",
    "area_95_mm2": "95% area\n(mm²)",
}
WINDOWS_OF_A_SLIDE = 25  # with fewer, one ROI shows all that a map can
FEW_CLUSTERS = 10  # in a window; with 8, simulations give a μ that is a fifth too low
REFERENCES = (
    GONG,
    "Clark PJ, Evans FC. Distance to nearest neighbor as a measure of spatial relationships in "
    "populations. Ecology 1954;35:445-453.",
    "Dao NA, Genton MG. A Monte Carlo-adjusted goodness-of-fit test for parametric models "
    "describing spatial point patterns. J Comput Graph Stat 2014;23:497-517.",
)


def _shown_rois(windows: pd.DataFrame) -> list[RoiKey]:
    """Of the ROIs with many fits, those at the quartiles of density; for cores, the median one."""
    rois = windows.assign(ok=windows["status"] == "ok").groupby(list(RoiKey._fields))
    rois = rois.agg(
        fits=("ok", "sum"),
        tested=("p", "count"),
        size=("n", "size"),
        density=("density_per_mm2", "mean"),
    )
    score = rois["fits"] if rois["fits"].any() else rois["tested"]
    rois = rois[score >= score.max() / 2].sort_values("density", kind="stable")
    places = [0.25, 0.5, 0.75] if rois["size"].median() >= WINDOWS_OF_A_SLIDE else [0.5]
    return [RoiKey(*rois.index[i]) for i in sorted({int(place * len(rois)) for place in places})]


def _pictures(results: Results, cell_type: str, windows: pd.DataFrame) -> Iterator[Plot]:
    settings, keys = results.config.windows, _shown_rois(windows)
    by_roi = windows.groupby(list(RoiKey._fields))
    slides = [(results.roi(key), by_roi.get_group(tuple(key))) for key in keys]
    if any(len(rows) > 1 for _, rows in slides):
        yield Plot(
            f"maps_{cell_type}",
            window_maps(slides, MAPPED, settings),
            f"{cell_type} in {settings.size_um:g} µm windows. Windows overlap, so each colours "
            f"only the {settings.step_um:g} µm tile at its centre. The line is the edge of the "
            "tissue, and grey tiles have no usable fit. Shown, under patient / ROI: typical ROIs "
            "among those with many fits.",
        )
    roi = slides[len(slides) // 2][0]
    if examples := results.example("windows", roi.key, cell_type):
        yield Plot(
            f"example_{cell_type}",
            example_windows(roi, cell_type, examples),
            f"Typical windows of {roi_name(roi.key)}, with {cell_type} cells in orange. K(r) "
            "counts the cells within r of a cell, over the density. Where L(r) − r is above the "
            f"grey band (pointwise, {NULL_SIMULATIONS} simulations), cells are clustered at that "
            "distance. Where it leaves the green band (global, 95%), the Thomas model does not "
            f"fit; the smallest possible p for that is {1 / (settings.simulations + 1):.2g}. "
            "The test in the first panel sees only nearest neighbours, so it can miss broad "
            "patches of crowded cells. A dip below 10 µm is the cells' own size.",
        )


def _boxes(results: Results, cell_type: str, windows: pd.DataFrame) -> Plot:
    densities = results.tables["densities"]
    density = densities[densities["cell_type"] == cell_type].set_index("patient")["density_per_mm2"]
    rows = windows.assign(area_95_mm2=windows["area_95_um2"] / UM2_PER_MM2)
    return Plot(
        f"patients_{cell_type}",
        boxes_by_patient(rows, BOXED, density, log=True),
        f"Each patient's windows, for {cell_type}. {HOW_TO_READ}",
    )


def _finding(cell_type: str, windows: pd.DataFrame, counts: pd.Series) -> str:
    if not counts["tested"]:
        return f"No window has enough {cell_type} cells to test for clustering."
    sentence = (
        f"{cell_type} cells are clustered in {counts['clustered']:,} of {counts['tested']:,} "
        f"tested windows ({counts['clustered'] / counts['tested']:.0%})"
    )
    if windows["mu"].isna().all():
        return f"{sentence}."
    mu, distance_um = windows[["mu", "mean_distance_um"]].median()
    cluster = f"{mu:.1f} cells at a mean {distance_um:.0f} µm from its centre"
    return f"{sentence}; the median fitted cluster has {cluster}."


def _fate(settings: WindowSettings) -> str:
    return "kept in" if settings.keep_all_fits else "left out of"


def _cautions(
    cell_type: str, windows: pd.DataFrame, counts: pd.Series, settings: WindowSettings
) -> Iterator[str]:
    clustered, unidentifiable = counts["clustered"], counts["clustered"] - counts["identifiable"]
    is_missed, density = windows["status"] == NOT_CLUSTERED, windows["density_per_mm2"]
    if density[is_missed].median() > 1.5 * density[windows["status"] == "ok"].median():
        yield (
            f"The densest {cell_type} windows tend not to be called clustered: crowded cells "
            "cannot lie much closer than chance. Thomas summaries describe the sparser tissue."
        )
    if clustered and clustered <= 1.5 * settings.alpha * counts["tested"]:
        yield (
            f"About as many {cell_type} windows are clustered as chance would give, so their "
            "Thomas fits may describe noise."
        )
    if unidentifiable > (0 if settings.keep_all_fits else 0.25 * clustered):
        yield (
            f"{unidentifiable:,} of {clustered:,} Thomas fits of {cell_type} are not identifiable, "
            f"and are {_fate(settings)} the summaries."
        )
    clusters = (windows["n"] / windows["mu"]).dropna()
    if len(clusters) and clusters.median() < FEW_CLUSTERS:
        yield (
            f"A typical fitted window holds {clusters.median():.0f} {cell_type} clusters. With so "
            "few, μ tends to be too low; larger windows lessen that."
        )


def _uncovered(windows: pd.DataFrame, rois: pd.DataFrame) -> Iterator[str]:
    """In lacy tissue few squares qualify, and those that do are its most solid parts."""
    ids = list(RoiKey._fields)
    covered_um2 = windows.groupby([*ids, "cell_type"])["area_um2"].sum()
    share = (covered_um2 / rois.set_index([*ids, "cell_type"])["area_um2"]).groupby(ids).max()
    if (share < 0.5).mean() >= 0.1:
        yield (
            f"In {(share < 0.5).sum():,} of {len(share):,} ROIs the windows cover under half of "
            "the tissue, since few squares hold enough of it. Lower windows.min_tissue_share."
        )


def _methods(windows: pd.DataFrame, settings: WindowSettings) -> str:
    relabelled = windows["p_relabelled"].notna()
    tests = "the uncorrected Z test"
    if relabelled.any():
        rest = f" or, with no other cells, {tests}" if windows["p"][~relabelled].count() else ""
        tests = f"up to {settings.relabellings} random relabellings of the window's cells{rest}"
    return (
        f"Following Gong et al., {settings.size_um:g} µm square windows at {settings.step_um:g} µm "
        f"steps were clipped to the tissue and kept if at least {settings.min_tissue_share:.0%} "
        "tissue; an ROI with no such window was one window. In windows with at least "
        f"{settings.min_cells} immune cells the Clark-Evans ratio was tested for clustering "
        f"(one-sided, α = {settings.alpha:g}) by {tests}. In clustered windows a Thomas process "
        "was fitted by minimum contrast to Ripley's K with isotropic edge correction, up to "
        f"{settings.radius_um:g} µm. Fits at a bound or with σ beyond the largest radius were "
        f"{_fate(settings)} each patient's medians and quartile coefficients of dispersion. The "
        f"fit of {'all' if settings.envelopes else 'example'} windows was checked with the "
        f"Dao-Genton test ({settings.simulations} simulations)."
    )


def build(results: Results) -> Section | None:
    if not results.has("windows"):
        return None
    settings = results.config.windows
    windows = summarised(results.tables["windows"], settings)
    introduction = (
        "Each window is tested for clustering. Where cells are clustered, a Thomas model says how "
        "many cells a cluster has (μ) and how far they spread from its centre (σ)."
    )
    blocks: list[Block] = [Paragraph(introduction)]
    if whole := windows.loc[windows["whole_roi"], list(RoiKey._fields)].value_counts().size:
        blocks.append(
            Paragraph(
                f"ROIs with too little tissue for a {settings.size_um:g} µm window are each taken "
                f"whole, as one window, and have no map ({whole:,} here)."
            )
        )
    findings: list[str] = []
    cautions = list(_uncovered(windows, results.tables["roi_densities"]))
    for cell_type, own in windows.groupby("cell_type", sort=False):
        counts = stage_counts(own, settings).sum(numeric_only=True)
        findings.append(_finding(cell_type, own, counts))
        cautions.extend(_cautions(cell_type, own, counts, settings))
        blocks += [Heading(cell_type), Paragraph(findings[-1])]
        blocks += [*_pictures(results, cell_type, own), _boxes(results, cell_type, own)]
    names = {metric.column: f"{metric.meaning} ({metric.unit})" for metric in METRICS}
    note = "Overlapping windows of a small core share cells, which makes them look alike."
    blocks += [Heading("Heterogeneity"), heterogeneity_table(results, "windows", names, note)]
    methods = _methods(windows, settings)
    return Section("windows", "Moving windows", blocks, findings, cautions, methods, REFERENCES)
