import datetime

import openpyxl
import pandas as pd
import pytest

from tests.cell_files import write
from tilscape.base.errors import InputError
from tilscape.config.clinical import ClinicalSettings
from tilscape.io.clinical import ClinicalTable, read_clinical


@pytest.fixture
def table(tmp_path):
    def read(content, **settings):
        return read_clinical(ClinicalSettings(file=write(tmp_path / "c.csv", content), **settings))

    return read


@pytest.mark.parametrize(
    "content",
    [
        "patient,time,site\nNA,2,b\n010,1.5,Côlon\n",
        "patient;time;site\r\n010;1,5;Côlon\r\n;;\r\nNA;2;b\r\n".encode("cp1252"),
        "patient\ttime\tsite\r\n010\t1.5\tCôlon\r\nNA\t2\tb\r\n".encode("utf-16"),
        "\ufeffTrial 7, arm A,,\n\n Patient ,time,site\n010, 1.5,Côlon \nNA,2,b\nSource: ours\n",
        "#Id\tTime\tSite\n#STRING\tNUMBER\tSTRING\npatient\ttime\tsite\n010\t1.5\tCôlon\nNA\t2\tb",
        '"","patient","time","site"\n"1","010",1.5,"Côlon"\n"2","NA",2,"b"\n',
    ],
)
def test_every_way_of_saving_gives_the_same_table(table, content):
    found = table(content)
    assert found.patients == ["010", "NA"]
    assert found.numbers("time").to_dict() == {"010": 1.5, "NA": 2}
    assert found.text("site").tolist() == ["Côlon", "b"]


def test_missing_values_of_r_spss_and_tcga(table):
    values = ["NA", ".", " ", "#NULL!", "[Not Available]", "nd", "999.0", "4"]
    rows = "".join(f"p{i},{value}\n" for i, value in enumerate(values))
    found = table(f"patient,v\n{rows}", missing=["nd", "999"])
    assert found.numbers("v").dropna().to_dict() == {"p7": 4}


def test_none_and_minus_are_levels_and_codes_can_be_by_column(table):
    found = table("patient,drug,age,ps\na,None,99,99\nb,-,50,1\n", missing={"ps": ["99"]})
    assert found.text("drug").tolist() == ["None", "-"]
    assert found.numbers("age").tolist() == [99, 50]
    assert found.numbers("ps").isna().tolist() == [True, False]


def test_a_patient_twice_is_listed_and_conflicts_are_refused(table):
    found = table("patient,time,sample\na,1,s1\nb,2,s2\na,1.0,s3\n")
    assert (found.repeated, found.numbers("time").tolist()) == (["a"], [1, 2])
    with pytest.raises(InputError, match="conflict in column 'sample': a"):
        found.text("sample")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("patient,time\na,1\nb,soon\n", r"line 3 \(patient 'b'\).*'soon' is not a number"),
        ("patient,time\na,inf\n", "infinite"),
        ("patient,tmie\na,1\n", "Did you mean 'tmie'"),
        ("patient,time,time\na,1,2\n", "2 columns named 'time'"),
        ("patient,time\n1,a,5\n", "line 2: 3 fields under a header of 2"),
        ("patient,age,time\na,5\n", "line 2: 2 fields under a header of 3"),
        ("patient,age,time\n,5,1\n", "line 2: the patient id is empty"),
        ('patient,time\na,"1\nb,2\nc,3"\n', "a quote opens"),
        ("id,time\na,1\n", r"no column 'patient' \(clinical.patient\)"),
        ("patient,time\n", "no patients"),
        ("patient;time\na;1.234\n", "clinical.decimal"),
        (b"\xd0\xcf\x11\xe0", "old or encrypted Excel"),
    ],
)
def test_refusals_name_the_cause(table, content, said):
    with pytest.raises(InputError, match=said):
        table(content).numbers("time")


def test_dates_take_their_order_from_the_table_or_the_config(table):
    doubtful = "patient,start\na,01/02/2020\n"
    with pytest.raises(InputError, match=r"clinical\.date_order"):
        table(doubtful).dates("start")
    assert table(doubtful, date_order="month_first").dates("start")["a"].month == 1
    assert table("patient,start,end\na,01/02/2020,25/03/2021\n").dates("start")["a"].month == 2


def test_a_workbook_keeps_padded_ids_and_dates(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in (
        ["Cohort"],
        [],
        ["patient", "start", "time"],
        [10, datetime.date(2020, 2, 1), 1.234],
    ):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "c.xlsx")
    found = read_clinical(ClinicalSettings(file=tmp_path / "c.xlsx"))
    assert found.dates("start").to_dict() == {"010": pd.Timestamp("2020-02-01")}
    assert found.numbers("time").tolist() == [1.234]
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read_clinical(ClinicalSettings(file=tmp_path / "c.xlsx", worksheet="data"))


def test_from_a_frame():
    found = ClinicalTable.from_frame(pd.DataFrame({"id": [2, 1], "event": [1.0, None]}), "id")
    assert found.text("event").fillna("?").to_dict() == {"1": "?", "2": "1"}
