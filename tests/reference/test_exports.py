"""Real vendor exports and cohorts, against values counted from the files independently."""

import numpy as np
import pytest

from tests.cell_files import cells_of, config_of, slide_of
from tilscape.base.errors import InputError
from tilscape.config.clinical import ClinicalSettings
from tilscape.io.clinical import read_clinical
from tilscape.io.qc import cohort_problems

FIELD = "inform/FIHC4__0929309_HP_IM3_2_{}cell_seg_data{}.txt"
PIXELS = "inform/FIHC4_merge_cell_seg_data.txt"
MICRONS = "inform/FIHC4_consolidated_merge_cell_seg_data.txt"
LUNA = "qupath_measurements/luna_test_object_detection.tsv"
CLASSYFLOW = "qupath_measurements/classyflow_C-3_TRANSCRIBED_excerpt.tsv"
LUNA_JSON = "qupath_geojson/luna_region_annotation_results.geojson"
MERGED = {"B": 439, "Cytotoxic T": 52, "Helper T": 51, "Other": 39, "Epi": 37, "": 1}
ALL, LABELS = {"a": "all"}, {"a": ["any"]}


def counts(found):
    return {count.label: count.n for count in found.counts}


def positions(found):
    return np.concatenate([part.cells.xy_um for part in found.parts])


# The file, its format, the cells of each ROI, the range of x and y, and whether it is in µm.
EXPORTS = [
    (FIELD.format("", ""), "inForm", [270], (7, 342, 5, 253), False),
    (FIELD.format("comma_", ""), "inForm", [270], (7, 342, 5, 253), False),
    (PIXELS, "inForm", [66, 68, 270, 215], (5, 344, 5, 254), False),
    (MICRONS, "inForm", [66, 68, 270, 215], (2.5, 172, 2.5, 127), True),
    ("inform/tiny_inform.txt.gz", "inForm", [9], (82, 318, 22, 117), False),
    (LUNA, "QuPath", [9], (30908.5, 32838.4, 477.76, 479.91), True),
    (CLASSYFLOW, "QuPath", [9], None, True),
    (LUNA_JSON, "GeoJSON", [1], (61788.2, 61788.2, 953.4, 953.4), False),
    ("qupath_geojson/luna_test_cell_detections.geojson", "GeoJSON", [2], None, False),
    ("qupath_geojson/Single_cells.geojson", "GeoJSON", [121], None, False),
    ("halo_csv/tiny_halo.csv.gz", "HALO", [10], None, False),
    ("halo_csv/itime_spatial_example.csv", "HALO", [14], None, False),
    (
        "mcmicro/exemplar-001--unmicst_cell.csv",
        "MCMICRO",
        [2999],
        (5.7, 2274.8, 257.3, 1424.8),
        False,
    ),
    (
        "xenium/multiqc_sample1_cells.parquet",
        "Xenium",
        [10_000],
        (14.9, 11467.5, 26.7, 7967.1),
        True,
    ),
    ("xenium/speio_cells.csv", "Xenium", [2999], (234.1, 5443.6, 490.8, 3534.0), True),
    ("xenium/speio_small_cells.csv.gz", "Xenium", [6], None, True),
    (
        "cosmx/small_lung_p9s1_metadata_file.csv",
        "CosMx",
        [9233],
        (7216.6, 18137.8, 144069.6, 147695.6),
        False,
    ),
    ("h5ad/squidpy_test_data.h5ad", "AnnData", [49], (200, 750, 200, 1517), False),
    ("h5ad/scimap_example_data.h5ad", "AnnData", [3029], None, False),
]


@pytest.mark.parametrize(("file", "vendor", "sizes", "span", "in_um"), EXPORTS)
def test_cells_with_no_column_named(data, file, vendor, sizes, span, in_um):
    found = cells_of(data / "exports" / file, config_of(ALL))
    assert (found.format, [len(part.cells) for part in found.parts]) == (vendor, sizes)
    assert found.stated_microns_per_unit == (1 if in_um else None)
    x, y = positions(found).T
    assert span is None or (x.min(), x.max(), y.min(), y.max()) == pytest.approx(span, abs=0.06)


@pytest.mark.parametrize(
    ("file", "column", "expected"),
    [
        (FIELD.format("", ""), None, {"B": 249, "Helper T": 15, "Cytotoxic T": 6}),
        (FIELD.format("comma_", ""), None, {"B": 249, "Helper T": 15, "Cytotoxic T": 6}),
        (FIELD.format("", ""), "Slide ID", {"0929309": 270}),
        (PIXELS, None, MERGED),
        (PIXELS, "Tissue Category", {"Tumor": 524, "Background": 57, "Stroma": 38}),
        (MICRONS, "Phenotype Helper_T", {"Helper_T+": 51, "Helper_T-": 567}),
        ("inform/tiny_inform.txt.gz", None, {"AMACR+PD-L1-": 8, "OTHER": 1}),
        ("inform/tiny_inform.txt.gz", "Sample Name", {"S6_[49209,17530].im3": 9}),
        ("halo_csv/tiny_halo.csv.gz", "Dye 2 Positive", {"1": 8, "0": 2}),
        ("halo_csv/itime_spatial_example.csv", "CD3+ CD8+", {"0": 14}),
        ("halo_csv/itime_spatial_example.csv", "Image Location", {"TMA2_[3,D].tif": 14}),
        (LUNA, None, {"Other": 9}),
        (LUNA, "Parent", {"Glass": 6, "Tissue": 3}),
        (CLASSYFLOW, None, {"CytoT": 5, "Tumor": 2, "": 2}),
        ("qupath_geojson/Single_cells.geojson", None, {"single_cells_demo": 121}),
        ("cosmx/small_lung_p9s1_metadata_file.csv", "fov", {"10": 4603, "11": 4630}),
        ("h5ad/squidpy_test_data.h5ad", "leiden", {"0": 27, "2": 19, "6": 1, "7": 1, "9": 1}),
        ("h5ad/scimap_example_data.h5ad", None, {"Tumor CD45- CD30+": 1169, "CD8 T cells": 57}),
    ],
)
def test_labels(data, file, column, expected):
    found = counts(cells_of(data / "exports" / file, config_of(LABELS, type=column)))
    assert {label: found[label] for label in expected} == expected


