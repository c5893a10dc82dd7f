"""What each kind of change reruns, and that the results then equal a fresh run's."""

import hashlib
import json
import os
import shutil

import pandas as pd
import pytest

from tests.projects import assert_same_results, editable_copy


def each_once(*rules):
    return dict.fromkeys(rules, 1)


AFTER_FEATURES = each_once("outcomes", "report")
COHORT = each_once("slide_qc", "gather_tipc", "gather_baselines", "features", "subtypes")
COHORT |= AFTER_FEATURES
BASELINES = {"baselines": 8} | each_once("gather_baselines", "features") | AFTER_FEATURES


def slide_jobs(count):
    return dict.fromkeys(["ingest", "tipc", "baselines"], count)


def test_a_moved_project_with_touched_files_reruns_nothing(finished):
    for path in finished.folder.rglob("*"):
        if not path.is_relative_to(finished.results):
            path.touch()
    assert finished.run() == {}


def test_a_series_of_changes_gives_the_tables_of_a_fresh_run(finished, tmp_path):
    sheet = finished.sheet
    gone, replaced = sheet.iloc[2], sheet.iloc[5]

    finished.write_sheet(sheet.drop(index=2))
    assert finished.run() == COHORT
    assert not any(gone["slide"] in name for name in finished.files())
    for path in [*finished.results.glob("tables/*.csv"), finished.results / "provenance.json"]:
        if path.stem not in ("patient_flow", "patient_list"):  # these list the clinical table too
            assert gone["slide"] not in path.read_text(), path

    added = pd.DataFrame([gone, gone]).assign(slide=["A new one", "zz"], patient=["A", "Z"])
    finished.write_sheet(pd.concat([sheet.iloc[:2], added, sheet.iloc[3:]]))
    assert finished.run() == slide_jobs(2) | COHORT

    cells = finished.folder / replaced["cells"]
    shutil.copyfile(finished.folder / sheet["cells"][0], cells)
    os.utime(cells, (0, 0))
    assert finished.run() == slide_jobs(1) | COHORT

    finished.configure(analyses=["tipc"], covariates={"age": "continuous"})
    assert finished.run() == each_once("features") | AFTER_FEATURES

    again = finished.copy(tmp_path / "again", fresh=True)
    again.write_sheet(again.sheet[::-1])
    again.run("--cores", 1)
    assert_same_results(finished, again)


def test_a_clinical_edit_reruns_no_slide_and_no_clustering(finished):
    path = finished.folder / "clinical.csv"
    pd.read_csv(path).assign(age=lambda table: table["age"][::-1].to_numpy()).to_csv(path)
    assert finished.planned() == AFTER_FEATURES


@pytest.mark.parametrize(
    ("settings", "jobs"),
    [
        ({"covariates": {"sex": "categorical"}}, AFTER_FEATURES),
        ({"outcomes": {"r": {"column": "recist", "positive": ["CR"]}}}, AFTER_FEATURES),
        ({"title": "another name"}, each_once("report")),
        ({"baselines": {"square_um": 60}}, BASELINES),
        ({"tipc": {"k": 2}}, each_once("features", "subtypes") | AFTER_FEATURES),
        (
            {"tipc": {"hex_sizes_um": [20]}},
            {"tipc": 8} | each_once("gather_tipc", "features", "subtypes") | AFTER_FEATURES,
        ),
    ],
)
def test_a_setting_reruns_what_follows_from_it(finished, settings, jobs):
    finished.configure(**settings)
    assert finished.planned() == jobs


def test_a_change_is_seen_without_snakemakes_records(finished):
    shutil.rmtree(finished.folder / ".snakemake")
    finished.configure(baselines={"square_um": 60})
    assert finished.planned() == BASELINES


def test_an_edit_to_imported_code_reruns_the_methods_that_use_it(finished, tmp_path):
    package, environment = editable_copy(tmp_path / "code")
    assert finished.planned(env=environment) == {}
    with (package / "geometry" / "edges.py").open("a") as file:
        file.write("EDITED = True\n")
    assert finished.planned(env=environment) == BASELINES


def test_a_deleted_result_is_made_again(finished):
    (finished.results / "tables" / "tests.csv").unlink()
    assert finished.planned() == AFTER_FEATURES


def test_provenance_has_what_a_reader_needs(small):
    record = json.loads((small.results / "provenance.json").read_text())
    for name in (*small.sheet["cells"], "clinical.csv", "slides.tsv"):
        digest = hashlib.sha256((small.folder / name).read_bytes()).hexdigest()
        assert record["input_sha256"][name] == digest
    assert record["packages"]["pandas"] == pd.__version__
    assert record["config"]["tipc"]["resamples"] == 50
    assert record["seed"] == 0
    assert str(small.folder) not in json.dumps(record)
