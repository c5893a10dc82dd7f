"""Settings under `inform`."""

from collections.abc import Collection, Sequence

from pydantic import Field, field_validator

from tilscape.base.errors import InputError, listing, suggestion
from tilscape.config.imaging import ImagingSettings
from tilscape.config.label_map import LabelMapSettings
from tilscape.config.section import Section


class InformSettings(Section):
    components: tuple[str, ...] | None = Field(
        None,
        min_length=1,
        description="What to measure the tumor against: classes of a label map or an infrared "
        "model, or cell types. Default: the classes other than tumor or, if there are none, "
        "stroma and each immune type.",
    )
    radius_um: float = Field(
        600, ge=10, le=5000, description="Radius within which a component's share (N) is taken."
    )
    min_tumor_share: float = Field(
        0.05, ge=0, le=1, description="Leave out ROIs in which less of the tissue is tumor."
    )
    cell_pixel_um: float = Field(
        3.3, ge=0.5, le=100, description="Pixel size of the map that is made from cells."
    )

    @field_validator("components")
    @classmethod
    def _components_are_distinct(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if names and "tumor" in names:
            raise ValueError("`tumor` is what distances are measured from, and is no component.")
        if names and len(set(names)) < len(names):
            raise ValueError("a component is listed twice.")
        return names

    def components_of(
        self,
        label_map: LabelMapSettings,
        cell_types: Collection[str],
        immune: Sequence[str],
        imaging: ImagingSettings | None = None,
    ) -> tuple[str, ...]:
        """The components that are analysed, each in turn."""
        classes = [*label_map.classes]
        if imaging and imaging.stain == "infrared":
            # Without the training settings only the model knows its classes.
            classes += imaging.training.classes or self.components or ()
        known = [*classes, *cell_types]
        for name in self.components or ():
            if name not in known:
                raise InputError(
                    f"inform.components: {name!r} is neither a tissue class nor a cell type."
                    f"{suggestion(name, known)} There are: {listing(known) or 'none'}."
                )
        of_maps = tuple(name for name in dict.fromkeys(classes) if name != "tumor")
        of_cells = ("stroma", *immune) if "stroma" in cell_types else tuple(immune)
        if not (components := self.components or of_maps or of_cells):
            raise InputError(
                "INFORM has nothing to measure the tumor against. Add a class such as stroma to "
                "label_map.classes or cell_types, or name an infrared model's classes in "
                "inform.components."
            )
        return components
