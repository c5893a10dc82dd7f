import pandas as pd
import pytest

from tilscape.config.load import load_config
from tilscape.config.sheet import read_sheet
from tilscape.io.ingest import read_slide
from tilscape.simulate.whole_slides import write_whole_slides


def test_the_written_cohort_reads_back_with_its_true_density(tmp_path):
    config = load_config(write_whole_slides(tmp_path, patients=2, seed=0))
    truth = pd.read_csv(tmp_path / "truth.csv").set_index("patient")
    for row in read_sheet(config):
        (roi,) = read_slide(row, config).rois
        expected = truth.loc[row.patient, ["kappa_per_um2", "mu"]].prod() * roi.tissue.area
        assert roi.cells.types["cd8"].sum() == pytest.approx(expected, rel=0.2)
        assert roi.regions.front.area > 0


def test_a_larger_cohort_starts_with_the_same_slides(tmp_path):
    for patients in (1, 2):
        write_whole_slides(tmp_path / str(patients), patients, seed=4)
    first, second = (tmp_path / name / "cells/P0001.parquet" for name in "12")
    assert first.read_bytes() == second.read_bytes()
