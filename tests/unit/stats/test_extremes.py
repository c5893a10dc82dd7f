import numpy as np
import pytest

from tilscape.stats.extremes import outer_fences


@pytest.mark.parametrize(
    ("values", "fences"),
    [
        ([1, 2, 3, 4, 500], (-4, 10)),
        ([0] * 20 + [11, 12, 13, 14, 500], (0, 20)),
        ([0] * 20 + [1] * 5, (0, 1)),
        ([7, 7], (7, 7)),
    ],
)
def test_fences_leave_what_varies(values, fences):
    assert outer_fences(np.array(values, float)) == fences
