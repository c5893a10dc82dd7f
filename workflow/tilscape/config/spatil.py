"""Settings under `spatil`."""

from pydantic import Field

from tilscape.config.section import Section


class SpatilSettings(Section):
    immune_distance_um: float = Field(
        15.7, gt=0, le=200, description="Immune cells closer than this join one cluster."
    )
    other_distance_um: float = Field(
        15.7,
        gt=0,
        le=200,
        description="The same for all other cells. Lower it where they merge into one cluster.",
    )
    min_cluster_cells: int = Field(3, ge=3, le=1000, description="Fewest cells in a cluster.")
    grouping_radius_um: float = Field(
        100, gt=0, le=500, description="DenTIL sums inverse distances to immune cells this near."
    )
    grid_squares: int = Field(
        5, ge=2, le=100, description="DenTIL counts immune cells in a grid of this many a side."
    )
