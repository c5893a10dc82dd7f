import gzip

import numpy as np
import pandas as pd
import pytest

from tests.cell_files import TYPES, cells_of, config_of, lattice, write
from tilscape.base.errors import InputError
from tilscape.io.cells import files, table

CLEAN = "x (µm),y (µm),type\n1.5,2,tumor\n30,4.25,CD8+\n5,60,Bé\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    return lambda content, *a, **k: cells_of(write(tmp_path / "c.csv", content), config_of(*a, **k))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        EUROPEAN,
        EUROPEAN.replace(";", "\t"),
        "sep=;\n" + EUROPEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("µ", "μ"),
        CLEAN.replace(",", ", "),
        gzip.compress(CLEAN.encode(), mtime=0),
        "Exported cells, run 2,\n\n# x is from the left\n" + CLEAN,
        CLEAN.replace("\n30", "\n\n,,\n  \n# a remark\n30") + "\n\n",
        CLEAN.replace("\n", ",\n").replace("type,", "type"),
        CLEAN.replace("type", "type,"),
    ],
)
def test_every_way_of_saving_gives_the_same_cells(read, content):
    found = read(content, x="x (µm)", y="y (µm)", microns_per_unit=None)
    (part,) = found.parts
    assert part.cells.xy_um.tolist() == [[1.5, 2], [30, 4.25], [5, 60]]
    assert part.n_no_position == 0
    assert [(c.label, c.n) for c in found.counts] == [("Bé", 1), ("CD8+", 1), ("tumor", 1)]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "cp1252"])
def test_a_file_longer_than_its_sampled_start(read, codec):
    text = lattice(200, labels=["éé€é"]).to_csv(index=False)
    assert [(c.label, c.n) for c in read(text.encode(codec)).counts] == [("éé€é", 40_000)]


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_parquet_and_excel(tmp_path, suffix):
    frame = pd.DataFrame({"x": [1.5, 2], "y": [3, 4], "type": pd.Categorical(["CD8+", None])})
    path = tmp_path / f"c.{suffix}"
    frame.to_parquet(path) if suffix == "parquet" else frame.to_excel(path, index=False)
    cells = cells_of(path).parts[0].cells
    assert cells.xy_um.tolist() == [[1.5, 3], [2, 4]]
    assert cells.types["cd8"].tolist() == cells.typed.tolist() == [True, False]


def test_parquet_columns_of_booleans_floats_and_nothing(tmp_path):
    columns = {"x": [1, 2], "y": 1, "flag": [True, False], "code": [3.0, np.nan], "core": None}
    pd.DataFrame(columns).to_parquet(tmp_path / "c.parquet")
    config = config_of({"a": {"flag": ["TRUE"], "code": ["3"]}})
    (part,) = cells_of(tmp_path / "c.parquet", config).parts
    assert part.cells.types["a"].tolist() == part.cells.typed.tolist() == [True, False]


def test_the_scale_is_the_sheets_then_the_configs_then_the_files(tmp_path):
    path = write(tmp_path / "c.csv", "x_um,y_um,type\n10,10,tumor\n")

    def x_um(in_config, **row):
        return (
            cells_of(path, config_of(microns_per_unit=in_config), **row).parts[0].cells.xy_um[0, 0]
        )

    assert (x_um(None), x_um(0.5), x_um(0.5, cells_microns_per_unit=2)) == (10, 5, 20)


def test_pixels_with_no_pixel_size_are_refused(read):
    with pytest.raises(InputError, match=r"Set cells\.microns_per_unit"):
        read("x,y,type\n1,2,tumor\n", microns_per_unit=None)


def test_a_column_that_starts_empty_and_a_marker_that_is_missing(read):
    rows = "1,1,\n" * 1000 + "2,2,1.5\n3,3,#N/A\n4,4,1.4\n"
    cells = read("x,y,CD8\n" + rows, {"cd8": {"CD8": {"min": 1.5}}}).parts[0].cells
    assert np.flatnonzero(cells.types["cd8"]).tolist() == [1000]
    assert np.flatnonzero(cells.typed).tolist() == [1000, 1002]


def test_a_threshold_includes_its_bound_in_single_precision(tmp_path):
    pd.DataFrame({"x": 1, "y": 1, "m": np.float32([0.7, 0.69])}).to_parquet(tmp_path / "c.parquet")
    found = cells_of(tmp_path / "c.parquet", config_of({"a": {"m": {"min": 0.7}}}))
    assert found.parts[0].cells.types["a"].tolist() == [True, False]


def test_labels_are_literal_text(read):
    labels = ["CD8+", "CD8", "CD88", "AMACR+PD-L1-", "Cells: marker+", "3", "03", "NA", "cd8+"]
    types = {"a": ["CD8+", "AMACR+PD-L1-"], "b": ["Cells: marker+", "3", "NA"]}
    found = read("x,y,type\n" + "".join(f"1,1,{label}\n" for label in labels), types)
    masks = found.parts[0].cells.types
    assert [np.flatnonzero(masks[name]).tolist() for name in "ab"] == [[0, 3], [4, 5, 7]]
    assert [c.label for c in found.counts if c.status == "unmapped"] == [
        "03",
        "CD8",
        "CD88",
        "cd8+",
    ]


def test_flags_and_thresholds_must_all_match(read):
    text = "x,y,CD8,RO\n1,1,1.0,2\n2,2,1,1\n3,3,0,2\n4,4,,2\n5,5,1,9\n"
    cells = read(text, {"m": {"CD8": ["1"], "RO": {"min": 1.5, "max": 5}}}).parts[0].cells
    assert cells.types["m"].tolist() == [True, False, False, False, False]
    assert cells.typed.tolist() == [True, True, True, False, True]


