"""ROIs that cannot be measured stop no method, and change no other patient's values."""

import pandas as pd
import pytest

from tests.layouts import roi_of
from tests.point_patterns import AWKWARD
from tilscape.features.apply import analyse
from tilscape.features.registry import METHODS
from tilscape.simulate.cohort import cohort_config, simulate_patient


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_the_cohort_goes_on(method):
    sound, config = simulate_patient(1, seed=0).rois()[:1], cohort_config()
    awkward = [roi_of(key=(name, name, "r"), **layout) for name, layout in AWKWARD.items()]
    features = analyse(method, sound + awkward, config)["features"].set_index("patient")
    assert set(features.index) == {"P00001", *AWKWARD}
    assert (features["value"].isna() == (features["reason"] != "")).all()
    assert features.loc["no cells", "value"].fillna(0).eq(0).all()
    alone = analyse(method, sound, config)["features"].set_index("patient")
    pd.testing.assert_frame_equal(features.loc[["P00001"]], alone)
