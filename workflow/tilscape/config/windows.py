"""Settings under `windows`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tilscape.config.section import Section


class WindowSettings(Section):
    size_um: float = Field(500, ge=50, le=5000, description="Side of a square window.")
    step_um: float = Field(
        250, ge=10, le=5000, description="Windows start at every multiple of this, in x and y."
    )
    min_tissue_share: float = Field(
        0.5, ge=0.01, le=1, description="Keep windows with at least this share of tissue."
    )
    min_cells: int = Field(
        10, ge=3, le=100_000, description="Test windows with at least this many immune cells."
    )
    alpha: float = Field(
        0.05, gt=0, le=0.5, description="A window is clustered at this one-sided p or below."
    )
    test: Literal["auto", "z"] = Field(
        "auto",
        description="What decides that a window is clustered. `auto`: random relabelling where "
        "the ROI has non-immune cells, else the Z test. `z`: always the Clark-Evans Z test, as in "
        "the paper; it takes the tissue's own texture for clustering.",
    )
    relabellings: int = Field(
        199, ge=19, le=99_999, description="Most random relabellings of a window's cells."
    )
    max_radius_um: float | None = Field(
        None,
        ge=5,
        le=2500,
        description="Largest radius of Ripley's K, at most half of `size_um`. Default: a quarter.",
    )
    keep_all_fits: bool = Field(
        False, description="Summarise unidentifiable Thomas fits with the rest, as the paper does."
    )
    envelopes: bool = Field(
        False,
        description="Simulate envelopes and test the fit in every window, not only in those that "
        "the report shows. Several hundred times the work.",
    )
    simulations: int = Field(
        19, ge=19, le=199, description="Simulations at each of the Dao-Genton test's two stages."
    )

    @property
    def radius_um(self) -> float:
        return self.max_radius_um or self.size_um / 4

    @model_validator(mode="after")
    def _settings_fit_together(self) -> Self:
        if not self.size_um / 10 <= self.step_um <= self.size_um:
            raise ValueError("step_um must be between a tenth of size_um and size_um.")
        if self.radius_um > self.size_um / 2:
            raise ValueError("max_radius_um must be at most half of size_um.")
        if self.test == "auto" and self.alpha * (self.relabellings + 1) < 1:
            raise ValueError("no p value could reach alpha: raise relabellings to 1 / alpha.")
        return self
