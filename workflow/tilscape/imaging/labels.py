"""What users give `tilscape train`: a sheet of images, each with labelled points or a mask."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import Field, ValidationError

from tilscape.base.errors import InputError, listing
from tilscape.base.grid import read_grid
from tilscape.base.header import column_position, name_key
from tilscape.base.text import require_file
from tilscape.config.imaging import TrainingSettings
from tilscape.config.section import Section, UserPath

Role = Literal["train", "calibration", "test"]


class LabelledImage(Section):
    image: UserPath
    labels: UserPath
    patient: str
    array: str = ""
    role: Role | None = None
    microns_per_unit: float | None = Field(None, gt=0)


class Point(Section):
    x: float
    y: float
    name: str = Field(alias="class")


R = TypeVar("R", bound=Section)


def _read_rows(path: Path, kind: type[R], folder: Path) -> Iterator[R]:
    """A table's rows as records. Columns that are no field of the record are passed over."""
    fields = {field.alias or name: field for name, field in kind.model_fields.items()}
    table = read_grid(path, fields)
    present = set(map(name_key, table.names))
    wanted = [name for name, field in fields.items() if field.is_required() or name in present]
    columns = {name: column_position(table.names, name, path) for name in wanted}
    for line, row in table.rows:
        given = {name: row[i] for name, i in columns.items() if i < len(row) and row[i]}
        for name in given.keys() & {"x", "y", "microns_per_unit"} if table.delimiter == ";" else ():
            given[name] = given[name].replace(",", ".")
        try:
            yield kind.model_validate(given, context={"folder": folder})
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{path}, line {line}, {first['loc'][0]}: {first['msg']}.") from None


def read_training_sheet(settings: TrainingSettings, folder: Path) -> list[LabelledImage]:
    """The sheet's rows, in an order of their own. Relative paths start at `folder`."""
    if settings.sheet is None:
        raise InputError(
            "Set imaging.training.sheet to a table with the columns image, labels and patient."
        )
    rows = list(_read_rows(settings.sheet, LabelledImage, folder))
    if not rows:
        raise InputError(f"{settings.sheet} lists no images.")
    seen = set()
    for row in rows:
        require_file(row.image, math.inf)
        require_file(row.labels, math.inf)
        if row.image in seen:
            raise InputError(f"{settings.sheet} lists {row.image} twice. Give an image one row.")
        seen.add(row.image)
    return sorted(rows, key=lambda row: (row.patient, row.image))


def read_points(path: Path) -> list[Point]:
    """Labelled points in the image's own pixels, such as QuPath's counting tool saves."""
    return sorted(_read_rows(path, Point, path.parent), key=lambda p: (p.y, p.x, p.name))


def is_mask(path: Path) -> bool:
    return path.suffix.lower() in (".png", ".tif", ".tiff")


def read_mask(path: Path, size: tuple[int, int], classes: dict[str, int]) -> NDArray:
    """A mask's values. It must have the width and height of its image."""
    if not classes:
        raise InputError(
            f"{path}: say what its values mean in imaging.training.classes, as in "
            "{tumor: 1, lymphocyte: 2}."
        )
    try:
        with Image.open(path, formats=["PNG", "TIFF"]) as mask:
            if mask.size != size or len(mask.getbands()) > 1:
                raise InputError(
                    f"{path} is {mask.width} × {mask.height} in mode {mask.mode}. A mask has one "
                    f"channel and its image's size, here {size[0]} × {size[1]}."
                )
            return np.asarray(mask)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as a PNG or TIFF mask ({error}).") from error


def require_classes(counts: dict[str, int], what: str, least: int = 5) -> None:
    """Refuse to learn from fewer than two classes, or from a class with next to no examples."""
    if len(counts) < 2 or min(counts.values()) < least:
        found = listing(f"{name}: {n}" for name, n in counts.items()) or "none"
        raise InputError(
            f"Training needs two or more classes, each with at least {least} {what}. Found: "
            f"{found}. Label more, or check imaging.training.classes and the pixel size."
        )
