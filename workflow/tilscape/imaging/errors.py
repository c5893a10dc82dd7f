"""Refusals that slides and cubes share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilscape.base.errors import InputError


@contextmanager
def imaging_extra() -> Iterator[None]:
    """Around imports that need the `imaging` extra: say how to get it if it is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"Images need the imaging extra, and {error.name} is not installed. "
            'In the tilscape source folder, run: pip install ".[imaging]"'
        ) from error


def no_pixel_size(path: Path) -> InputError:
    return InputError(
        f"{path} does not state its pixel size. Set imaging.microns_per_unit, or give it in the "
        "sheet (image_microns_per_unit; in a training sheet, microns_per_unit)."
    )
