import json

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

from tests.cell_files import TYPES, config_of, lattice, slide_of, write
from tilscape.base.errors import InputError
from tilscape.config.sheet import SheetRow
from tilscape.geometry.spacing import median_spacing
from tilscape.io.ingest import Detected, read_frame, read_slide
from tilscape.io.qc import cohort_problems

REGIONS = {"regions": {"microns_per_unit": 1, "tissue": ["Tissue"]}}


@pytest.fixture
def slide(tmp_path):
    def read(frame, config=None, **row):
        return slide_of(write(tmp_path / "c.csv", frame.to_csv(index=False)), config, **row)

    return read


@pytest.fixture
def outline(tmp_path):
    def draw(*bounds):
        geometry = shapely.geometry.mapping(shapely.box(*bounds))
        feature = {"type": "Feature", "geometry": geometry, "properties": {"name": "Tissue"}}
        return write(tmp_path / "a.geojson", json.dumps([feature]))

    return draw


def test_spacing_is_the_median_distance_to_another_place():
    xy = np.random.default_rng(0).random((200, 2))
    xy = xy[np.argsort(xy[:, 0])]
    distances = np.hypot(*(xy[:, None] - xy).T) + np.diag(np.full(200, np.inf))
    assert median_spacing(xy) == pytest.approx(np.median(distances.min(axis=0)))
    assert median_spacing(np.array([[0, 0], [0, 0], [3, 4]])) == 5
    assert np.isnan([median_spacing(np.zeros((n, 2))) for n in (0, 1, 2)]).all()


def test_qc_accounts_for_every_row(slide, outline):
    frame = lattice()
    frame.loc[2, "type"], frame.loc[3, "type"], frame.loc[6, "x"] = "debris", None, None
    types = {"tumor": ["tumor"], "cd8": ["CD8+"], "cd3": ["CD8+"]}
    config = config_of(types, REGIONS, ignore=["debris"])
    _, qc, labels = slide(frame, config, annotations=outline(-5, -5, 85, 95))
    expected = {"n_cells": 88, "n_outside": 10, "n_ignored": 1, "n_no_position": 1, "n_untyped": 1}
    expected |= {"n_tumor": 23, "n_immune": 23, "n_overlap": 23, "n_unmapped": 41}
    expected |= {"spacing_um": 10, "tissue_area_um2": 9000, "status": "ok"}
    assert qc.iloc[0][list(expected)].to_dict() == expected
    assert labels.set_index("label")["status"].to_dict() == {
        "": "missing",
        "CD8+": "mapped",
        "debris": "ignored",
        "other": "unmapped",
        "tumor": "mapped",
        "Tissue": "outline",
    }


def test_images_in_one_table_are_as_separate_files_in_any_row_order(slide):
    fields = [lattice(n).assign(image=f"f{n}", cell_id=range(n * n)) for n in (8, 9)]
    rois, qc, _ = slide(pd.concat(fields).sample(frac=1, random_state=0))
    for i, field in enumerate(fields):
        (alone,), own_qc, _ = slide(field)
        assert alone.key == rois[i].key and alone.tissue.equals(rois[i].tissue)
        assert np.array_equal(alone.cells.xy_um, rois[i].cells.xy_um)
        assert np.array_equal(alone.cells.types["cd8"], rois[i].cells.types["cd8"])
        pd.testing.assert_series_equal(own_qc.iloc[0], qc.iloc[i], check_names=False)


def test_rois_left_out_say_why(slide):
    parts = [
        lattice().assign(who="a", core="big"),
        lattice(3).assign(who="a", core="small"),
        lattice(labels=["other"]).assign(who="b", core="no tumor"),
        lattice().assign(who="", core="big"),
        lattice().assign(who="b", core=""),
    ]
    config = config_of(top={"rois": {"min_cells": 10, "min_tumor_cells": 2}}, patient="who")
    rois, qc, _ = slide(pd.concat(parts), config)
    assert [roi.key for roi in rois] == [("s", "a", "big")]
    reasons = ["no patient id", "ok", "under 10 cells", "no ROI id", "under 2 tumor cells"]
    assert qc["status"].tolist() == reasons


def test_an_excluded_slide_is_not_opened(tmp_path):
    rois, qc, labels = slide_of(tmp_path / "absent.csv", exclude="folded")
    assert (rois, qc["status"].tolist(), len(labels)) == ([], ["excluded: folded"], 0)


@pytest.mark.parametrize("content", ["x,y,type\n", "x,y,type", "Image\n"])
def test_a_header_with_no_rows_is_an_roi_left_out(tmp_path, content):
    rois, qc, _ = slide_of(write(tmp_path / "c.csv", content))
    assert (rois, qc["status"].tolist()) == ([], ["no cells"])


def test_no_cells_of_the_one_type_in_drawn_tissue_is_a_true_zero(slide, outline):
    config = config_of({"cd8": ["CD8+"]}, REGIONS)
    (roi,), _, _ = slide(lattice()[:0], config, annotations=outline(0, 0, 10, 10))
    assert (len(roi.cells), roi.tissue.area, roi.single_type) == (0, 100, True)