def test_inform_in_pixels_and_in_microns_agree(data):
    pixels = cells_of(data / "exports" / PIXELS, config_of(ALL, microns_per_unit=0.5))
    microns = cells_of(data / "exports" / MICRONS, config_of(ALL, microns_per_unit=None))
    for one, other in zip(pixels.parts, microns.parts, strict=True):
        assert np.array_equal(one.cells.xy_um, other.cells.xy_um)
        assert np.array_equal(one.cells.nuclear_area_um2, other.cells.nuclear_area_um2)


def test_qupath_geojson_and_table_place_a_cell_alike(data):
    geojson = cells_of(data / "exports" / LUNA_JSON, config_of(ALL, microns_per_unit=0.5011))
    table = cells_of(data / "exports" / LUNA, config_of(ALL))
    assert positions(geojson)[0] == pytest.approx(positions(table)[0], abs=0.1)
    assert geojson.parts[0].cells.nuclear_area_um2[0] == pytest.approx(371.4885)


def test_halo_centres_lie_within_the_range_of_the_boxes(data):
    xy = positions(cells_of(data / "exports/halo_csv/tiny_halo.csv.gz", config_of(ALL)))
    assert (xy > (2087, 1082)).all() and (xy < (2849, 1114)).all()


def test_a_missing_nucleus_loses_no_cell(data):
    found = cells_of(data / "exports/xenium/multiqc_sample1_cells.parquet", config_of(ALL))
    assert np.isnan(found.parts[0].cells.nuclear_area_um2).sum() == 152


def test_qupath_with_no_centroids_takes_named_columns(data):
    path = data / "exports/qupath_measurements/cuisto_cells_measurements_detections.tsv"
    found = cells_of(path, config_of(LABELS, x="Atlas_X", y="Atlas_Y", microns_per_unit=1000))
    assert [len(part.cells) for part in found.parts] == [2506, 493]
    assert counts(found) == {"Cells: marker-": 2812, "Cells: marker+": 187}


def test_qupath_with_no_detections(data):
    _, qc, _ = slide_of(data / "exports/qupath_measurements/ki67_no_detections.csv")
    assert qc["status"].tolist() == ["no cells"]


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (FIELD.format("", "_summary"), "is a summary"),
        ("qupath_measurements/cuisto_cells_measurements_detections.tsv", "no coordinates.*Atlas_X"),
        ("qupath_geojson/TD_01_verysmall_mIF.geojson", "annotations and no cells"),
        ("qupath_geojson/qupath05.geojson", "annotations and no cells"),
        ("hovernet/type_info_pannuke.json", "not cells"),
        ("mcmicro/exemplar-001--unmicst_cell.csv", "no column of cell labels"),
    ],
)
def test_refusals(data, file, said):
    with pytest.raises(InputError, match=said):
        cells_of(data / "exports" / file)


def test_cbioportal(data):
    path = data / "exports/clinical/paad_data_clinical_patient.txt"
    table = read_clinical(ClinicalSettings(file=path, patient="PATIENT_ID"))
    assert (len(table.patients), len(table.columns)) == (185, 74)
    assert table.text("OS_STATUS").value_counts().to_dict() == {"1:DECEASED": 100, "0:LIVING": 85}
    assert table.numbers("OS_MONTHS").agg(["min", "max"]).tolist() == [0, 90.05]
    assert table.text("DFS_STATUS").isna().sum() == 44


def test_tcga_cdr(data):
    path = data / "exports/clinical/TCGA-CDR-SupplementalTableS1.xlsx"
    table = read_clinical(ClinicalSettings(file=path, patient="bcr_patient_barcode"))
    assert (len(table.patients), table.text("type").nunique()) == (11_160, 33)
    assert table.text("OS").value_counts(dropna=False).tolist() == [7529, 3622, 9]
    days = table.numbers("OS.time")
    assert (days.max(), (days == 0).sum(), days.isna().sum()) == (11_252, 108, 66)
    assert table.numbers("PFI.time").isna().sum() == 253


@pytest.mark.parametrize(
    ("cohort", "types", "cells", "size"),
    [
        (
            "crc_tipc",
            {"tumor": ["tumor"], "t": ["immune"]},
            {"roi": "core_ids", "patient": "tumor_ids", "microns_per_unit": 0.5},
            (50, 137, 283_015),
        ),
        (
            "lung_vectra",
            {"t": {"phenotype_cd8": ["CD8+"]}},
            {"roi": "patientImage_id", "patient": "patient_id"},
            (153, 761, 879_694),
        ),
        (
            "breast_imc",
            {"t": ["3", "5"]},
            {"roi": "image_number", "patient": "patient_id"},
            (100, 100, 285_851),
        ),
    ],
)
def test_whole_cohorts_in_one_file(data, cohort, types, cells, size):
    config = config_of(types, **cells)
    _, qc, labels = slide_of(data / "cohorts" / cohort / "cells.parquet", config)
    assert (qc["patient"].nunique(), len(qc), qc["n_cells"].sum()) == size
    assert cohort_problems(qc, labels, config) == []
