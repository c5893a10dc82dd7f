import json

import pandas as pd
import pytest

from tilscape.cohort.validation.metrics import EXTERNAL, interval
from tilscape.stats.contingency import cochran_armitage
from tilscape.stats.regression import ChiSquare
from tilscape.stats.roc import area_under_roc


@pytest.fixture(scope="module")
def colon(data):
    return pd.read_csv(data / "expected/outcomes/colon.csv")


@pytest.fixture(scope="module")
def expected(data):
    return json.loads((data / "expected/outcomes/expected.json").read_text())


def test_area_and_delong_interval_match_proc(colon, expected):
    rows, wanted = colon.dropna(), expected["roc_nodes_for_status_delong"]
    area = area_under_roc(rows["nodes"].to_numpy(), rows["status"].to_numpy() == 1)
    assert interval(area, EXTERNAL) == pytest.approx([wanted["auc"], *wanted["interval"]], abs=1e-9)


def test_extended_cochran_armitage_matches_coin(colon, expected):
    wanted = expected["extended_cochran_armitage_rx_by_extent"]
    statistic = cochran_armitage(pd.crosstab(colon["rx"], colon["extent"]).to_numpy())
    assert statistic == pytest.approx(wanted["chi2"], abs=1e-9)
    assert ChiSquare(statistic, 2).p == pytest.approx(wanted["p"], abs=1e-9)
