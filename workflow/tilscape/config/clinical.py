"""How to read the clinical table."""

from typing import Literal

from pydantic import Field

from tilscape.config.section import Section, UserPath

TimeUnit = Literal["days", "weeks", "months", "years"]


class ClinicalSettings(Section):
    file: UserPath = Field(description="The clinical table.")
    patient: str = Field("patient", description="Column of patient ids.")
    time_unit: TimeUnit | None = Field(None, description="Unit of times and horizons.")
    missing: tuple[str, ...] = Field((), description="Further values that mean missing.")
