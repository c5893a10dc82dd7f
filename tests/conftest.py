import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real cohorts and R's results."""
    if not os.environ.get("TILSCAPE_DATA"):
        pytest.skip("TILSCAPE_DATA is not set")
    return Path(os.environ["TILSCAPE_DATA"]).resolve()
