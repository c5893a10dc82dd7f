"""The tables and captioned figures of one analysis."""

from collections.abc import Iterator

import pandas as pd

from tilscape.features.tipc.categories import CATEGORIES, category_titles
from tilscape.report.blocks import Block, Plot, Table
from tilscape.report.figures import tipc_consensus, tipc_profiles
from tilscape.report.figures.tipc_maps import roi_maps
from tilscape.report.sections.tipc.analysis import Analysis, largest_examples, typical_examples

FEW_PATIENTS = 10  # up to this many, each patient's own numbers are listed
MOST_LISTED = 50


def _percentages(rows: pd.DataFrame, partner: str) -> pd.DataFrame:
    titles = [f"{title} (%)" for title in category_titles(partner)]
    return (100 * rows[list(CATEGORIES)]).round(1).set_axis(titles, axis=1)


def fractions_table(analysis: Analysis) -> Table:
    rows = analysis.rows("tipc_fractions", shift="center").head(MOST_LISTED)
    shown = _percentages(rows, analysis.partner)
    shown.insert(0, "Patient", rows["patient"])
    caption = (
        f"Each patient's share of occupied {analysis.hex_um:g} µm hexagons in each category, over "
        "all their ROIs. A hexagon can be in two categories, so a row need not add to 100."
    )
    return Table(shown, caption, "tipc_fractions")


def subtype_table(analysis: Analysis) -> Table:
    rows, frozen = analysis.profiles(analysis.choice["k"]), analysis.choice["frozen"]
    shown = pd.DataFrame(
        {
            "Subtype": rows["name"].mask(rows["reference"], rows["name"] + " (reference)"),
            "Patients": rows["patients"],
            "Mean density (per mm²)": rows["density_per_mm2"].round(),
            **({} if frozen else {"Consensus": rows["consensus"].round(2)}),
        }
    )
    caption = (
        f"Subtypes at {analysis.hex_um:g} µm and k = {analysis.choice['k']}, with their mean share "
        "of occupied hexagons in each category. Outliers are too small to model."
    )
    if not frozen:
        caption += " Consensus is how often two members fell together in resamples (1 is always)."
    return Table(shown.join(_percentages(rows, analysis.partner)), caption, "subtype_profiles")


def _rules_for_k(analysis: Analysis) -> dict[int, str]:
    """The values of k to show, the one that feeds the models first, and where each comes from."""
    choice = analysis.choice
    if choice["frozen"]:
        return {choice["k"]: "from the frozen model"}
    rules = {"the highest silhouette": choice["k_stable"], "the paper's rule": choice["k_paper"]}
    sources = {
        k: " and ".join(rule for rule, value in rules.items() if value == k) or "the config"
        for k in (choice["k"], *rules.values())
    }
    return {
        k: f"from {source}; " + ("used in the models" if k == choice["k"] else "for comparison")
        for k, source in sources.items()
    }


def heat_maps(analysis: Analysis) -> Iterator[Plot]:
    against = "the training cohort's" if analysis.choice["frozen"] else "the cohort's"
    for k, source in _rules_for_k(analysis).items():
        patients = analysis.patients(k)
        z = analysis.z_scores(patients["patient"])
        yield Plot(
            f"{analysis.title} heat map k{k}",
            tipc_profiles.heat_map(patients, z, analysis.partner, analysis.colours(k)),
            f"Subtypes at {analysis.hex_um:g} µm and k = {k} ({source}). A column is a patient, "
            f"under their {analysis.cell_type} density and subtype. Each category has five thin "
            f"rows, one for each grid; red is above {against} mean and blue below. A clear subtype "
            "is a block of one pattern.",
        )


def density_plot(analysis: Analysis) -> Plot:
    k = analysis.choice["k"]
    return Plot(
        f"{analysis.title} density",
        tipc_profiles.density_by_subtype(
            analysis.patients(k), analysis.cell_type, analysis.colours(k)
        ),
        f"{analysis.cell_type} density by subtype. A dot is a patient and a box spans the "
        f"quartiles; the axis is logarithmic above {tipc_profiles.LINEAR_PER_MM2}. Subtypes whose "
        "boxes overlap differ in arrangement rather than in the number of cells.",
    )


