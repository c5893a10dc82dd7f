"""Settings under `baselines`."""

from typing import Annotated

from pydantic import Field

from tilscape.config.section import Section


class BaselineSettings(Section):
    radius_um: float = Field(
        20, ge=1, le=250, description="Areas under G-cross and L-cross run from 0 to this."
    )
    square_um: float = Field(50, ge=1, le=5000, description="Side of the Morisita-Horn squares.")
    scan_squares_um: tuple[Annotated[float, Field(ge=1, le=5000)], ...] = Field(
        (4.5, 5, 5.5, 6),
        max_length=20,
        description="Further Morisita-Horn squares, reported as a sensitivity scan.",
    )
    min_cells: int = Field(
        5, ge=1, le=100_000, description="Fewest cells of a type for an ROI's spatial measures."
    )
