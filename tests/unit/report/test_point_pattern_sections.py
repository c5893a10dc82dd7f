import io

import numpy as np
import pytest
import shapely

from tests.layouts import roi_of
from tests.point_patterns import AWKWARD, report_section
from tilscape.report.blocks import Plot
from tilscape.report.style import styled
from tilscape.simulate.whole_slides import simulate_slide
from tilscape.stats.thomas import Thomas


def drawn(section):
    """Each plot as SVG text, by name."""
    pictures = {}
    for plot in (block for block in section.blocks if isinstance(block, Plot)):
        with styled():
            plot.figure.savefig(text := io.StringIO(), format="svg", dpi=30)
        pictures[plot.name] = text.getvalue()
    return pictures


@pytest.fixture(scope="module")
def slide():
    return simulate_slide(Thomas(5e-5, 12, 8), 1, 2000, np.random.default_rng(0)).roi("$x$")


def test_windows_section_shows_maps_a_fit_and_patients(slide):
    section = report_section("windows", [slide])
    pictures = drawn(section)
    assert list(pictures) == ["maps_cd8", "example_cd8", "patients_cd8"]
    assert ">$x$<" in pictures["maps_cd8"]
    assert "Dao-Genton envelope" in pictures["example_cd8"]
    assert "relabellings" in section.methods
    assert "Z test" not in section.methods


def test_baselines_section_quotes_the_settings(slide):
    section = report_section("baselines", [slide], radius_um=30)
    assert "Area under L-cross" in drawn(section)["example_cd8"]
    assert "0 to 30 µm" in section.methods


@pytest.mark.parametrize("name", ["no immune cells", "one place in tissue"])
def test_sections_survive_rois_with_next_to_no_values(name):
    rois = [roi_of(**AWKWARD[name]), roi_of(key="abc", **AWKWARD["no cells"])]
    assert "patients_cd8" in drawn(report_section("windows", rois))
    assert "example_cd8" in drawn(report_section("baselines", rois))


def test_windows_that_miss_most_of_the_tissue_are_a_caution():
    tissue = shapely.box(0, 0, 400, 400) | shapely.box(2000, 0, 2050, 9000)
    (caution,) = report_section("windows", [roi_of(tissue=tissue, cd8=[(5, 5)])]).cautions
    assert "In 1 of 1 ROIs the windows cover under half" in caution


def test_a_cohort_with_no_tissue_has_no_pictures():
    rois = [roi_of(**AWKWARD["no cells"])]
    assert report_section("windows", rois) is None
    assert not drawn(report_section("baselines", rois))
