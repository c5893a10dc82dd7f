"""Real files from QuPath, Aperio ImageScope, HALO and ASAP."""

import pytest
import shapely

from tilscape.config.regions import RegionSettings
from tilscape.io.annotations import annotation_labels, read_annotations

LABELS = {
    "halo_annotations/example_holes.annotations": {"Layer 1": 2, "Layer 2": 1, "Layer 3": 3},
    "halo_annotations/test_types.annotations": {"Layer 1": 7},
    "halo_annotations/test_layers.annotations": {
        "myfirstlayer": 1,
        "secondlayer": 2,
        "thishasafour": 1,
    },
    "halo_annotations/test_findholes.annotations": {"Layer 1": 4},
    "halo_annotations/123456_annotation_from_halo.xml": {"Layer 1": 1, "Tumor": 1},
    "qupath_geojson/qupath05.geojson": {"I": 2, "UT": 1},
    "qupath_geojson/luna_region_annotation_results.geojson": {},
    "qupath_geojson/luna_test_cell_detections.geojson": {},
    "qupath_geojson/Single_cells.geojson": {"circles": 4, "two_circles": 2, "class_1": 1},
    "qupath_geojson/TD_01_verysmall_mIF.geojson": {"class_1": 3, "class_2": 3},
    "asap_xml/CMU-1_classification.xml": {"benign": 2, "malignant": 2},
    "asap_xml/asap1.xml": {"Annotation 1": 1, "Annotation 2": 1, "Annotation 3": 1},
}


def tissue(data, name, labels, scale=None):
    return read_annotations(data / "exports" / name, RegionSettings(tissue=labels), scale).tissue


def holes(shape):
    return shapely.get_num_interior_rings(shapely.get_parts(shape)).sum()


@pytest.mark.parametrize(("name", "expected"), LABELS.items())
def test_labels_and_valid_outlines(data, name, expected):
    found = annotation_labels(data / "exports" / name)
    assert {label: n for label, n in found.items() if not label.startswith("{")} == expected
    assert all(tissue(data, name, [label], 0.25).is_valid for label in found)


def test_halo_holes_and_rectangles(data):
    folder = "halo_annotations/"
    assert holes(tissue(data, folder + "example_holes.annotations", ["Layer 3"], 1)) == 1
    assert holes(tissue(data, folder + "test_findholes.annotations", ["Layer 1"], 1)) == 6
    assert tissue(data, folder + "123456_annotation_from_halo.xml", ["Layer 1"], 1).area == 9 * 39


def test_aperio_holes_that_stick_out(data):
    name = "aperio_xml/NP391-16_PLP_LVC_20x.xml"
    assert annotation_labels(data / "exports" / name) == {"{layer: 1}": 1}
    assert tissue(data, name, [{"layer": 1}], 1).area == pytest.approx(172_538_642.8, abs=1)


def test_aperio_repeated_layers_count_once(data):
    layers = [{"layer": number} for number in (1, 2, 3)]
    area_um2 = tissue(data, "aperio_xml/NP015-15-14La-PLP.xml", layers).area
    assert area_um2 == pytest.approx(89_228_988 * 0.5019**2, abs=1e-3)
