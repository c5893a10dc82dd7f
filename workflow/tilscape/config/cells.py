"""How to read cell tables and type their cells."""

from typing import Literal

from pydantic import Field

from tilscape.config.section import Section


class CellSettings(Section):
    x: str | None = Field(None, description="Column of x coordinates.")
    y: str | None = Field(None, description="Column of y coordinates.")
    type: str | None = Field(None, description="Column of cell labels.")
    roi: str | None = Field(None, description="Column naming the core or field of each cell.")
    patient: str | None = Field(None, description="Column of patient ids, for a file of many.")
    microns_per_unit: float | None = Field(
        None, gt=0, le=1e6, description="µm in one unit of x and y. Never guessed."
    )
    ignore: tuple[str, ...] = Field((), description="Labels of objects that are not cells.")


class Threshold(Section):
    min: float | None = Field(None, description="Smallest value that matches.")
    max: float | None = Field(None, description="Largest value that matches.")


CellType = Literal["rest", "all"] | tuple[str, ...] | dict[str, tuple[str, ...] | Threshold]


class RoiSettings(Section):
    min_cells: int = Field(0, ge=0, description="Leave out ROIs with fewer cells.")
    min_tumor_cells: int = Field(0, ge=0, description="Leave out ROIs with fewer tumor cells.")
