"""Each class's clusters on their own: area, density and number of cells."""

import numpy as np

from tilscape.base.arrays import Ints
from tilscape.features.seam import Feature, Missing
from tilscape.features.spatil.clusters import IMMUNE, OTHER, Clusters
from tilscape.features.spatil.summaries import LEVEL, Summary, Values, too_few

_CLASSES = {"immune": IMMUNE, "other": OTHER}
_AREA = {
    name: Summary(name + "_cluster_area_{}_um2", LEVEL, "µm²", over, "hull area")
    for name, over in _CLASSES.items()
}
_DENSITY = {
    name: Summary(
        name + "_cluster_density_{}_per_um2", LEVEL, "cells/µm²", over, "cells over hull area"
    )
    for name, over in _CLASSES.items()
}
_CELLS = Summary("immune_cluster_cells_{}", ["mean"], "cells", IMMUNE, "the number of cells")
_COVER = Feature(
    "immune_cluster_area_share", "fraction", "Summed hull area of immune clusters over tissue area"
)
LARGEST = {
    name: Feature(
        f"{name}_largest_component_share",
        "fraction",
        f"Share of {cells} cells that are in their largest connected group",
    )
    for name, cells in (("immune", "immune"), ("other", "non-immune"))
}
ENTRIES: tuple[Feature | Summary, ...] = (
    *_AREA.values(),
    *_DENSITY.values(),
    _CELLS,
    _COVER,
    *LARGEST.values(),
)


def cluster_sizes(clusters: Clusters, tissue_um2: float) -> Values:
    """With no cluster, the summed area is a true zero and the rest is missing."""
    values = _CELLS.of(clusters.immune.n.astype(float))
    values[_COVER.name] = clusters.immune.area_um2.sum() / tissue_um2
    for name, own in (("immune", clusters.immune), ("other", clusters.other)):
        values |= _AREA[name].of(own.area_um2) | _DENSITY[name].of(own.density_per_um2)
        values[_AREA[name].name.format("sum")] = own.area_um2.sum()
    return values


def largest_shares(component: Ints, n_immune: int) -> Values:
    """Near 1, a class has merged into one cluster, and its statistics describe what is left."""
    return {
        LARGEST["immune"].name: _largest_share(component[:n_immune], "immune cell"),
        LARGEST["other"].name: _largest_share(component[n_immune:], "non-immune cell"),
    }


def _largest_share(component: Ints, member: str) -> float | Missing:
    return np.bincount(component).max() / len(component) if len(component) else too_few(1, member)
