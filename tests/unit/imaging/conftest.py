import pytest

pytest.importorskip("openslide", reason="the imaging extra is not installed")