@pytest.mark.parametrize(
    ("frame", "doubt"),
    [
        (lattice(), "^$"),
        (lattice()[:1], "only 1 cell;"),
        (lattice()[:10], "no area"),
        (pd.concat([lattice()] * 2), "50% of the cells repeat"),
        (lattice(labels=["other"]), "no tumor cells"),
        (lattice(labels=["tumor", "Tumor"]), "'Tumor' is not the config's 'tumor'"),
        (lattice(step=1), "1 µm apart"),
        (lattice(labels=["CD8+"]), "generous outline"),
    ],
)
def test_doubtful_rois_go_on_with_a_reason(slide, frame, doubt):
    rois, qc, _ = slide(frame)
    assert len(rois) == 1 and qc["doubt"].str.contains(doubt).all()


def test_a_scale_that_contradicts_the_file_is_a_doubt(slide):
    frame = lattice().rename(columns={"x": "x_um", "y": "y_um"})
    (roi,), qc, _ = slide(frame, config_of(microns_per_unit=0.5))
    assert "the file states 1" in qc["doubt"][0] and roi.microns_per_pixel == 0.5


def problems(slide, frame, config, **row):
    return "\n".join(cohort_problems(*slide(frame, config, **row)[1:], config))


def test_a_label_that_matches_nothing_stops_the_cohort_unless_allowed(slide):
    types = {**TYPES, "cd8": ["CD8+", "CD8"]}
    said = problems(slide, lattice(), config_of(types))
    assert "no cell has 'CD8'" in said and "Did you mean 'CD8+'" in said and "'other' (50)" in said
    for allowed in ("CD8", "cd8"):
        assert not problems(slide, lattice(), config_of(types, may_be_absent=[allowed]))
    assert "cells.ignore" in problems(slide, lattice(), config_of(ignore=["debris"]))
    assert "x ≥ 500" in problems(slide, lattice(), config_of({"a": {"x": {"min": 500}}}))


def test_an_outline_label_that_matches_nothing_stops_the_cohort(slide, outline):
    config = config_of(top={"regions": {"microns_per_unit": 1, "exclude": ["Fold"]}})
    assert "'Fold'" in problems(slide, lattice(), config, annotations=outline(0, 0, 9, 9))


def test_impossible_spacing_stops_the_cohort_unless_of_one_type(slide):
    assert "pixels were declared as µm" in problems(slide, lattice(step=40), config_of())
    assert "1 µm apart" in problems(slide, lattice(step=1), config_of())
    assert not problems(slide, lattice(step=40), config_of({"cd8": "all"}))
    assert not problems(slide, lattice(step=40), config_of(top={"rois": {"max_spacing_um": 50}}))


def test_annotations_in_pixels_over_cells_in_microns_are_refused(slide, outline):
    with pytest.raises(InputError, match=r"regions\.microns_per_unit"):
        slide(lattice(), config_of(top=REGIONS), annotations=outline(80, 80, 400, 400))


def test_the_same_cells_in_two_slides_stop_the_cohort(slide):
    _, qc, labels = slide(lattice())
    assert (
        "count twice"
        in cohort_problems(pd.concat([qc, qc.assign(slide="t")]), labels, config_of())[0]
    )


def test_a_label_map_alone_is_one_roi_with_the_maps_area(slide, tmp_path):
    Image.fromarray(np.uint8([[0, 1], [2, 2]])).save(tmp_path / "m.png")
    settings = {"classes": {"tumor": [1]}, "microns_per_unit": 10, "pixel_um": 10}
    config = config_of(top={"label_map": settings, "rois": {"min_cells": 5}})
    (roi,), qc, _ = slide_of(None, config, label_map=tmp_path / "m.png")
    assert (len(roi.cells), qc["tissue_area_um2"][0], roi.tissue_source) == (0, 300, "label map")
    with pytest.raises(InputError, match="cannot serve the 2 ROIs"):
        slide(lattice().assign(core=["a", "b"] * 50), config, label_map=tmp_path / "m.png")


def test_detections_ignore_the_settings_for_the_users_tables(tmp_path):
    frame = lattice().rename(columns={"x": "x_um", "y": "y_um"}).assign(nuclear_area_um2=20.0)
    frame.to_parquet(tmp_path / "d.parquet")
    detected = Detected(tmp_path / "d.parquet", shapely.box(-5, -5, 95, 95), None, 0.25)
    config = config_of(x="X", y="Y", patient="who", microns_per_unit=3)
    (roi,) = read_slide(SheetRow(slide="s", patient="p"), config, detected).rois
    assert (roi.tissue.area, roi.tissue_source, roi.microns_per_pixel) == (10_000, "image", 0.25)
    assert roi.cells.xy_um.max() == 90 and set(roi.cells.nuclear_area_um2) == {20}


def test_a_frame_gives_what_its_file_does(slide):
    frame = lattice().assign(core=[1, 2] * 50)
    found = read_frame(frame, SheetRow(slide="s", patient="s"), config_of())
    pd.testing.assert_frame_equal(pd.DataFrame(found.qc), slide(frame, patient="s")[1])
