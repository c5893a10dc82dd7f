"""Settings under `tipc`."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from tilscape.base.errors import suggestion
from tilscape.config.section import Section

HexSide = Annotated[float, Field(ge=1, le=5000)]
MOST_SUBTYPES = 30


class TipcSettings(Section):
    hex_um: Literal["auto"] | HexSide = Field(
        "auto",
        description="The hexagon side, in µm, whose subtypes feed the models. `auto` takes the "
        "size with the most even categories and the least change between shifted grids.",
    )
    hex_sizes_um: tuple[HexSide, ...] = Field(
        (30, 35, 40, 45, 50),
        min_length=1,
        max_length=30,
        validate_default=True,
        description="Hexagon sides to count and cluster at, in µm. A number in `hex_um` is added.",
    )
    partners: tuple[str, ...] = Field(
        ("stroma",),
        min_length=1,
        description="The third cell type, beside immune and tumor cells: `stroma`, or another "
        "name under `cell_types`. Each is analysed in turn.",
    )
    k: Literal["stable", "paper"] | Annotated[int, Field(ge=2, le=MOST_SUBTYPES)] = Field(
        "stable",
        description="The number of subtypes that feeds the models: `stable` (highest mean "
        "silhouette), `paper` (delta area and mutual information) or a number.",
    )
    max_k: int = Field(
        10, ge=2, le=MOST_SUBTYPES, description="The most subtypes tried; fewer in a small cohort."
    )
    resamples: int = Field(50, ge=10, le=1000, description="Resamples in consensus clustering.")
    resample_share: float = Field(0.8, ge=0.5, lt=1, description="Share of patients in each.")
    linkage: Literal["average", "complete"] = Field(
        "average",
        description="Linkage that turns consensus into subtypes. The authors' package runs "
        "`average`; their paper says `complete`.",
    )
    min_subtype_patients: int = Field(5, ge=1, description="A smaller subtype is an outlier.")
    min_subtype_share: float = Field(
        0.03, ge=0, le=0.5, description="A subtype with a smaller share is an outlier too."
    )
    reference: str | None = Field(
        None,
        description="Name of the subtype that the others are compared with. Default: the one "
        "with the lowest mean immune density.",
    )
    neighbours: int = Field(
        10, ge=1, le=100, description="Training patients who vote on a new patient's subtype."
    )
    max_clustered: int = Field(
        2000,
        ge=100,
        le=15000,
        description="In a larger cohort, a seeded sample of this many patients is clustered and "
        "the rest are assigned by vote. Time and memory grow with its square.",
    )

    @field_validator("hex_sizes_um")
    @classmethod
    def _in_order(cls, sizes: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        chosen = info.data.get("hex_um", "auto")
        ordered = sorted({*sizes} if chosen == "auto" else {*sizes, chosen})
        if len({f"{size:g}" for size in ordered}) < len(ordered):
            raise ValueError("two sizes are the same to six digits. Keep one.")
        return tuple(ordered)

    @field_validator("partners")
    @classmethod
    def _distinct(cls, partners: tuple[str, ...]) -> tuple[str, ...]:
        if "tumor" in partners:
            raise ValueError("'tumor' has its own role and cannot be a partner.")
        return tuple(dict.fromkeys(partners))

    @model_validator(mode="after")
    def _k_is_tried(self) -> Self:
        if isinstance(self.k, int) and self.k > self.max_k:
            raise ValueError(f"k is {self.k} but max_k is {self.max_k}. Raise max_k.")
        return self

    def check_partners(self, cell_types: Collection[str]) -> None:
        """Refuse a partner that the config does not define."""
        for name in self.partners:
            if name != "stroma" and name not in cell_types:
                hint = suggestion(name, cell_types)
                raise ValueError(f"tipc.partners: {name!r} is not under cell_types.{hint}")
