import json
from dataclasses import replace

import hdbscan
import numpy as np
import pytest
import shapely
from shapely import box

from tests.layouts import roi_of
from tilscape.config.clusters import ClusterSettings
from tilscape.config.root import Config
from tilscape.features.apply import analyse
from tilscape.features.clusters import find, measure
from tilscape.features.clusters.spanning import reachability_tree
from tilscape.features.registry import METHODS
from tilscape.report.blocks import Plot
from tilscape.report.results import Results
from tilscape.report.sections.clusters import build
from tilscape.report.style import styled
from tilscape.slide.regions import Annotations

SETTINGS = ClusterSettings()
CONFIG = Config(cell_types={"cd8": "all"}, immune=["cd8"])
TISSUE = box(0, 0, 3000, 1000)


def block(x, y, columns=8, rows=8, step=10):
    return step * np.mgrid[:columns, :rows].reshape(2, -1).T + (x, y)


def slide(patient, *blocks, tumor=None, roi="r"):
    made = roi_of(
        cd8=np.vstack((np.empty((0, 2)), *blocks)), tissue=TISSUE, key=("s", patient, roi)
    )
    return replace(made, annotations=Annotations(TISSUE, tumor))


def clusters_of(roi):
    return measure(roi, "cd8", SETTINGS, None).tables["clusters"]


@pytest.fixture(scope="module")
def cohort():
    # The front of patient a spans x from 750 to 1250. Its second cluster has one column in it.
    blocks = block(100, 100), block(685, 100), block(2000, 100, 20, 2), block(2500, 500, step=5)
    return [
        slide("a", *blocks, tumor=box(0, 0, 1000, 1000)),
        slide("b", block(100, 100, 6, 6), tumor=TISSUE),
        slide("b", tumor=box(0, 0, 0, 0), roi="second"),
        slide("c", tumor=shapely.Polygon()),
        slide("d", block(100, 100)),
    ]


@pytest.fixture(scope="module")
def tables(cohort):
    return analyse(METHODS["clusters"], cohort, CONFIG)


def test_measures_of_blocks_of_cells(tables):
    own = tables["clusters"].query("patient == 'a'")
    assert own["region"].tolist() == ["tumor", "front", "normal", "normal"]
    assert own["shape"].tolist() == ["circular", "circular", "elongated", "circular"]
    assert own["area_um2"].tolist() == [4900, 4900, 1900, 1225]
    first = own.iloc[0][["n", "perimeter_um", "convexity", "circularity", "relative_density"]]
    assert first.tolist() == pytest.approx([64, 280, 1, np.pi / 4, (64 / 4900) / (232 / 3e6)])
    assert own["dense"].all()


@pytest.mark.parametrize(
    ("patient", "feature", "expected"),
    [
        ("a", "clusters_per_mm2", 4 / 3),
        ("a", "circular_clusters_analysis", 1),
        ("a", "elongated_clusters_front", 0),
        ("a", "dense_elongated_clusters_normal_per_mm2", 1 / 1.75),
        ("a", "density_front_per_mm2", 8 / 0.5),
        ("a", "density_tumor_beyond_front_per_mm2", 120 / 0.75),
        ("a", "highest_density_per_mm2", 64e6 / 1225),
        ("a", "highest_density_analysis_per_mm2", 64e6 / 4900),
        ("a", "median_area_um2", 3400),
        ("a", "qcod_cells", (64 - 58) / (64 + 58)),
        ("b", "clusters_per_mm2", 1 / 6),
        ("b", "clusters_analysis_per_mm2", 1 / 3),
        ("b", "clusters_front", "no invasive front"),
        ("b", "highest_density_per_mm2", "no cluster of 50 cells or more"),
        ("b", "qcod_cells", "fewer than 4 clusters"),
        ("c", "clusters", 0),
        ("c", "density_analysis_per_mm2", 0),
        ("c", "median_convexity", "no clusters"),
        ("d", "clusters", 1),
        ("d", "clusters_analysis", "no tumor or normal region"),
    ],
)
def test_patient_features(tables, patient, feature, expected):
    row = tables["features"].set_index(["patient", "feature"]).loc[patient, feature]
    assert (row["reason"] or row["value"]) == pytest.approx(expected)


def test_the_analysis_region_falls_back_in_order(tables):
    chosen = tables["analysis_regions"]["analysis_region"]
    assert chosen.tolist() == ["front", "tumor", "normal", "none"]


