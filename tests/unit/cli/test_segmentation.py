import json

import numpy as np
import pandas as pd
import pytest
import shapely
from typer.testing import CliRunner

from tilscape.base.errors import InputError
from tilscape.cli.segmentation import segmentation
from tilscape.geometry.sample_boxes import latin_boxes
from tilscape.io.marks import read_marks
from tilscape.pipeline.counting.score import count_boxes
from tilscape.stats.detection import pooled_rate

CONFIG = """
cells: {x: x, y: y, type: type, microns_per_unit: %s}
cell_types: {tumor: [tumor], cd8: [cd8]}
immune: [cd8]
"""
SLIDE = "010"


def test_the_papers_counts_give_its_figures():
    recall, precision = (pooled_rate(np.array([2904]), np.array([2904 + n])) for n in (1010, 394))
    found = [recall.estimate, recall.se, precision.estimate, precision.se]
    assert np.round(found, 3).tolist() == [0.742, 0.007, 0.881, 0.006]


def test_errors_that_gather_in_one_box_widen_the_error_by_box():
    rate = pooled_rate(np.array([50, 0]), np.array([50, 50]))
    assert (rate.estimate, rate.se, rate.se_boxes) == pytest.approx((0.5, 0.05, 0.5))


def test_on_a_square_each_row_and_column_has_one_box():
    centres = latin_boxes(shapely.box(0, 0, 1000, 1000), 10, 20, np.random.default_rng(0)) + 5
    assert np.sort(centres // 50, axis=0).tolist() == [[k, k] for k in range(20)]


def test_boxes_follow_area_on_any_shape_and_never_overlap():
    small, large = shapely.box(0, 0, 100, 100), shapely.box(0, 900, 300, 1000)
    rng, in_small = np.random.default_rng(0), []
    for _ in range(200):
        corners = latin_boxes(small | large, 20, 8, rng)
        assert shapely.contains_xy(small | large, corners + 10).all()
        assert shapely.union_all(shapely.box(*corners.T, *corners.T + 20)).area == pytest.approx(
            3200
        )
        in_small.append(np.mean(corners[:, 1] < 500))
    assert np.mean(in_small) == pytest.approx(1 / 4, abs=0.02)


def test_a_cell_on_a_boxs_edge_is_no_error():
    boxes = pd.DataFrame({"x0_um": [0.0], "y0_um": 0.0, "side_um": 100.0})
    marks = np.array([(99, 20), (101, 50), (50, 50), (20, 20)], dtype=float)
    detected = np.array([(101, 20), (99, 50), (50, 53), (50, 54), (300, 300)], dtype=float)
    counts = {name: n.tolist() for name, n in count_boxes(boxes, marks, detected, 5).items()}
    assert counts == {"matched": [2], "marked": [3], "detected": [3]}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "x\ty\tclass\tcolor\n1.5\t2\tCD8\t-1\n"),
        ("a.csv", "\ufeffX;Y;Class\r\n1,5;2;CD8\r\n"),
        (
            "a.geojson",
            """[{"geometry": {"type": "MultiPoint", "coordinates": [[1.5, 2]]},
                 "properties": {"classification": {"name": "CD8"}}},
                {"geometry": {"type": "Point", "coordinates": [7, 7]},
                 "properties": {"objectType": "detection"}},
                {"geometry": {"type": "Polygon", "coordinates": []}}]""",
        ),
    ],
)
def test_marks_in_each_format(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    marks = read_marks(tmp_path / name)
    assert (marks.xy.tolist(), marks.labels) == ([[1.5, 2]], ["CD8"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "u,v\n1,2\n", "no column 'x'"),
        ("a.csv", "x,y\n1,\n", "no position"),
        ("a.csv", "x,y\n1,two\n", "line 2"),
        ("a.geojson", '{"features": [3]}', "cannot be read"),
    ],
)
def test_bad_marks(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_marks(tmp_path / name)


def command(folder, name, *options):
    arguments = [name, folder / "config.yaml", folder / "check", *options]
    return (
        CliRunner().invoke(segmentation, list(map(str, arguments)), catch_exceptions=False).output
    )


@pytest.fixture
def study(tmp_path):
    """A simulated slide of 0.5 µm pixels, with a cell every 15 µm."""
    x, y = np.mgrid[0:2000:30, 0:2000:30].reshape(2, -1)
    kind = np.random.default_rng(0).choice(["cd8", "tumor"], len(x))
    pd.DataFrame({"x": x, "y": y, "type": kind}).to_csv(tmp_path / "cells.csv", index=False)
    (tmp_path / "slides.tsv").write_text(f"slide\tpatient\tcells\n{SLIDE}\tp\tcells.csv\n")
    (tmp_path / "config.yaml").write_text(CONFIG % 0.5)
    return tmp_path


def cells_in_boxes(study):
    """The cells that a person would see inside the boxes, in the image's pixels."""
    boxes = shapely.from_geojson((study / f"check/boxes/001_{SLIDE}.geojson").read_text())
    cells = pd.read_csv(study / "cells.csv")
    return cells[shapely.contains_xy(shapely.union_all(boxes.geoms), cells.x, cells.y)]


def test_from_boxes_to_a_score(study):
    assert "20 boxes" in command(study, "boxes")
    seen = cells_in_boxes(study)
    right, missed = seen[seen.type == "cd8"], seen[seen.type == "tumor"][:30]
    marks = pd.concat([right[10:], missed, missed])  # a point saved twice counts once
    marks.to_csv(study / f"check/marks/001_{SLIDE}.csv")
    n = len(right)
    assert f"Recall {(n - 10) / (n + 20):.1%}" in command(study, "score")
    quality = pd.read_csv(study / "check/score/quality.csv", dtype={"slide": str})
    assert quality.slide.fillna("").tolist() == ["", SLIDE]
    assert quality.precision.tolist() == pytest.approx([(n - 10) / n] * 2)
    counts = pd.read_csv(study / "check/score/counts.csv")
    assert quality.spearman_rho[0] == pytest.approx(counts.marked.corr(counts.detected, "spearman"))
    for name in ("boxes", "score"):
        with pytest.raises(InputError, match="nothing is overwritten"):
            command(study, name)


def test_no_marked_cell_leaves_recall_unknown(study):
    command(study, "boxes")
    (study / f"check/marks/001_{SLIDE}.tsv").write_text("x\ty\n")
    said = command(study, "score")
    assert "Recall unknown" in said
    assert "Precision 0.0%" in said


def test_the_pixel_size_is_never_guessed(study):
    (study / "config.yaml").write_text(CONFIG % 1)
    with pytest.raises(InputError, match="--microns-per-pixel"):
        command(study, "boxes")
    assert not (study / "check").exists()
    command(study, "boxes", "--microns-per-pixel", 0.25)
    box = json.loads((study / f"check/boxes/001_{SLIDE}.geojson").read_text())["features"][0]
    assert shapely.geometry.shape(box["geometry"]).area == pytest.approx(400**2)


def test_marks_that_cannot_be_scored(study):
    command(study, "boxes", "--count", 5)
    with pytest.raises(InputError, match="has no marks"):
        command(study, "score")
    path, seen = study / f"check/marks/001_{SLIDE}.csv", cells_in_boxes(study)
    (seen[["x", "y"]] / 2).to_csv(path)
    with pytest.raises(InputError, match="image's pixels"):
        command(study, "score")
    seen.rename(columns={"type": "class"}).to_csv(path)
    with pytest.raises(InputError, match="--label"):
        command(study, "score")
    assert "Precision 100.0%" in command(study, "score", "--label", "cd8")
    path.rename(path.with_name("001_01.csv"))
    with pytest.raises(InputError, match="Did you mean '001_010'"):
        command(study, "score", "--out", study / "again")
