import io

import pytest

from tests.tipc_cohorts import simulated
from tilscape.cohort.subtypes import assign_subtypes, find_subtypes
from tilscape.features.apply import example
from tilscape.features.registry import METHODS
from tilscape.report.blocks import Plot, Table
from tilscape.report.figures.subtypes import subtype_colours
from tilscape.report.results import Results
from tilscape.report.sections.tipc import build
from tilscape.report.style import GREY, styled
from tilscape.simulate.cohort import cohort_config, simulate_patient

CONFIG, SEED = cohort_config(), 5


@pytest.fixture(scope="module")
def cohort():
    return simulated(70, SEED)


def roi(key):
    rois = simulate_patient(int(key.patient[1:]), SEED).rois()
    return next(roi for roi in rois if roi.key == key)


def section_of(counts, densities, models=None):
    """The section, and the SVG of each figure by the last words of its name."""
    if models is None:
        tables, _ = find_subtypes(counts, densities, CONFIG)
    else:
        tables = assign_subtypes(counts, densities, models, CONFIG)
    by_roi = counts[["slide", "patient", "roi"]].drop_duplicates().merge(densities)
    tables |= {"tipc_counts": counts, "densities": densities, "roi_densities": by_roi}
    results = Results(
        CONFIG,
        tables,
        roi,
        lambda method, key, _: example(METHODS[method], roi(key), "cd8", CONFIG),
    )
    figures = {}
    with styled():
        section = build(results)
        for plot in (block for block in section.blocks if isinstance(block, Plot)):
            plot.figure.savefig(svg := io.StringIO(), format="svg")
            figures[plot.name.split("stroma ", 1)[1]] = svg.getvalue()
    return section, figures


def test_a_cohort_gets_every_figure_with_its_labels_as_typed(cohort):
    counts, densities = (table.assign(cell_type="_$x$") for table in cohort[:2])
    section, figures = section_of(counts, densities)
    assert {"density", "maps", "trends", "consensus", "tracking", "heat map k6"} <= set(figures)
    assert "_$x$ cells per mm²" in figures["density"]
    assert "70 patients fall into subtypes" in section.findings[0]
    assert "50 resamples of 80%" in section.methods


def test_one_patient_gets_six_numbers_and_a_map(cohort):
    section, figures = section_of(cohort[0].query("patient == 'P00001'"), cohort[1])
    (table,) = (block for block in section.blocks if isinstance(block, Table))
    assert table.rows.shape == (1, 7)
    assert set(figures) == {"maps", "trends"}
    assert section.findings[0].count("%") == 6
    assert "consensus" not in section.methods


def test_a_small_cohort_without_densities_is_cautioned(cohort):
    counts = cohort[0].query("patient <= 'P00008'").assign(n_partner=0)
    section, _ = section_of(counts, cohort[1].assign(density_per_mm2=float("nan")))
    assert "no evidence of distinct subtypes" in section.findings[0]
    assert "k was capped at 5" in " ".join(section.cautions)
    assert "no ROI has stroma cells" in section.cautions[-1]


def test_a_cohort_without_tumor_cells_says_so(cohort):
    section, figures = section_of(cohort[0].assign(n_tumor=0), cohort[1])
    assert not figures
    assert "70 patients without tumor cells" in section.cautions[0]


def test_a_frozen_run_shows_votes_and_no_clustering(cohort):
    _, models = find_subtypes(*cohort[:2], CONFIG)
    section, figures = section_of(cohort[0].query("patient <= 'P00012'"), cohort[1], models)
    assert "votes" in figures
    assert "consensus" not in figures
    assert "the frozen model assigns 12 patients" in section.findings[0]


def test_a_subtype_keeps_its_colour_and_no_two_share_one():
    names = ["cold, tumor-rich", "cold, cd68-rich", "hot and disperse", "hot and disperse 2"]
    colours = subtype_colours([*names, "outlier 1"])
    assert len(set(colours.values())) == 5
    assert colours["outlier 1"] == GREY
    assert subtype_colours(["hot and disperse"]).items() <= colours.items()
