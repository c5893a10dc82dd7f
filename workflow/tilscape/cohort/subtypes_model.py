"""The part of a frozen model that assigns TIPC subtypes. Reading it needs only pydantic."""

from typing import Self

from pydantic import Field, model_validator

from tilscape.config.section import Section

PROFILE_LENGTH = 30


class FrozenSubtype(Section):
    subtype: int = Field(ge=1)
    name: str
    outlier: bool
    reference: bool
    profiles: tuple[tuple[float, ...], ...] = Field(
        min_length=1, description="Its patients' z-scores, without ids, in order of value."
    )


class SubtypeModel(Section):
    """The subtypes of one cell type and partner."""

    cell_type: str
    partner: str
    hex_um: float = Field(gt=0)
    k_stable: int
    k_paper: int
    supported: bool
    means: tuple[float, ...] = Field(description="Of the six fractions on each grid in turn.")
    deviations: tuple[float, ...] = Field(description="Zero marks a fraction that is not used.")
    neighbours: int = Field(ge=1)
    far_distance: float = Field(
        ge=0, description="The farthest that a training patient is from the nearest other one."
    )
    subtypes: tuple[FrozenSubtype, ...] = Field(min_length=2)

    @property
    def k(self) -> int:
        return len(self.subtypes)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if {len(self.means), len(self.deviations)} != {PROFILE_LENGTH}:
            raise ValueError(f"means and deviations need {PROFILE_LENGTH} values each.")
        used = sum(deviation > 0 for deviation in self.deviations)
        if any(len(profile) != used for subtype in self.subtypes for profile in subtype.profiles):
            raise ValueError(f"each profile needs {used} values, one for each positive deviation.")
        if [subtype.subtype for subtype in self.subtypes] != list(range(1, self.k + 1)):
            raise ValueError("subtypes must be numbered in order from 1.")
        return self
