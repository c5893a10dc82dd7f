"""The part of a section that every method gets: its features, and their ties to density."""

import importlib
import importlib.util
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from tilscape.features.registry import Method
from tilscape.report.blocks import Block, Heading, Plot, Section, Table
from tilscape.report.examples import chosen_variants
from tilscape.report.figures.confounding import STRONG_RHO, density_correlations
from tilscape.report.results import Results

_TITLES = {
    "cell_type": "Cell type",
    "feature": "Feature",
    "meaning": "Meaning",
    "unit": "Unit",
    "median": "Median",
    "rho": "ρ with density",
    "missing": "Patients without",
    "commonest_reason": "Commonest reason",
}


def _summary(results: Results, method: Method) -> pd.DataFrame:
    summary = results.tables["feature_summary"]
    rows = summary[summary["method"] == method.name].merge(results.tables["feature_dictionary"])
    chosen = chosen_variants(results)
    pairs = zip(rows["cell_type"], rows["variant"], strict=True)
    rows["scan"] = [variant not in ("", *chosen.get(name, ())) for name, variant in pairs]
    return rows.sort_values("scan", kind="stable")


def _correlation_plots(summary: pd.DataFrame) -> Iterator[Plot]:
    known = summary[~summary["scan"]].dropna(subset="rho")
    for (cell_type, family), rows in known.groupby(["cell_type", "family"], sort=False):
        density_of = rows["density_of"].iloc[0]
        which = "each feature" if known["family"].nunique() == 1 else f"each {family} feature"
        yield Plot(
            f"density_correlation_{family}_{cell_type}",
            density_correlations(rows.set_index("feature")["rho"], density_of),
            f"Rank correlation over patients of {which} of {cell_type} with plain "
            f"{density_of} density. A feature near −1 or 1 (orange: {STRONG_RHO} or beyond) mostly "
            "restates density, so trust only its density-adjusted tests.",
        )


def _cautions(summary: pd.DataFrame, method: Method) -> list[str]:
    mostly_missing = summary["missing"] > summary["patients"]
    if mostly_missing.mean() < 0.25:
        return []
    reason = summary.loc[mostly_missing, "commonest_reason"].mode()[0]
    whom = " for most patients" * bool((summary["missing"] + summary["patients"]).max() > 1)
    return [
        f"{method.title}: {mostly_missing.sum()} of {len(summary)} features are missing{whom} "
        f"(most often: {reason})."
    ]


def method_section(results: Results, method: Method) -> Section:
    """The method's own section, if it has a module here, with these parts at its end."""
    name = f"{__package__}.{method.name}"
    own = importlib.import_module(name).build(results) if importlib.util.find_spec(name) else None
    section = own or Section(method.name, method.title, [])
    summary = _summary(results, method)
    table = Table(
        summary[list(_TITLES)].rename(columns=_TITLES).dropna(axis=1, how="all"),
        "Each feature over the cohort. A value that cannot be measured is missing, never zero.",
        "features",
    )
    blocks: list[Block] = [Heading("Features"), *_correlation_plots(summary), table]
    return replace(
        section,
        blocks=[*section.blocks, *blocks],
        cautions=[*section.cautions, *_cautions(summary, method)],
    )