def test_a_sliver_of_a_region_gives_no_density():
    roi = slide("a", [(2999, 500)], tumor=box(0, 0, 2995, 1000))
    features = analyse(METHODS["clusters"], [roi], CONFIG)["features"].set_index("feature")
    assert features.loc["density_normal_beyond_front_per_mm2", "reason"].startswith(
        "under 0.01 mm²"
    )


def test_one_aggregate_is_one_cluster_and_an_even_scatter_is_none():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        scatter = rng.uniform(0, (3000, 1000), (48, 2))
        found = clusters_of(slide("p", rng.normal(500, 25, (55, 2)), scatter[:10]))
        assert found["dense"].tolist() == [True]
        assert 55 <= found["n"][0] <= 57
        assert len(clusters_of(slide("p", scatter))["n"]) == 0


def test_a_large_aggregate_stays_whole_and_two_stay_apart():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        one, other = rng.normal(500, 30, (200, 2)), rng.normal((750, 500), 30, (200, 2))
        assert len(clusters_of(slide("p", one))["n"]) == 1
        assert len(clusters_of(slide("p", one, other))["n"]) == 2


def test_uniform_cells_are_cut_into_clusters_that_are_rarely_dense():
    found = clusters_of(slide("p", np.random.default_rng(0).uniform(0, (3000, 1000), (6000, 2))))
    assert len(found["n"]) > 20
    assert found["dense"].mean() < 0.1


@pytest.mark.parametrize("cells", [block(100, 100, 40, 1), block(100, 100, step=0)])
def test_a_cluster_without_area_has_a_reason(cells):
    measured = measure(slide("p", cells), "cd8", SETTINGS, None)
    assert measured.tables["clusters"]["status"] == ["cells on a line"]
    assert np.isnan(measured.tables["clusters"]["density_per_mm2"]).all()
    assert not measured.files


def test_outlines_are_in_the_images_pixels():
    roi = slide("p", block(100, 200))
    files = measure(replace(roi, microns_per_pixel=0.5), "cd8", SETTINGS, None).files
    (feature,) = json.loads(files[".geojson"])["features"]
    assert shapely.geometry.shape(feature["geometry"]).equals(box(200, 400, 340, 540))
    assert feature["properties"]["measurements"]["area_um2"] == 4900
    assert list(measure(roi, "cd8", SETTINGS, None).files) == [".um.geojson"]


@pytest.mark.parametrize("pixel", [1e-6, 20])
def test_our_spanning_tree_has_the_librarys_lengths(pixel):
    xy = np.random.default_rng(0).normal(0, 300, (3000, 2)) // pixel * pixel
    fitted = hdbscan.HDBSCAN(30, 4, algorithm="prims_kdtree").fit(xy)
    lengths = fitted.single_linkage_tree_.to_numpy()[:, 2]
    assert reachability_tree(xy, 4)[:, 2] == pytest.approx(lengths)


def test_large_slides_get_the_same_clusters(cohort, monkeypatch):
    arguments = cohort[0].cells.xy_um, 3e6, SETTINGS
    expected = [rows.tolist() for rows in find.find_clusters(*arguments)]
    monkeypatch.setattr(find, "MOST_FOR_LIBRARY_TREE", 0)
    assert [rows.tolist() for rows in find.find_clusters(*arguments)] == expected


@pytest.mark.parametrize(
    ("chosen", "plots", "finding"),
    [
        (slice(None), 3, "6 in 3 of 4 patients; 6 dense, 5 circular, and 1 elongated"),
        (slice(4, 5), 3, "clusters: 1; 1 dense"),
        (slice(3, 4), 0, "no cluster of 30 or more"),
    ],
)
def test_report_section(cohort, chosen, plots, finding):
    rois = {roi.key: roi for roi in cohort[chosen]}
    tables = analyse(METHODS["clusters"], list(rois.values()), CONFIG)
    results = Results(
        CONFIG, tables, rois.get, lambda _, key, name: measure(rois[key], name, SETTINGS, None)
    )
    with styled():
        section = build(results)
        figures = [block.figure for block in section.blocks if isinstance(block, Plot)]
        for figure in figures:
            figure.draw_without_rendering()
    assert len(figures) == plots
    assert finding in section.findings[0]
