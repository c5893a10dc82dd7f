import json

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

from tests.cell_files import lattice, write
from tilscape.base.errors import InputError
from tilscape.config.load import load_config
from tilscape.config.sheet import read_sheet
from tilscape.pipeline.check import check_config
from tilscape.pipeline.draft import write_draft


def inform(slide, field):
    cells = lattice(labels=["Tumor", "CD8+", "CD8- PD-L1+", "non-tumor: 5%"], step=20)
    cells.columns = ["Cell X Position", "Cell Y Position", "Phenotype"]
    return cells.assign(**{"Sample Name": f"{slide}_[{field},1].im3", "Slide ID": slide})


def save(path, frame):
    return write(path, frame.to_csv(sep="\t", index=False))


@pytest.fixture
def draft(tmp_path):
    def run(fill="1"):
        """What init said, then the config and rows once every blank is filled."""
        said, path = (
            write_draft(tmp_path / "study", [tmp_path / "in"]),
            tmp_path / "study/config.yaml",
        )
        write(path, path.read_text(encoding="utf-8").replace("FILL_IN", fill))
        assert not check_config(path).problems
        return said, (config := load_config(path)), read_sheet(config)

    return run


def test_a_folder_of_inform_files_needs_one_edit(draft, tmp_path):
    fields = {(slide, field): inform(slide, field) for slide in ("010", "NO") for field in (1, 2)}
    for (slide, field), frame in fields.items():
        save(tmp_path / f"in/{slide}_[{field},1]_cell_seg_data.txt", frame)
    save(tmp_path / "in/Merge_cell_seg_data.txt", pd.concat(fields.values()))
    save(tmp_path / "in/a_cell_seg_data_summary.txt", frame.assign(**{"Cell ID": "all"}))
    write(tmp_path / "in/a_composite.tif", b"")
    write(
        tmp_path / "in/p.csv", "PATIENT_ID,OS_MONTHS,OS_STATUS\n010,3,1:DECEASED\nNO,4,0:LIVING\n"
    )
    said, config, rows = draft("0.5")
    assert said.count("FILL_IN") == 1 and "is a summary" in said
    assert [row.patient for row in rows if not row.exclude] == ["010", "010", "NO", "NO"]
    assert [row.slide for row in rows if row.exclude] == ["Merge"]
    assert config.cell_types == {"tumor": ("Tumor",), "stroma": "rest", "cd8": ("CD8+",)}
    assert (config.clinical.time_unit, list(config.outcomes)) == ("months", ["os"])
    assert '100  "non-tumor: 5%"' in (tmp_path / "study/config.yaml").read_text(encoding="utf-8")


def test_a_merged_file_is_kept_if_it_holds_more_than_its_parts(draft, tmp_path):
    save(tmp_path / "in/one.txt", inform("a", 1))
    save(tmp_path / "in/merge.txt", pd.concat([inform("a", 1), inform("b", 1)]))
    _, config, rows = draft("0.5")
    assert [row.slide for row in rows if not row.exclude] == ["merge"]
    assert config.cells.patient == "Slide ID"


def test_files_are_paired_by_name_and_patients_by_the_start_of_it(draft, tmp_path):
    geometry = shapely.geometry.mapping(shapely.box(0, 0, 50, 50))
    outline = {"type": "Feature", "geometry": geometry, "properties": {"classification": "Tumor"}}
    for name in ("P1-a", "P10-a"):
        save(tmp_path / f"in/{name}.tsv", lattice().rename(columns={"x": "posX", "y": "posY"}))
        write(tmp_path / f"in/outlines/{name}.svs.geojson", json.dumps([outline]))
    write(tmp_path / "in/clinic.csv", "case,age\nP10,50\nP1,60\n")
    _, config, rows = draft()
    pairs = [(row.patient, row.annotations.name) for row in rows]
    assert pairs == [("P1", "P1-a.svs.geojson"), ("P10", "P10-a.svs.geojson")]
    assert (config.cells.x, config.regions.tumor) == (("posX",), ("Tumor",))


def test_xenium_folders_with_labels_need_no_edit(draft, tmp_path):
    cells = lattice().assign(cell_id=range(100), transcript_counts=5)
    cells = cells.rename(columns={"x": "x_centroid", "y": "y_centroid"})
    for name in ("lung", "skin"):
        save(tmp_path / f"in/{name}/cells.csv", cells.drop(columns="type"))
        cells.drop(columns="type").to_parquet(tmp_path / f"in/{name}/cells.parquet")
        save(tmp_path / f"in/{name}/groups.csv", cells[["cell_id", "type"]])
    said, config, rows = draft()
    assert "FILL_IN" not in said and config.immune == ("cd8",)
    used = [(row.slide, row.cell_labels.parent.name) for row in rows if not row.exclude]
    assert used == [("lung", "lung"), ("skin", "skin")]


def test_flags_become_types(draft, tmp_path):
    cells = lattice()
    flags = {"PanCK (Opal 690) Positive": "tumor", "CD8 (Opal 520) Positive": "CD8+"}
    cells = cells.assign(**{name: (cells["type"] == of).astype(int) for name, of in flags.items()})
    save(tmp_path / "in/a.csv", cells.drop(columns="type"))
    assert draft()[1].cell_types["cd8"] == {"CD8 (Opal 520) Positive": ("1",)}


def test_label_maps_alone(draft, tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(np.ones((9, 9), np.uint8)).save(tmp_path / "in/a_mask.png")
    write_draft(tmp_path, [tmp_path / "in"])
    assert (tmp_path / "slides.tsv").read_text().splitlines()[1] == "a\ta\tin/a_mask.png\t"
    assert "label_map.microns_per_unit" in check_config(tmp_path / "config.yaml").text()


def test_nothing_is_overwritten_or_written_for_nothing(tmp_path):
    with pytest.raises(InputError, match="No cell table"):
        write_draft(tmp_path / "study", [write(tmp_path / "notes.txt", "hello\n")])
    assert not (tmp_path / "study").exists()
    sheet = write(tmp_path / "slides.tsv", "mine")
    with pytest.raises(InputError, match="Nothing is overwritten"):
        write_draft(tmp_path, [save(tmp_path / "a.csv", lattice())])
    assert sheet.read_text() == "mine" and not (tmp_path / "config.yaml").exists()


def test_of_two_copies_the_one_that_is_typed_like_other_slides_is_kept(draft, tmp_path):
    merged = inform("a", 1)
    flags = merged.drop(columns="Phenotype").assign(**{"Phenotype CD8": "CD8+"})
    for name, frame in {"consolidated": flags, "merge": merged, "b": inform("b", 1)}.items():
        save(tmp_path / f"in/{name}.txt", frame)
    assert [row.slide for row in draft("0.5")[2] if row.exclude] == ["consolidated"]


def test_flags_with_no_telling_name_ask_for_a_column(draft, tmp_path):
    cells = lattice().drop(columns="type").assign(**{"Dye 2 Positive": [0, 1] * 50})
    save(tmp_path / "in/a.csv", cells.rename(columns={"x": "x_um", "y": "y_um"}))
    assert draft("Dye 2 Positive")[1].cell_types["immune_cells"] == {"Dye 2 Positive": ("1",)}
