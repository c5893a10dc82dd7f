"""HDBSCAN clusters of immune cells and their shapes (Gong et al. 2019, Front Oncol 8:649)."""

from tilscape.features.clusters.patients import features, pool, summarise
from tilscape.features.clusters.rois import example, measure

__all__ = ["example", "features", "measure", "pool", "summarise"]
