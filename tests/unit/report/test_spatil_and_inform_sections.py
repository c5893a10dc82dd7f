import io

import numpy as np
import pytest
import shapely

from tests.label_maps import CLASSES, map_roi
from tests.layouts import roi_of
from tilscape.config.root import Config
from tilscape.features.apply import analyse, example
from tilscape.features.registry import METHODS
from tilscape.report.blocks import Plot
from tilscape.report.results import Results
from tilscape.report.sections import inform, spatil
from tilscape.report.style import styled

NAME = "_$x^$"  # Matplotlib would hide it in a legend, and fail to parse it
CONFIG = Config(cell_types={"tumor": ["t"], NAME: ["i"]}, immune=[NAME])


def section_of(module, rois, config=CONFIG):
    method, by_key = METHODS[module.__name__.split(".")[-1]], {roi.key: roi for roi in rois}

    def picture(_, key, cell_type):
        return example(method, by_key[key], cell_type, config)

    with styled():
        section = module.build(Results(config, analyse(method, rois, config), by_key.get, picture))
        for plot in plots(section):
            plot.figure.savefig(io.BytesIO(), dpi=30)
    return section


def plots(section):
    return [block for block in section.blocks if isinstance(block, Plot)]


def core(n_immune, n_tumor=300, name="r", side_um=300):
    xy = np.random.default_rng(0).uniform(0, 300, (n_immune + n_tumor, 2))
    cells = {NAME: xy[:n_immune], "tumor": xy[n_immune:]}
    return roi_of(**cells, tissue=shapely.box(0, 0, side_um, side_um), key=("s", "p", name))


@pytest.mark.parametrize("module", [spatil, inform])
def test_the_middle_roi_of_those_with_most_values_is_shown_under_the_users_name(module):
    rois = [core(n, name=str(n)) for n in (0, 200, 300, 400)]
    (plot,) = plots(section_of(module, rois))
    (legend,) = plot.figure.legends or [plot.figure.axes[0].get_legend()]
    assert NAME in [text.get_text() for text in legend.get_texts()]
    assert "ROI 300" in plot.caption


@pytest.mark.parametrize("module", [spatil, inform])
def test_nothing_to_show(module):
    assert not plots(section_of(module, [roi_of(**{NAME: [], "tumor": []})]))
    assert module.build(Results(CONFIG, {}, None, None)) is None


@pytest.mark.parametrize("n_immune", [0, 200])
def test_a_slide_is_shown_close_up(n_immune):
    (plot,) = plots(section_of(spatil, [core(n_immune, side_um=5000)]))
    assert np.ptp(plot.figure.axes[0].get_xlim()) < 1200


def test_a_caution_when_other_cells_merge():
    assert "In 1 of 1 ROIs" in section_of(spatil, [core(0, 2000)]).cautions[0]
    assert not section_of(spatil, [core(0, 100)]).cautions


def test_a_caution_when_a_component_comes_from_maps_and_from_cells():
    cells = roi_of(tumor=[(1, 1)], stroma=[(9, 9)], tissue=shapely.box(0, 0, 10, 10))
    rois = [cells, map_roi([[1, 2]], name="map")]
    section = section_of(inform, rois, Config(label_map={"classes": CLASSES}))
    assert "took stroma from label maps" in section.cautions[0]
