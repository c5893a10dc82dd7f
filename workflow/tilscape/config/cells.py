"""How to read cell tables and type their cells."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tilscape.config.section import Section


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Names = Annotated[
    tuple[str, ...], BeforeValidator(_as_list, json_schema_input_type=str | tuple[str, ...])
]


class CellSettings(Section):
    x: Names = Field(
        (),
        max_length=2,
        description="Column of x coordinates, or the two columns of a box's edges. "
        "Default: that of the recognised format.",
    )
    y: Names = Field((), max_length=2, description="Column of y coordinates, as for `x`.")
    type: str | None = Field(
        None, description="Column of cell labels. Default: that of the recognised format."
    )
    roi: Names | None = Field(
        None,
        description="Column, or list of columns, naming the core or field of each cell. Default: "
        "the recognised format's column of images. With `[]` a file is one ROI.",
    )
    patient: str | None = Field(
        None, description="Column of patient ids, for a file of many. It overrides the sheet's."
    )
    microns_per_unit: float | None = Field(
        None,
        gt=0,
        le=1e6,
        description="µm in one unit of x and y. Required unless the file states its unit; "
        "never guessed.",
    )
    ignore: tuple[str, ...] | dict[str, tuple[str, ...]] = Field(
        (),
        description="Labels of objects that are not cells, or such labels by column, as in "
        "`{Tissue Category: [Background]}`.",
    )
    may_be_absent: tuple[str, ...] = Field(
        (),
        description="Labels, or whole cell types, that may match no cell in the cohort. Any other "
        "that matches none stops the run, as it is probably misspelt.",
    )
    nuclear_area: str | None = Field(
        None,
        description="Column of nuclear areas: in µm² if its name says so, else in squared units "
        "of x and y. Default: that of the recognised format.",
    )
    id: Names = Field(
        (),
        description="Column, or list of columns, by which the sheet's `cell_labels` table is "
        "joined. Default: the recognised format's cell id.",
    )
    labels_id: Names = Field(
        (),
        description="The same id in the `cell_labels` table. Default: the same names, or else "
        "its first column.",
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="The decimal mark. Needed only if a table leaves `1,234` in doubt."
    )

    @model_validator(mode="after")
    def _both_axes(self) -> Self:
        if len(self.x) != len(self.y) or not set(self.x).isdisjoint(self.y):
            raise ValueError("set both `x` and `y`, to different columns, or neither.")
        return self


class Threshold(Section):
    min: float | None = Field(None, description="Smallest value that matches.")
    max: float | None = Field(None, description="Largest value that matches.")

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("a threshold needs `min`, `max` or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`.")
        return self

    def __str__(self) -> str:
        bounds = ((sign, v) for sign, v in (("≥", self.min), ("≤", self.max)) if v is not None)
        return ", ".join(f"{sign} {value:.15g}" for sign, value in bounds)


Labels = Annotated[tuple[str, ...], Field(min_length=1)]
CellType = (
    Literal["rest", "all"] | Labels | Annotated[dict[str, Labels | Threshold], Field(min_length=1)]
)


class RoiSettings(Section):
    min_cells: int = Field(0, ge=0, description="Leave out ROIs with fewer cells.")
    min_tumor_cells: int = Field(0, ge=0, description="Leave out ROIs with fewer tumor cells.")
    min_spacing_um: float = Field(
        2, ge=0, description="A median distance between neighbours below this is a wrong scale."
    )
    max_spacing_um: float = Field(
        30, gt=0, description="So is one above this, unless the files hold only immune cells."
    )
