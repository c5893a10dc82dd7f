import json

import numpy as np
import pytest
import scipy.sparse

from tests.cell_files import cells_of, config_of, write
from tilscape.base.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(content, types=None, scale=None, **row):
        config = config_of(types or {"cd8": ["CD8"]}, microns_per_unit=scale)
        content = content if isinstance(content, str) else json.dumps(content)
        return cells_of(write(tmp_path / "c", content), config, **row)

    return read


def square(x, y, side):
    return [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]]


def test_inform_in_microns_with_decimal_commas_and_tissue_as_tumor(read):
    text = (
        "Sample Name\tTissue Category\tPhenotype\tCell X Position\tCell Y Position\t"
        "Nucleus Area (square microns)\n"
        "f1\tTumor\tCD8\t1,5\t2,5\t20,5\nf1\tTumor\tOther\t3\t4\t#N/A\n"
    )
    found = read(text, {"cd8": ["CD8"], "tumor": {"Tissue Category": ["Tumor"]}})
    (part,) = found.parts
    assert (found.format, part.roi, part.cells.xy_um[0].tolist()) == ("inForm", "f1", [1.5, 2.5])
    np.testing.assert_equal(part.cells.nuclear_area_um2, [20.5, np.nan])
    assert part.cells.roles("cd8").tumor.tolist() == [False, True]


def test_inform_in_pixels_scales_areas_by_the_square(read):
    text = "Phenotype\tCell X Position\tCell Y Position\tNucleus Area (pixels)\nCD8\t10\t20\t100\n"
    assert read(text, scale=0.5).parts[0].cells.nuclear_area_um2.tolist() == [25]
    with pytest.raises(InputError, match="microns_per_unit"):
        read(text)


def test_halo_takes_box_centres_and_the_very_column_named(read):
    flag = "CD3 (Opal 570) Positive Classification"
    text = (
        f"XMin,XMax,YMin,YMax,CD3 (Opal 570) Positive Cytoplasm Classification,{flag},"
        "Nucleus Area (μm²)\n10,20,0,4,1,0,12\n30,40,0,8,0,1,14\n"
    )
    cells = read(text, {"cd3": {flag: ["1"]}}, 0.5).parts[0].cells
    assert cells.xy_um.tolist() == [[7.5, 1], [17.5, 2]]
    assert (cells.types["cd3"].tolist(), cells.nuclear_area_um2.tolist()) == (
        [False, True],
        [12, 14],
    )


def test_qupath_in_pixels_by_image_and_core(read):
    text = "Image\tTMA core\tClassification\tCentroid X px\tCentroid Y px\n"
    text += "a\tA-1\tCD8\t2\t4\nb\tA-1\t\t2\t4\nb\t\tCD8\t9\t9\n"
    assert [part.roi for part in read(text, scale=0.5).parts] == ["a / A-1", "", "b / A-1"]
    with pytest.raises(InputError, match="microns_per_unit"):
        read(text)


def test_qupath_with_lost_names_is_read_only_as_far_as_is_certain(read):
    header = "Image\tClass\tROI\tCentroid X µm\tCentroid Y µm\tAB\tNucleus: Area µm^2\n"
    row = "i\tCD8\tPolygon\t1\t2\t3\t4\t5\n"
    cells = read(header + row).parts[0].cells
    assert (cells.xy_um.tolist(), cells.nuclear_area_um2) == ([[1, 2]], None)
    with pytest.raises(InputError, match="line 2: 8 fields"):
        read(header + row, {"a": {"AB": {"min": 1}}})
    with pytest.raises(InputError, match="line 2: 8 fields"):
        read(header + "7\ti\tCD8\tPolygon\t1\t2\t3\t5\n")


def test_cosmx_takes_global_coordinates_and_joins_on_field_and_id(read, tmp_path):
    text = "fov,cell_ID,CenterX_local_px,CenterY_local_px,CenterX_global_px,CenterY_global_px\n"
    text += "1,1,5,5,5,5\n2,1,5,5,105,5\n"
    labels = write(tmp_path / "l.csv", "fov,cell_ID,nb_clus\n2,1,CD8\n1,1,tumor\n")
    cells = read(text, scale=0.1, cell_labels=labels).parts[0].cells
    assert cells.xy_um[cells.types["cd8"]].tolist() == [[10.5, 0.5]]


def test_xenium_is_in_microns_but_mcmicro_is_not(read):
    every = {"cd8": "all"}
    assert read("x_centroid,y_centroid,transcript_counts\n1,2,3\n", every).microns_per_unit == 1
    with pytest.raises(InputError, match="microns_per_unit"):
        read("CellID,X_centroid,Y_centroid\n1,2,3\n", every)


