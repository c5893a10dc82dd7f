"""Settings under `associations`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from tilscape.base.errors import listing
from tilscape.config.outcomes import Levels, Values
from tilscape.config.section import Section


class AssociationSettings(Section):
    ordered: dict[str, Annotated[tuple[str, ...], Field(min_length=2)] | dict[str, Values]] = Field(
        {},
        description="Clinical columns to compare with subtypes, each with its values from low to "
        "high, as in `{grade: [1, 2, 3]}`, or its groups, as in `{stage: {early: [I, II], late: "
        "[III, IV]}}`. Covariates are compared without being listed.",
    )
    unordered: tuple[str, ...] = Field(
        (), description="Further columns to compare with subtypes, whose values have no order."
    )
    stages: tuple[str, ...] | None = Field(
        None,
        description="Columns across whose levels every feature is compared: from `ordered`, "
        "`unordered` or the categorical covariates. Default: one that is named `stage`.",
    )
    readers: tuple[str, ...] = Field(
        (), description="Columns of readers' grades, to compare with each other and with features."
    )
    grades: tuple[str, ...] = Field(
        (), description="The readers' grades from low to high. Default: they are numbers."
    )
    core_patients: int = Field(
        1000,
        ge=0,
        description="Agreement among a patient's ROIs is measured on a seeded sample of at most "
        "this many patients. 0 skips it.",
    )

    def levels_of(self, column: str) -> Levels:
        """The levels of a column under `ordered`, from low to high."""
        levels = self.ordered[column]
        return Levels(levels=levels if isinstance(levels, dict) else {v: (v,) for v in levels})

    @model_validator(mode="after")
    def _nothing_is_repeated(self) -> Self:
        lists = {
            "`ordered` and `unordered`": [*self.ordered, *self.unordered],
            "`stages`": [*(self.stages or ())],
            "`readers`": [*self.readers],
            "`grades`": [*self.grades],
        }
        for column, levels in self.ordered.items():
            groups = levels.values() if isinstance(levels, dict) else [levels]
            lists[f"`ordered.{column}`"] = [value for group in groups for value in group]
        for key, names in lists.items():
            if twice := sorted({name for name in names if names.count(name) > 1}):
                raise ValueError(f"{listing(twice)} is listed twice under {key}.")
        return self