@pytest.mark.parametrize("ignore", [["debris"], {"zone": ["glass"]}])
def test_ignored_objects_and_cells_with_no_position_are_counted(read, ignore):
    text = "x,y,type,zone\n1,1,tumor,a\n2,2,debris,glass\nNA,3,tumor,a\n"
    (part,) = read(text, ignore=ignore).parts
    assert (len(part.cells), part.n_ignored, part.n_no_position) == (1, 1, 1)


def test_ids_stay_text_and_cores_repeat_between_patients(read):
    text = 'x,y,type,who,core\n1,1,a,0929309,"S6_[49209,17530]"\n1,1,a,NA,a/b\n1,1,a,../x,a/b\n'
    keys = [(part.patient, part.roi) for part in read(text, patient="who").parts]
    assert keys == [("../x", "a/b"), ("0929309", "S6_[49209,17530]"), ("NA", "a/b")]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("posX,posY,type\n1,2,a\n", r"Expected: Cell X Position.*Found: posX, posY, type"),
        ("x,y,kind\n1,2,a\n", "no column of cell labels.*x, y, kind"),
        ("x,y,x,type\n1,2,3,a\n", "2 columns named 'x'"),
        ("x,y,type\n1,2,a\n\n1,2,a,b\n", "line 4: 4 fields under a header of 3"),
        ("x,y,type\n1,2,a\n1,2", "line 3: 2 fields"),
        ("x,y,type\n7,1,2,a\n8,1,2,a\n", "line 2: 4 fields"),
        ("x,y,type\n1,2,a,\n1,2,a,b\n", "line 3: 4 fields"),
        ('x,y,type\n1,2,"a\n1,2,b\n3,4,c"\n', "a quote opens"),
        ("x,y,type\n1,2,a\n# remark\n\nleft,2,a\n", "'x', line 5: 'left' is not a number"),
        ("x,y,type\n1,2,a\n1e9,2,a\n", "line 3: the coordinate 1e9"),
        ("x,y,type\n1,2,a\n1,-inf,a\n", "line 3: the coordinate -inf"),
        ("x,y,type\n1,2,a\n2,2,a\n1,900000,a\n", "line 4: .* 900 mm wide"),
        ("Cell ID\tCell X Position\tCell Y Position\nall\t\t\n", "is a summary"),
        ("Image,Centroid X µm,Centroid Y µm,Num Detections\na,1,2,300\n", "is a summary"),
        ("x,y,type\n,,tumor\n", "is a summary"),
        ("", "no header"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\x8d", "not text"),
        (b"PAR1 cut short", "damaged Parquet"),
        (gzip.compress(b"x,y,type\n" + b"1,2,a\n" * 99, mtime=0)[:-12], "cannot be read"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, content, said):
    with pytest.raises(InputError, match=rf"c\.csv.*{said}"):
        read(content)


def test_every_missing_column_is_named_with_a_suggestion(read):
    with pytest.raises(InputError, match=r"\(cells.x\). Did you mean 'PosX'.*\(cells.y\)"):
        read("PosX,PosY,type\n1,2,a\n", x="pos_x", y="pos_y")


def test_only_stroma_can_be_the_rest(read):
    with pytest.raises(InputError, match="only `stroma`"):
        read("x,y,type\n1,2,a\n", {**TYPES, "cd8": "rest"})


def test_limits(read, monkeypatch):
    text = lattice().to_csv(index=False)
    monkeypatch.setattr(table, "MOST_CELLS", 99)
    for content in (text, lattice().to_parquet()):
        with pytest.raises(InputError, match="over 99 cells"):
            read(content)
    monkeypatch.setattr(files, "MOST_MB", 0)
    with pytest.raises(InputError, match="the limit"):
        read(text)


def test_a_second_table_is_joined_by_id_and_not_by_order(tmp_path):
    path = write(tmp_path / "c.csv", "cell_id,x,y\n01,1,1\n1,2,2\n2,3,3\n")

    def read(labels):
        return cells_of(path, cell_labels=write(tmp_path / "l.csv", labels)).parts[0].cells

    cells = read("Barcode,Cluster\n1,CD8+\n9,CD8+\n01,tumor\n")
    assert cells.types["cd8"].tolist() == [False, True, False]
    assert cells.typed.tolist() == [True, True, False]
    with pytest.raises(InputError, match="'1' is there more than once"):
        read("cell_id,group\n1,CD8+\n1,tumor\n")
    with pytest.raises(InputError, match="none of its ids"):
        read("cell_id,group\nc1,CD8+\n")


@pytest.mark.parametrize("side", [3, 200])
@pytest.mark.parametrize("word", ["Total", "Summe", ""])
def test_a_row_of_totals_is_no_cell(read, side, word):
    cells = lattice(side, step=10.03)
    total = f"{cells['x'].sum():.1f},{cells['y'].sum():.1f},{word}\n"
    (part,) = read(cells.to_csv(index=False) + total).parts
    assert (len(part.cells), part.n_no_position) == (side**2, 1)


def test_a_cell_that_is_a_sum_by_chance_is_kept(read):
    assert len(read(lattice(2).to_csv(index=False)).parts[0].cells) == 4
    in_x_alone = "x,y,type\n" + "".join(f"{x},7,a\n" for x in (1, 2, 3, 4, 10))
    assert len(read(in_x_alone).parts[0].cells) == 5