def feature(geometry, kind="cell", nucleus=None, **properties):
    found = {
        "type": "Feature",
        "geometry": geometry,
        "properties": {"objectType": kind, **properties},
    }
    return found | (
        {"nucleusGeometry": {"type": "Polygon", "coordinates": [nucleus]}} if nucleus else {}
    )


def test_geojson_cells_among_annotations(read):
    box = {"type": "Polygon", "coordinates": [square(0, 0, 10)]}
    holed = {"type": "Polygon", "coordinates": [square(0, 0, 6), square(1, 1, 2)]}
    two = {"type": "MultiPolygon", "coordinates": [[square(0, 0, 2)], [square(10, 0, 2)]]}
    features = [
        feature(box, "annotation"),
        feature(
            box, nucleus=square(0, 0, 4), classification={"name": "CD8"}, measurements={"m": 2}
        ),
        feature(
            holed, "detection", classification={"names": ["A", "B"]}, measurements={"m": np.nan}
        ),
        feature(two, measurements=[{"name": "m", "value": 0}]),
    ]
    collection = {"type": "FeatureCollection", "features": features}
    found = read(collection, scale=0.5)
    cells = found.parts[0].cells
    # The holed square: (36 × 3 − 4 × 2) / 32 = 3.125.
    assert (cells.xy_um * 2).tolist() == [[5, 5], [3.125, 3.125], [6, 1]]
    assert cells.nuclear_area_um2[0] == 4
    assert [count.label for count in found.counts] == ["", "A: B", "CD8"]
    marked = read(features, {"a": {"m": {"min": 1}}}, 1).parts[0].cells
    assert (marked.types["a"].tolist(), marked.typed.tolist()) == ([1, 0, 0], [1, 0, 1])
    assert not len(read([], scale=1).parts[0].cells)


def test_hovernet_types_are_integers_for_the_user_to_map(read):
    nucleus = {"centroid": [4, 8], "contour": square(2, 6, 4), "bbox": [[0, 0], [1, 1]], "type": 2}
    found = read({"mag": 40, "nuc": {"7": nucleus}}, {"til": ["2"]}, 0.25)
    cells = found.parts[0].cells
    assert (found.format, cells.xy_um.tolist()) == ("HoVer-Net", [[1, 2]])
    assert cells.types["til"].all() and cells.nuclear_area_um2.tolist() == [1]


def test_cellvit_names_its_types_and_may_state_its_scale(read):
    content = {"wsi_metadata": {"base_mpp": 0.25}, "cells": [{"centroid": [4, 8], "type": 2}]}
    content["type_map"] = {"2": "CD8"}
    cells = read(content).parts[0].cells
    assert cells.xy_um[cells.types["cd8"]].tolist() == [[1, 2]]
    content["wsi_metadata"]["target_patch_mpp"] = 0.5
    with pytest.raises(InputError, match="microns_per_unit"):
        read(content)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ([feature({"type": "Point", "coordinates": [1, 2]}, "annotation")], "annotations and no"),
        ({"0": ["nolabe", [0, 0, 0]]}, "not cells from"),
        ({"nuc": {"1": {"centroid": [1]}}}, "cell 1 is malformed"),
        ('{"nuc": {"1": ', "not whole, valid JSON"),
    ],
)
def test_other_json_is_refused(read, content, said):
    with pytest.raises(InputError, match=said):
        read(content, scale=1)


@pytest.mark.parametrize("layout", ["dense", "csr_matrix", "csc_matrix"])
def test_anndata_with_spatial_coordinates_categories_and_markers(tmp_path, layout):
    h5py = pytest.importorskip("h5py")
    values = np.array([[0, 0], [1, 5.0], [9, 0], [0, 7]])
    with h5py.File(tmp_path / "c.h5ad", "w") as file:
        file["obs/_index"], file["var/_index"] = list("abcd"), ["CD3", "CD8A"]
        file["obs/cell_type/codes"] = [0, 1, 1, -1]
        file["obs/cell_type/categories"] = ["tumor", "T"]
        file["obs"].attrs.update({"_index": "_index", "column-order": ["cell_type"]})
        file["var"].attrs["_index"] = "_index"
        file["obsm/spatial"] = np.arange(8).reshape(4, 2)
        if layout == "dense":
            file["X"] = values
        else:
            for part in ("data", "indices", "indptr"):
                file[f"X/{part}"] = getattr(getattr(scipy.sparse, layout)(values), part)
            file["X"].attrs.update({"encoding-type": layout, "shape": values.shape})
    types = {"tumor": ["tumor"], "cd8": {"cell_type": ["T"], "CD8A": {"min": 1}}}
    cells = cells_of(tmp_path / "c.h5ad", config_of(types)).parts[0].cells
    assert cells.xy_um[cells.types["cd8"]].tolist() == [[2, 3]]
    assert cells.typed.tolist() == [True, True, True, False]
