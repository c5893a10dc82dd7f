import numpy as np
import pytest
import shapely
from shapely import box

from tests.layouts import roi_of
from tilscape.slide.regions import Annotations, find_regions

TISSUE = box(0, 0, 3000, 2000)


def areas(tissue=TISSUE, **drawn):
    regions = find_regions(tissue, Annotations(**drawn), None)
    return regions.tumor.area, regions.normal.area, regions.front.area


def test_the_front_follows_the_edge_with_tissue_and_not_with_glass():
    assert areas(tumor=box(-50, -50, 1000, 2050)) == pytest.approx((2e6, 4e6, 500 * 2000))
    assert areas(tumor=box(0, 0, 1000, 2000), front_um=100)[2] == pytest.approx(200 * 2000)


def test_an_island_of_tumor_has_a_ring_of_front():
    disc = shapely.Point(1500, 1000).buffer(600, quad_segs=64)
    assert areas(tumor=disc)[2] == pytest.approx(np.pi * (850**2 - 350**2), rel=0.005)


def test_a_rim_between_two_drawings_of_one_edge_is_no_front():
    assert areas(tumor=TISSUE.buffer(-30))[2] == 0


def test_an_excluded_area_makes_no_front():
    assert areas(TISSUE - box(1000, 500, 2000, 1500), tumor=TISSUE)[2] == 0


def test_a_narrow_gap_between_tumor_and_normal_is_still_a_front():
    tumor, normal = box(0, 0, 1000, 2000), box(1020, 0, 3000, 2000)
    assert areas(tumor | normal, tumor=tumor, normal=normal)[2] == pytest.approx(480 * 2000)


def test_normal_as_drawn_yields_to_tumor():
    assert areas(tumor=box(0, 0, 1000, 2000), normal=box(500, 0, 1500, 2000))[:2] == (2e6, 1e6)
    assert areas(normal=box(500, 0, 1500, 2000)) == (0, 2e6, 0)


def test_no_regions_without_any_sign_of_where_the_tumor_is():
    assert areas() == (0, 0, 0)


def test_regions_from_tumor_cells_overlook_strays():
    rng = np.random.default_rng(0)
    xy = rng.uniform(0, (2000, 1000), (12_000, 2))
    is_tumor = np.where(xy[:, 0] < 800, rng.random(len(xy)) < 0.9, rng.random(len(xy)) < 0.01)
    regions = roi_of(tumor=xy[is_tumor], stroma=xy[~is_tumor]).regions
    assert regions.tumor.area == pytest.approx(8e5, rel=0.04)
    assert regions.front.area == pytest.approx(5e5, rel=0.06)


def test_a_core_of_tumor_with_scattered_stroma_has_no_front():
    for seed in range(10):
        xy = np.random.default_rng(seed).uniform(0, 600, (2200, 2))
        assert roi_of(tumor=xy[:1700], stroma=xy[1700:]).regions.front.is_empty