def map_plots(analysis: Analysis, typical: bool) -> Iterator[Plot]:
    """A typical ROI of each subtype if asked and there are any; else a few large ROIs."""
    examples = typical_examples(analysis) if typical else []
    which = (
        "A typical ROI of each subtype, as near the cohort's median density as that subtype allows"
        if examples
        else "The largest ROIs, up to four"
    )
    if examples := examples or largest_examples(analysis, 4):
        yield Plot(
            f"{analysis.title} maps",
            roi_maps(examples, analysis.cell_type, analysis.partner),
            f"{which}, as cells and as hexagons of side {analysis.hex_um:g} µm, under its patient "
            f"/ ROI and density. High and low compare a hexagon's ratio of {analysis.cell_type} "
            f"(I) to tumor (T) or {analysis.partner} cells with the whole ROI's; an equal ratio is "
            "neither. In a split hexagon the top half is the category against tumor.",
        )


def trend_plot(analysis: Analysis) -> Plot:
    means, sizes = analysis.rows("tipc_trends"), analysis.rows("tipc_sizes")
    return Plot(
        f"{analysis.title} trends",
        tipc_profiles.trends(means, sizes, analysis.hex_um, analysis.partner),
        "Mean share of each category over ROIs. Left: by hexagon size, with the size in use "
        "dotted. Middle: on the five grids; flat lines mean that the grid's position does not "
        "matter. Right: each size in µm. Towards the lower left the categories are more even and "
        "the grids agree better; the size in use is dark.",
    )


def stability_plots(analysis: Analysis) -> Iterator[Plot]:
    choice, at_size = analysis.choice, {"hex_um": analysis.hex_um}
    colours = dict(enumerate(analysis.colours(choice["k"]).values(), 1))
    tables = (analysis.rows(f"subtype_{name}", **at_size) for name in ("matrix", "cdf", "scores"))
    matrix, cdf, scores = tables
    yield Plot(
        f"{analysis.title} consensus",
        tipc_consensus.consensus(matrix, cdf, scores, choice, colours),
        f"Left: how often two patients fell together in {analysis.results.config.tipc.resamples} "
        f"resamples at k = {choice['k']}, for an even sample of at most 100; stable subtypes are "
        "solid squares. Middle: the distribution of that consensus at each k, bold at the one in "
        "use; a flat middle means few ambiguous pairs. Right: mean silhouette, and the gain in "
        "area under that curve. Rings mark the highest silhouette and the k of the paper's rule.",
    )
    grid, profiles = analysis.rows("subtype_grid", **at_size), analysis.rows("subtype_profiles")
    yield Plot(
        f"{analysis.title} tracking",
        tipc_consensus.tracking(grid, profiles, choice),
        "Left: a column is a patient, coloured by the name of their subtype at each k, with "
        "outliers grey. Blocks that persist down the rows do not depend on k. Right: how many "
        "patients are left out of models as outliers, with the solution in use boxed.",
    )


def vote_blocks(analysis: Analysis) -> Iterator[Block]:
    k = analysis.choice["k"]
    patients = analysis.patients(k)
    if len(patients) > FEW_PATIENTS:
        yield Plot(
            f"{analysis.title} votes",
            tipc_profiles.votes(patients, analysis.colours(k)),
            "How firmly the frozen model assigned each patient. Left: the share of the nearest "
            "training patients who have the subtype. Right: the distance to the nearest of them; "
            "patients in a shaded band are flagged as far, unlike anyone the model has seen.",
        )
    doubtful = patients.sort_values(["far", "vote_share"], ascending=[False, True], kind="stable")
    titles = {"patient": "Patient", "name": "Subtype", "vote_share": "Vote share"}
    shown = doubtful[list(titles)].rename(columns=titles)
    shown["Distance"] = doubtful["distance"].round(2)
    shown["Far"] = doubtful["far"].map({True: "yes", False: "no"})
    caption = f"Assignments, the least certain first (at most {MOST_LISTED})."
    yield Table(shown.head(MOST_LISTED), caption, "subtypes")


def analysis_blocks(analysis: Analysis) -> Iterator[Block]:
    choice = analysis.choice
    if not analysis.rows("tipc_fractions").size:
        return
    assigned, many = choice["status"] == "ok", choice["patients"] > FEW_PATIENTS
    if assigned and (many or not choice["frozen"]):
        yield subtype_table(analysis)
        yield from heat_maps(analysis)
        yield density_plot(analysis)
    if assigned and choice["frozen"]:
        yield from vote_blocks(analysis)
    if not (assigned and many):
        yield fractions_table(analysis)
    yield from map_plots(analysis, typical=assigned and many)
    yield trend_plot(analysis)
    if assigned and not choice["frozen"]:
        yield from stability_plots(analysis)
