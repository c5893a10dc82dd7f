"""The slide sheet: a row a slide."""

import csv

from pydantic import Field

from tilscape.base.text import read_text
from tilscape.config.root import Config
from tilscape.config.section import Section, UserPath


class SheetRow(Section):
    slide: str = Field(min_length=1, description="The slide's id.")
    patient: str | None = Field(None, description="The patient, unless `cells.patient` is set.")
    cells: UserPath | None = Field(None, description="The cell table.")
    label_map: UserPath | None = Field(None, description="An image of tissue classes.")
    image: UserPath | None = Field(None, description="A slide image or infrared cube.")
    annotations: UserPath | None = Field(None, description="Outlines of regions.")
    exclude: str | None = Field(None, description="A reason to leave the slide out.")
    cells_microns_per_unit: float | None = Field(None, gt=0, description="Scale of `cells`.")
    label_map_microns_per_unit: float | None = Field(
        None, gt=0, description="Pixel size of `label_map`."
    )
    image_microns_per_unit: float | None = Field(None, gt=0, description="Pixel size of `image`.")
    annotations_microns_per_unit: float | None = Field(
        None, gt=0, description="Scale of `annotations`."
    )


def read_sheet(config: Config) -> tuple[SheetRow, ...]:
    """The sheet's rows in order of slide id, with paths starting at the config's folder."""
    rows = csv.DictReader(read_text(config.slides).splitlines(), delimiter="\t")
    context = {"folder": config.folder}
    read = [
        SheetRow.model_validate({k: v for k, v in r.items() if v}, context=context) for r in rows
    ]
    return tuple(sorted(read, key=lambda row: row.slide))
