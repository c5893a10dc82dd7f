"""Spatial immune biomarkers from segmented tumor slides.

The names here are the documented API. They load when first used, so importing takes no time.
"""

import importlib
from typing import TYPE_CHECKING

from tilscape.base.errors import InputError

if TYPE_CHECKING:
    from tilscape.api.examples import example_cells
    from tilscape.api.measurements import Measurements, Picture
    from tilscape.api.sample import Sample, read

__version__ = "0.1.0"
__all__ = ["InputError", "Measurements", "Picture", "Sample", "example_cells", "read"]

_MODULES = {
    "example_cells": "examples",
    "Measurements": "measurements",
    "Picture": "measurements",
    "Sample": "sample",
    "read": "sample",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'tilscape' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tilscape.api.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
