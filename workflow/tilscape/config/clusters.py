"""Settings under `clusters`."""

from pydantic import Field

from tilscape.config.section import Section


class Circular(Section):
    eccentricity_below: float = Field(0.8, ge=0, le=1, description="Eccentricity is under this.")
    convexity_above: float = Field(0.8, ge=0, le=1, description="And convexity is over this.")
    circularity_above: float = Field(0.5, ge=0, le=1, description="And circularity is over this.")


class Elongated(Section):
    eccentricity_above: float = Field(0.9, ge=0, le=1, description="Eccentricity is over this.")
    convexity_below: float = Field(0.3, ge=0, le=1, description="Or convexity is under this.")
    circularity_below: float = Field(0.3, ge=0, le=1, description="Or circularity is under this.")


class ClusterSettings(Section):
    min_cluster_size: int = Field(30, ge=4, le=100_000, description="Fewest cells in a cluster.")
    min_samples: int = Field(
        4, ge=1, le=100, description="The neighbour whose distance gives a cell's local density."
    )
    min_alpha_um: int = Field(10, ge=1, le=1000, description="The first α tried for an outline.")
    ellipse_level: float = Field(
        0.95, gt=0, lt=1, description="The share of a fitted normal distribution in the ellipse."
    )
    dense_z: float = Field(
        5,
        ge=0,
        description="A cluster of m cells is dense when (m − E)/√E reaches this, "
        "where E cells would lie in its convex hull at the ROI's density.",
    )
    highest_density_min_cells: int = Field(
        50, ge=1, description="Fewest cells in a cluster that may give the highest density."
    )
    min_region_mm2: float = Field(
        0.01,
        gt=0,
        description="A patient with less of a region has missing values for it, "
        "since one cell in a sliver would be an enormous density.",
    )
    circular: Circular = Field(Circular(), description="When a cluster is circular.")
    elongated: Elongated = Field(
        Elongated(), description="When a cluster that is not circular is elongated or irregular."
    )
