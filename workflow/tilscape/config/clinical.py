"""How to read the clinical table."""

from typing import Literal

from pydantic import Field

from tilscape.config.section import Section, UserPath

TimeUnit = Literal["days", "weeks", "months", "years"]


class ClinicalSettings(Section):
    file: UserPath = Field(description="The clinical table: CSV, TSV or .xlsx.")
    patient: str = Field("patient", description="Column of patient ids.")
    time_unit: TimeUnit | None = Field(None, description="Unit of times and horizons.")
    missing: tuple[str, ...] | dict[str, tuple[str, ...]] = Field(
        (),
        description="Further values that mean missing: a list for every column, or a list by "
        "column, as in `{age: [999]}`.",
    )
    worksheet: str | None = Field(
        None, description="The workbook's sheet. Default: the first with the patient column."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="The decimal mark. Needed only if the table leaves `1,234` in doubt."
    )
    date_order: Literal["day_first", "month_first"] | None = Field(
        None, description="Needed only if the table leaves `01/02/2020` in doubt."
    )
