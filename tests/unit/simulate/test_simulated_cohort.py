import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.spatial import KDTree

from tilscape.base.errors import InputError
from tilscape.cli.simulate import Kind, simulate
from tilscape.config.load import load_config
from tilscape.config.sheet import read_sheet
from tilscape.io.ingest import read_slide
from tilscape.simulate.cohort import simulate_patient, write_cohort
from tilscape.simulate.outcomes import simulate_record
from tilscape.simulate.recipe import load_recipe


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_files_are_read_back_as_the_patients_in_memory(tmp_path):
    config = load_config(write_cohort(tmp_path, 2, seed=3))
    patient = simulate_patient(2, seed=3)
    read = read_slide(read_sheet(config)[1], config).rois
    for from_file, in_memory in zip(read, patient.rois(), strict=True):
        assert from_file.key == in_memory.key
        assert from_file.cells.xy_um == pytest.approx(in_memory.cells.xy_um)
        assert (from_file.cells.types["cd8"] == in_memory.cells.types["cd8"]).all()
    assert pd.read_csv(tmp_path / "truth.csv")["pattern"][1] == patient.pattern
    assert pd.read_csv(tmp_path / "clinical.csv").iloc[1].to_dict() == patient.clinical


def test_tissue_depends_on_the_seed_and_number_alone(tmp_path):
    cohorts = {"few": (2, 1, False), "null": (3, 1, True), "other": (2, 2, False)}
    few, null, other = (
        contents(write_cohort(tmp_path / name, *how).parent)["cells/P00002.csv"]
        for name, how in cohorts.items()
    )
    assert few == null != other


def test_cores_are_like_tissue():
    patients = [simulate_patient(number, seed=0) for number in range(1, 61)]
    cells = [sum(len(core.xy_um) for core in p.cores.values()) for p in patients]
    assert np.mean(cells) == pytest.approx(5500, rel=0.1)
    assert {p.pattern for p in patients} == set(load_recipe().patterns)
    for roi in patients[0].rois():
        xy_um, tumor = roi.cells.xy_um, roi.cells.types["tumor"]
        spacing_um = KDTree(xy_um).query(xy_um, 2)[0][:, 1]
        assert spacing_um.min() > 1
        assert 6 < np.median(spacing_um) < 12
        assert shapely.contains_xy(roi.annotations.tumor, xy_um[tumor]).mean() > 0.85


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "clinical.csv").write_text("mine")
    for kind in Kind:
        with pytest.raises(InputError, match="nothing is overwritten"):
            simulate(tmp_path, patients=1, kind=kind)
    assert contents(tmp_path) == {"clinical.csv": b"mine"}


def test_the_same_simulation_fills_gaps_and_another_is_refused(tmp_path):
    write_cohort(tmp_path, 2, seed=1)
    (tmp_path / "clinical.csv").write_text("edited")
    before = contents(tmp_path)
    (tmp_path / "cells/P00002.csv").unlink()
    write_cohort(tmp_path, 2, seed=1)
    with pytest.raises(InputError, match="another cohort"):
        write_cohort(tmp_path, 2, seed=2)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("driver", "by_pattern", "by_density"),
    [("patterns", True, False), ("density", False, True), ("nothing", False, False)],
)
def test_outcomes_follow_their_driver_and_nothing_else(driver, by_pattern, by_density):
    recipe, rng = load_recipe(), np.random.default_rng(0)

    def rates(name, per_mm2):
        pattern = recipe.patterns[name]
        rows = pd.DataFrame(
            simulate_record(pattern, per_mm2, driver, recipe, rng) for _ in range(1500)
        )
        assert (rows["years_to_relapse"] <= rows["years"]).all()
        alive, responds = rows["status"] != "died of cancer", rows["recist"].isin(["PR", "CR"])
        return np.array([alive.mean(), responds.mean()])

    cold = rates("cold, tumor-rich", 50)
    assert (abs(rates("hot and disperse", 50) - cold) > 0.08).tolist() == [by_pattern] * 2
    assert (abs(rates("cold, tumor-rich", 800) - cold) > 0.08).tolist() == [by_density] * 2
