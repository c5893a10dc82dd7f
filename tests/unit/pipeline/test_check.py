import pytest

from tests.cell_files import lattice, write
from tilscape.pipeline import check_slides
from tilscape.pipeline.check import check_config

CONFIG = """\
cells: {microns_per_unit: 1}
cell_types: {tumor: [tumor], stroma: rest, cd8: [CD8+]}
immune: [cd8]
clinical: {file: clinical.csv, time_unit: years}
outcomes:
  os: {time: time, event: status, event_values: ["1:DECEASED"]}
"""


@pytest.fixture
def check(tmp_path):
    for name in "abc":
        write(tmp_path / f"{name}.csv", lattice().to_csv(index=False))
    write(tmp_path / "slides.tsv", "slide,patient,cells\na,01,a.csv\nb,02,b.csv\nc,03,c.csv\n")
    rows = "01,1,1:DECEASED\n02,2,0:LIVING\n3,3,[Not Available]\n"
    write(tmp_path / "clinical.csv", "patient,time,status\n" + rows)
    return lambda text=CONFIG, **k: check_config(write(tmp_path / "config.yaml", text), **k)


def test_a_sound_cohort_shows_its_labels_events_and_unmatched_patients(check):
    found = check()
    assert not found.problems
    for said in ("75  'CD8+' -> cd8", "events: '1:DECEASED' (1)", "missing: 1", "'03' and '3'"):
        assert said in found.text()


def test_every_problem_comes_at_once_by_file(check, tmp_path):
    (tmp_path / "a.csv").rename(tmp_path / "A.csv")
    write(tmp_path / "b.csv", "x,y,type\n1,left,tumor\n")
    found = check(CONFIG.replace("CD8+", "CD8").replace("time: time", "time: tme") + "sede: 1\n")
    assert found.count == 5
    for said in (
        "config.yaml:\n  - sede: unknown key. Did you mean 'seed'?",
        "Did you mean 'CD8+'?",
        "a.csv:\n  - It does not exist. Did you mean 'A.csv'?",
        "b.csv:\n  - column 'y', line 2: 'left' is not a number.",
        "Did you mean 'time'?",
    ):
        assert said in found.text()


def test_one_fault_in_many_files_is_told_once(check):
    text = check(CONFIG.replace("{microns_per_unit: 1}", "{}")).text()
    assert text.count("does not give its coordinates") == 1 and "The same in 2 more" in text


def test_files_are_looked_for_even_if_the_keys_for_reading_them_are_wrong(check, tmp_path):
    (tmp_path / "a.csv").unlink()
    text = check(CONFIG.replace("microns_per_unit", "micron_per_unit")).text()
    assert "Did you mean 'microns_per_unit'" in text and "does not exist" in text


def test_no_patient_in_common_and_an_impossible_analysis(check, tmp_path):
    write(tmp_path / "clinical.csv", "patient,time,status\nz,1,1:DECEASED\n")
    text = check(CONFIG.replace("tumor: [tumor], ", "") + "analyses: [tipc]\n").text()
    assert "None of its patients" in text and "tipc needs `cell_types.tumor`" in text


def test_past_its_budget_it_reads_headers_and_says_so(check, tmp_path, monkeypatch):
    monkeypatch.setattr(check_slides, "READ_MB", 0)
    write(tmp_path / "b.csv", "u,v,type\n1,2,tumor\n")
    write(tmp_path / "c.csv", "x,y,type\n1,left,tumor\n")
    assert check().count == 1 and "only the headers" in check().text()
    assert check(every=True).count == 2


@pytest.mark.parametrize(
    ("named", "said"),
    [
        ("feature: subtypes", "feature 'subtypes'. Did you mean 'subtype'?"),
        ("feature: nearest_tumour_um", "Did you mean 'nearest_tumor_um'?"),
        ("feature: morisita_horn_tumor_5um", "feature 'morisita_horn_tumor_5um'"),
        ("feature: subtype, method: baselines", "feature 'subtype'"),
        ("feature: subtype, cell_type: CD8", "cell_type 'CD8'. Did you mean 'cd8'?"),
        ("feature: subtype, cell_type: cd8", "No problems"),
        ("feature: interaction_um, cell_type: stroma", "No problems"),
        ("feature: dentil components", "No problems"),
    ],
)
def test_a_primary_test_must_be_one_that_will_be_run(check, named, said):
    assert said in check(CONFIG + f"evidence: {{primary: [{{outcome: os, {named}}}]}}").text()


def test_a_results_folder_that_a_run_would_refuse_and_nothing_is_made(check, tmp_path):
    write(tmp_path / "mine/report.html", "mine")
    write(tmp_path / "out/tables/clinical.csv", (tmp_path / "clinical.csv").read_text())
    assert not check().problems
    before = sorted(tmp_path.rglob("*"))
    assert "already holds report.html" in check(CONFIG + "results_dir: mine").text()
    assert "cannot be made" in check(CONFIG + "results_dir: a.csv/out").text()
    inside = CONFIG.replace("clinical.csv", "out/tables/clinical.csv") + "results_dir: out"
    assert "a run would overwrite it" in check(inside).text()
    assert sorted(tmp_path.rglob("*")) == before and not (tmp_path / "results").exists()


def test_a_blank_left_in_a_draft_is_called_that(check):
    assert "replace FILL_IN" in check(CONFIG.replace("unit: 1", "unit: FILL_IN")).text()
