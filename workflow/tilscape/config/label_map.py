"""Settings under `label_map`."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from tilscape.config.section import Section

# Of a grid that INFORM works on. A whole 75 × 25 mm glass slide is 172 million at 3.3 µm.
MOST_GRID_PIXELS = 200_000_000


def _as_list(codes: Any) -> Any:
    return [codes] if isinstance(codes, str | int) else codes


Codes = Annotated[
    tuple[int, ...], BeforeValidator(_as_list, json_schema_input_type=int | tuple[int, ...])
]


class LabelMapSettings(Section):
    classes: dict[str, Codes] = Field(
        {},
        description="Each tissue class with its pixel values, as in `{tumor: [1], stroma: [2]}`. "
        "`tumor` is required. Values not listed here or in `background` are other tissue.",
    )
    background: Codes = Field((0,), description="Pixel values that are not tissue.")
    microns_per_unit: float | None = Field(
        None, gt=0, le=1000, description="µm across one pixel of the files. Never guessed."
    )
    pixel_um: float = Field(
        3.3, ge=0.25, le=100, description="Pixel size to which every label map is resampled."
    )

    @model_validator(mode="after")
    def _classes_are_distinct(self) -> Self:
        if self.classes and "tumor" not in self.classes:
            raise ValueError("classes must include `tumor`, from which distances are measured.")
        for name, codes in self.classes.items():
            if not codes:
                raise ValueError(f"class {name!r} has no pixel value.")
            if both := set(codes) & set(self.background):
                raise ValueError(
                    f"{min(both)} is both {name!r} and background. Set `background` to the values "
                    "that are not tissue, or to [] if there are none."
                )
            if name != "tumor" and (both := set(codes) & set(self.classes["tumor"])):
                raise ValueError(f"{min(both)} cannot be both tumor and {name!r}.")
        return self
