import pytest

from tests.cell_files import write
from tilscape.base.errors import InputError
from tilscape.config.load import make_config
from tilscape.config.sheet import read_sheet


@pytest.fixture
def sheet(tmp_path):
    def read(content, **config):
        write(tmp_path / "50% run" / "slides.tsv", content)
        return read_sheet(make_config(config, tmp_path / "50% run"))

    return read


@pytest.mark.parametrize(
    "content",
    [
        "slide\tpatient\tcells\tcells_microns_per_unit\nNA\té\tb.csv\n010\t../x\td/a.csv\t0.5\n",
        "Slide;Patient;Cells;Cells microns per unit;Notes\r\n010;../x;d\\a.csv;0,5;ok\r\n"
        "NA;é;b.csv;;\r\n;;;;\r\n".encode("cp1252"),
        "\ufeff# batch 1\nslide,patient,cells,cells_microns_per_unit,annotations,exclude\n"
        "010,../x,d/a.csv,0.5,NA,FALSE\nNA,é,b.csv,NA,NA,NA\n",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(sheet, tmp_path, content):
    first, second = sheet(content)
    assert (first.slide, first.patient, first.cells_microns_per_unit) == ("010", "../x", 0.5)
    assert first.cells == tmp_path / "50% run" / "d" / "a.csv"
    assert (second.slide, second.patient, second.exclude, second.annotations) == (
        "NA",
        "é",
        None,
        None,
    )


def test_all_problems_come_at_once(sheet):
    with pytest.raises(InputError) as error:
        sheet(
            "slide,patient,cells,anotations,cells_microns_per_unit\n"
            "a,p,a.csv\na,p,b.csv\nb,,c.csv\nc,p\nd,p,a.csv\ne,p,e.csv,,0\n,p,f.csv\n"
            'g,p,g.csv,,"1,000"\n'
        )
    for said in (
        "Did you mean 'annotations'",
        "line 3: the slide 'a' is also on line 2",
        "line 4: it needs a `patient`",
        "line 5: it needs a file",
        "line 6: line 2 has the same patient and cells",
        "line 7: `cells_microns_per_unit` '0' should be greater than 0",
        "line 8: `slide` is empty",
        "line 9: `cells_microns_per_unit` '1,000'",
    ):
        assert said in str(error.value)


def test_patients_may_come_from_the_cells_and_excluded_rows_need_nothing(sheet):
    rows = sheet("slide,cells,exclude\na,a.csv,\nb,,folded\n", cells={"patient": "id"})
    assert [(row.patient, row.exclude) for row in rows] == [(None, None), (None, "folded")]


@pytest.mark.parametrize(
    ("content", "said"),
    [("", "is empty"), ("slide,cells\n", "no slides"), ("id,cells\na,b\n", "column `slide`")],
)
def test_a_sheet_with_nothing_to_run(sheet, content, said):
    with pytest.raises(InputError, match=said):
        sheet(content)
