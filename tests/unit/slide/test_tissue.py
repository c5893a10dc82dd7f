import numpy as np
import pytest
from shapely import box

from tests.layouts import roi_of
from tilscape.base.errors import InputError
from tilscape.slide.build import build_roi
from tilscape.slide.placement import place_annotations
from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, RoiKey

KEY = RoiKey("s", "p", "r")
GRID = 10.0 * np.mgrid[:101, :101].reshape(2, -1).T  # 1 mm²


def build(annotations=None, xy=GRID, single_type=False, **types):
    cells = Cells(xy, types, np.ones(len(xy), dtype=bool))
    return build_roi(KEY, cells, annotations, single_type=single_type)


def test_annotation_less_exclude_drops_the_cells_outside():
    roi = build(Annotations(tissue=box(-5, -5, 495, 995), exclude=box(95, 95, 195, 195)))
    assert (roi.tissue.area, len(roi.cells), roi.tissue_source) == (490_000, 4900, "annotation")


def test_closing_less_exclude():
    roi = build(Annotations(exclude=box(95, 95, 195, 195)))
    assert (roi.tissue.area, len(roi.cells)) == (pytest.approx(990_000), len(GRID) - 100)
    assert roi.tissue_source == "closing of cells"


def test_a_stray_cell_is_kept_on_an_island():
    roi = build(xy=np.vstack((GRID, [(5000, 5000)])))
    assert (roi.tissue.area, len(roi.cells)) == (pytest.approx(1e6 + 32), len(GRID) + 1)


def test_one_cell_type_takes_tumor_and_normal_together():
    drawn = Annotations(tumor=box(0, 0, 400, 1000), normal=box(400, 0, 700, 1000))
    assert build(drawn, single_type=True).tissue.area == 700_000
    assert build(drawn).tissue.area == pytest.approx(1e6)


def test_one_cell_type_keeps_gaps_between_clusters_but_not_between_pieces():
    corners = GRID[(np.abs(GRID - 500) >= 400).all(axis=1)]
    roi = roi_of(cd8=np.vstack((corners, corners + 20_000)))
    assert (roi.tissue.area, roi.tissue_source) == (pytest.approx(2e6), "outline of one cell type")


def test_cells_too_sparse_for_a_closing_get_an_outline():
    roi = build(xy=GRID[(GRID % 100 == 0).all(axis=1)])
    assert (roi.tissue.area, roi.tissue_source) == (pytest.approx(1e6), "outline of sparse cells")


@pytest.mark.parametrize("single_type", [False, True])
@pytest.mark.parametrize("xy", [GRID[:0], GRID[:1], GRID[:50], GRID[[3] * 9]])
def test_cells_that_span_no_area_are_kept_without_tissue(xy, single_type):
    roi = build(xy=xy, single_type=single_type, tumor=np.ones(len(xy), dtype=bool))
    assert (roi.tissue.area, roi.tissue_source, len(roi.cells)) == (0, "too few cells", len(xy))
    assert roi.regions.front.is_empty


def test_one_order_even_for_cells_at_one_place():
    rng = np.random.default_rng(0)
    xy, flags = rng.integers(0, 4, (200, 2)) * 10.0, rng.random((3, 200)) < 0.5
    cells = Cells(xy, {"a": flags[0], "b": flags[1]}, flags[2], False, rng.integers(9, 12, 200))

    def rows(order):
        c = build_roi(KEY, cells.take(order)).cells
        return np.column_stack((c.xy_um, *c.types.values(), c.typed, c.nuclear_area_um2))

    assert np.array_equal(rows(np.arange(200)), rows(rng.permutation(200)))


def areas(annotations, xy_by_roi):
    placed = place_annotations(annotations, xy_by_roi, False, "outlines.xml")
    return [build(own, xy).tissue.area for own, xy in zip(placed, xy_by_roi, strict=True)]


def test_each_core_gets_its_own_outline_whole():
    cores = box(-100, -100, 1100, 1100) | box(2950, 2950, 4050, 4050) | box(0, 9000, 500, 9500)
    assert areas(Annotations(tissue=cores), [GRID, GRID + 3000]) == [1200**2, 1100**2]


def test_fields_of_one_outline_get_only_what_they_cover():
    slide = Annotations(tissue=box(-9000, -9000, 3500, 9000))
    assert areas(slide, [GRID, GRID + 3000, GRID - 3000]) == [1e6, 5e5, 1e6]


def test_rois_with_coordinates_of_their_own_are_refused():
    with pytest.raises(InputError, match="on top of each other"):
        areas(Annotations(tissue=box(0, 0, 1000, 1000)), [GRID, GRID + 1])


@pytest.mark.parametrize("role", ["tissue", "tumor"])
def test_outlines_in_pixels_over_cells_in_microns_are_refused(role):
    with pytest.raises(InputError, match=r"outlines\.xml.*miss.*regions\.microns_per_unit"):
        areas(Annotations(**{role: box(1600, 1600, 3600, 3600)}), [GRID + 800])


def test_a_small_tumor_among_the_cells_is_no_error():
    assert areas(Annotations(tumor=box(0, 0, 200, 200)), [GRID]) == [pytest.approx(1e6)]


def test_a_lone_cell_outside_the_outline_is_no_sign_of_a_wrong_scale():
    drawn = Annotations(tissue=box(0, 0, 500, 500))
    assert place_annotations(drawn, [np.array([[510.0, 9.0]])], False, "outline") == [drawn]
