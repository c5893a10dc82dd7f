"""Settings under `regions`."""

from pydantic import Field

from tilscape.config.section import Section

CLOSING_UM, FRONT_UM = 40.0, 250.0
USUAL_LABELS = {
    "tissue": ("Tissue", "tissue"),
    "tumor": ("Tumor", "tumor", "Tumour", "tumour"),
    "normal": ("Normal", "normal"),
    "exclude": ("Exclude", "exclude"),
}


class NumberedLayer(Section):
    layer: int = Field(ge=1, description="The layer's number in an Aperio or HALO file, from 1.")

    def __str__(self) -> str:
        return f"{{layer: {self.layer}}}"


Labels = tuple[str | NumberedLayer, ...]


class RegionSettings(Section):
    microns_per_unit: float | None = Field(
        None,
        gt=0,
        le=1e6,
        description="µm in one unit of the annotations, which is nearly always a pixel. "
        "Required unless the file states it, as Aperio's do. Never guessed.",
    )
    tissue: Labels = Field(
        (),
        description="Labels, or `{layer: N}`, of the tissue's outlines. If none of `tissue`, "
        "`tumor`, `normal` and `exclude` is set, each takes the outlines of its own name.",
    )
    tumor: Labels = Field((), description="Labels or layers of tumor.")
    normal: Labels = Field((), description="Labels or layers of normal tissue.")
    exclude: Labels = Field((), description="Labels or layers of areas to leave out.")
    unused: tuple[str, ...] = Field(
        (), description="Labels that resemble a configured one but are not a misspelling of it."
    )
    closing_um: float = Field(
        CLOSING_UM,
        ge=5,
        le=2000,
        description="Radius of the closing that finds tissue and tumor from cells: "
        "a gap that holds a disc of this radius is left out.",
    )
    front_um: float = Field(
        FRONT_UM,
        ge=10,
        le=5000,
        description="How far the invasive front reaches on each side of the tumor's edge.",
    )

    @property
    def configured(self) -> dict[str, tuple[str, ...]]:
        """The labels given for each role that has any, with a layer written `{layer: 2}`."""
        given = {role: tuple(map(str, getattr(self, role))) for role in USUAL_LABELS}
        return {role: labels for role, labels in given.items() if labels}
