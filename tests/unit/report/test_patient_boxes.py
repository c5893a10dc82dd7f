import numpy as np
import pandas as pd

from tilscape.report.figures.patients import boxes_by_patient


def test_patients_are_in_order_of_density_with_their_own_medians():
    rows = pd.DataFrame({"patient": ["010", "010", "010", "NA"], "n": [1, 2, 9, 7]})
    density = pd.Series({"010": 50.0, "NA": 5.0, "empty": 0.0})
    (axes,) = boxes_by_patient(rows, {"n": "Cells"}, density).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["empty", "NA", "010"]
    medians = [line.mean(axis=0).round(9).tolist() for line in axes.collections[-1].get_segments()]
    assert medians == [[1, 7], [2, 2]]


def test_a_large_cohort_is_pooled_into_few_boxes():
    density = pd.Series(np.arange(1.0, 1001), [f"p{i}" for i in range(1000)])
    rows = density.rename_axis("patient").reset_index(name="n")
    (axes,) = boxes_by_patient(rows, {"n": "Cells"}, density, log=True).axes
    assert axes.lines[0].get_ydata().tolist() == list(range(3, 1000, 5))


def test_a_zero_stays_on_a_logarithmic_axis():
    density = pd.Series([0.0, 4, 30, 800, 9000], list("abcde"))
    rows = density.rename_axis("patient").reset_index(name="n")
    (axes,) = boxes_by_patient(rows, {"n": "Cells"}, density, log=True).axes
    assert axes.get_yscale() == "symlog"
    assert axes.lines[0].get_ydata().tolist() == density.tolist()
