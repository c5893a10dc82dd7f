import dataclasses
import math

import numpy as np
import pytest
import shapely
from scipy.spatial.distance import cdist

from tests import plain_spatil
from tests.layouts import roi_of
from tilscape.config.root import Config
from tilscape.config.spatil import SpatilSettings
from tilscape.features import spatil
from tilscape.features.apply import analyse
from tilscape.features.registry import METHODS
from tilscape.features.spatil.centrality import centralities
from tilscape.features.spatil.clusters import Clusters
from tilscape.features.spatil.spanning import spanning_tree
from tilscape.features.spatil.ties import nearest, nearest_others

TISSUE = shapely.box(-500, -500, 500, 500)


def measured(roi, **settings):
    """Each feature's value, or its reason where it is missing."""
    table = spatil.measure(roi, "cd8", SpatilSettings(**settings), None).tables["spatil_rois"]
    assert np.isfinite(table["value"]).tolist() == [not reason for reason in table["reason"]]
    rows = zip(table["feature"], table["value"], table["reason"], strict=True)
    return {name: reason or value for name, value, reason in rows}


def values_of(immune, other, tissue=TISSUE, **settings):
    return measured(roi_of(cd8=immune, tumor=other, tissue=tissue), **settings)


def squares(*placed):
    """Four cells for each (x, y, side)."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    return np.concatenate([corners * side + (x, y) for x, y, side in placed])


def assert_has(values, **expected):
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_the_85_features_the_papers_two_the_largest_shares_and_dentil():
    features = spatil.features(SpatilSettings())
    assert len({f.name for f in features}) == len(features)
    assert [f.family for f in features] == [""] * (85 + 2 + 2) + ["dentil"] * 20


def test_one_cluster_inside_three():
    # Immune areas are 4, 16 and 100, so densities are 1, 1/4 and 1/25; the other's is 1/16.
    values = values_of(squares((0, 40, 2), (-40, -30, 4), (48, -36, 10)), squares((0, 0, 8)))
    assert_has(
        values,
        density_ratio_1st_mean=1 / 16,
        density_ratio_2nd_mean=1 / 4,
        density_ratio_3rd_max=25 / 16,
        density_ratio_3_nearest_min=(1 / 16) / (1.29 / 3),
        density_ratio_1st_sd="fewer than 2 non-immune clusters",
        enclosure_ease_mean=1,
        enclosure_area_ratio_mean=64 / 120,
        enclosure_density_ratio_mean=(1 / 16) / (12 / 120),
        nearest_immune_cluster_um=40,
        matched_immune_per_other_cluster=1,
        immune_cluster_area_sum_um2=120,
        immune_cluster_area_median_um2=16,
        immune_cluster_area_mode_um2=4,
        immune_cluster_area_sd_um2=math.sqrt((36**2 + 24**2 + 60**2) / 2),
        immune_cluster_density_sum_per_um2=1.29,
        immune_cluster_cells_mean=4,
        immune_cluster_area_share=120e-6,
        immune_largest_component_share=1 / 3,
        other_largest_component_share=1,
        cluster_overlap_um2=0,
        immune_among_1_nearest_mean=1 / 4,
        immune_among_3_nearest_mean=(3 + 2 + 2 + 2) / 4,
        immune_among_4_nearest_mean="fewer than 5 clusters",
    )


def test_enclosure_counts_the_boundary_and_skips_the_density_of_the_unenclosed():
    # The first three centres lie on or above the cluster's lower side; (200, 200) is outside all.
    immune = squares((-40, -4, 2), (41, -4, 2), (0, 50, 2), (0, -60, 2))
    on_boundary = values_of(immune, squares((0, 0, 8), (200, 200, 8)))
    assert_has(on_boundary, enclosure_ease_max=1, enclosure_ease_mean=1 / 2)
    assert_has(on_boundary, enclosure_area_ratio_min=0, enclosure_density_ratio_mean=1 / 16)
    over_boundary = values_of(immune, squares((0, -1, 8)))
    assert_has(over_boundary, enclosure_ease_mean=1 / 2, enclosure_area_ratio_mean=64 / 16)


def test_an_overlap_counts_once_even_if_only_one_has_the_other_as_a_neighbour():
    bar = [(x, y) for x in range(0, 201, 10) for y in (0, 10)]
    beside_its_middle = squares((100, 40, 2), (100, -30, 2), (125, 40, 2))
    immune = np.vstack([squares((200, 10, 4)), beside_its_middle])
    assert_has(values_of(immune, bar), cluster_overlap_um2=2 * 2)


def test_trees_of_three_in_a_row():
    # Both trees have two edges of cost 1/2. The others match the first, first and second immune.
    values = values_of(
        squares((15, 50, 2), (75, 50, 2), (135, 50, 2)), squares((0, 0, 2), (30, 0, 2), (60, 0, 2))
    )
    # Scaled, an end against the middle: degree 1/2, closeness 2/3, eigenvector 1/√2.
    assert_has(
        values,
        tree_degree_ratio=(1 + 2 + 1 / 2) / 3,
        tree_closeness_ratio=(1 + 3 / 2 + 2 / 3) / 3,
        tree_betweenness_gap=2 / 3,
        tree_eigenvector_ratio_log10=math.log10((1 + 2**0.5 + 0.5**0.5) / 3),
        matched_immune_per_other_cluster=2 / 3,
    )


def test_dentil_on_paper():
    roi = roi_of(
        cd8=[(0, 0), (30, 0), (0, 40), (0, 140)], tumor=squares((75, 75, 150)), tissue=TISSUE
    )
    areas = np.where(roi.cells.types["cd8"], 20.0, 90.0)
    areas[np.argmax(roi.cells.types["cd8"])] = np.nan
    cells = dataclasses.replace(roi.cells, nuclear_area_um2=areas)
    assert_has(
        measured(dataclasses.replace(roi, cells=cells)),
        dentil_density_per_mm2=4,
        dentil_nuclear_area_share=80e-6,
        dentil_immune_share=1 / 2,
        dentil_immune_to_other_ratio=1,
        dentil_grouping_max_per_um=1 / 30 + 1 / 40,
        dentil_grouping_min_per_um=1 / 100,
        dentil_grouped_cells=3,
        dentil_hull_density_per_mm2=4e6 / 150**2,
        dentil_hull_area_share=2100 / 150**2,
        dentil_hull_overlap_um2=2100,
        dentil_grid_count_max=1,
    )


def test_cells_join_only_when_closer_than_their_own_classs_distance():
    triangle = np.array([(0, 0), (15.7, 0), (-8.5, 13.2)])  # two sides of exactly 15.7
    values = values_of(triangle, triangle + 100, other_distance_um=15.8)
    assert_has(values, immune_cluster_area_sum_um2=0, other_cluster_area_sum_um2=15.7 * 13.2 / 2)


def test_a_cold_roi_has_true_zeros_and_reasons():
    assert_has(
        values_of([], squares((0, 0, 8), (50, 0, 8))),
        dentil_density_per_mm2=0,
        immune_cluster_area_share=0,
        immune_among_1_nearest_mean=0,
        immune_cluster_area_mean_um2="no immune cluster",
        enclosure_ease_mean="fewer than 3 immune clusters",
        dentil_grouping_mean_per_um="fewer than 2 immune cells",
        dentil_nuclear_area_share="no nuclear areas",
    )


@pytest.mark.parametrize("tissue", [TISSUE, None])
@pytest.mark.parametrize(
    "xy", [[], [(1, 1)], [(1, 1)] * 5, [(0.1 * k, 0.3 * k) for k in range(50)]], ids=str
)
def test_degenerate_layouts_have_no_cluster(xy, tissue):
    assert isinstance(values_of(xy, xy, tissue)["immune_cluster_area_mean_um2"], str)


def test_a_corner_given_twice_with_rounding_error_is_kept():
    for k in range(4):
        square = squares((0, 0, 8))
        twin = square[k] + 1e-10 * square[k - 1]
        assert_has(values_of(np.vstack([square, twin]), square), cluster_overlap_um2=64)


def scattered(seed, n_immune=500, n_other=900):
    rng = np.random.default_rng(seed)
    return rng.uniform(-300, 300, (n_immune, 2)), rng.uniform(-300, 300, (n_other, 2))


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_the_plain_version(seed):
    values = values_of(*scattered(seed))
    del values["dentil_nuclear_area_share"]
    assert values == pytest.approx(plain_spatil.plain_features(*scattered(seed), 1e6), rel=1e-7)


def on_pixels(seed):
    return [np.round(xy / 5) * 5 for xy in scattered(seed)]


def lattice(seed):
    """Congruent clusters on a lattice with gaps, so nearly every comparison is a tie."""
    rng = np.random.default_rng(seed)
    sites = [(x, y, 6) for x in range(-150, 151, 30) for y in range(-150, 151, 30)]
    kind = rng.integers(3, size=len(sites))
    return [squares(*np.array(sites)[kind == k]) for k in (0, 1)]


def checkerboard(seed):
    sites = np.array([(x, y, 6) for x in range(-90, 91, 30) for y in range(-90, 91, 30)])
    return squares(*sites[::2]), squares(*sites[1::2])


@pytest.mark.parametrize("layout", [scattered, on_pixels, lattice, checkerboard])
@pytest.mark.parametrize("seed", range(4))
def test_shuffling_shifting_and_rotating_change_nothing(layout, seed):
    rng = np.random.default_rng(seed)
    angle, shift = rng.uniform(0, 2 * np.pi), rng.uniform(-3e4, 3e4, 2)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved = [rng.permutation(xy) @ turn + shift for xy in layout(seed)]
    before = values_of(*layout(seed))
    after = values_of(*moved, tissue=shapely.transform(TISSUE, lambda xy: xy @ turn + shift))
    assert_has(after, **{name: v for name, v in before.items() if "grid" not in name})


@pytest.mark.parametrize("n", [2, 3, 16, 17, 700])
def test_the_spanning_tree_is_the_minimum_one(n):
    rng = np.random.default_rng(n)
    centres, areas = rng.normal(0, 500, (n, 2)), rng.lognormal(4, 1.5, n)
    clusters = Clusters(None, rng.integers(3, 30, n), areas, centres, None, None, None)
    lengths = plain_spatil.tree_lengths(centres, areas, clusters.density_per_um2)
    assert (
        sorted(np.sort(spanning_tree(clusters)).tolist()) == np.argwhere(np.triu(lengths)).tolist()
    )


def test_the_eigenvector_stays_exact_far_down_a_tail():
    # From a hub with 5 leaves, each step along an endless path of equal weights divides by 2.
    edges = np.array([(k, k + 1) for k in range(3000)] + [(3000, 3001 + k) for k in range(5)])
    logs = centralities(edges, np.full(len(edges), 0.001)).log_eigenvector
    assert logs[3000] - logs[1000] == pytest.approx(2000 * math.log(2))


def test_neighbours_that_tie_come_in_row_order():
    xy = np.random.default_rng(0).integers(0, 4, (60, 2)).astype(float)
    distance = cdist(xy, xy)
    assert (nearest(xy, xy, 5) == np.argsort(distance, kind="stable")[:, :5]).all()
    np.fill_diagonal(distance, np.inf)
    assert (nearest_others(xy, 5) == np.argsort(distance, kind="stable")[:, :5]).all()


def test_a_patient_is_the_mean_of_rois_by_tissue_area():
    other = squares((30, 30, 8))
    rois = [
        roi_of(cd8=immune, tumor=other, tissue=shapely.box(0, 0, width, 100), key=("s", "p", name))
        for name, immune, width in [
            ("a", squares((9, 9, 2)), 100),
            ("b", squares((9, 9, 4)), 300),
            ("c", [], 400),
        ]
    ]
    config = Config(cell_types={"cd8": ["cd8"]}, immune=["cd8"])
    features = analyse(METHODS["spatil"], rois, config)["features"].set_index("feature")
    assert_has(
        features["value"], immune_cluster_area_mean_um2=13, dentil_density_per_mm2=8e6 / 80_000
    )


def test_a_file_of_immune_cells_alone_says_nothing_of_the_others():
    values = measured(roi_of(cd8=squares((0, 0, 10), (90, 0, 10)), tissue=TISSUE))
    assert set(values.values()) == {"the file holds only immune cells"}
