"""SpaTIL: how clusters of immune cells lie among clusters of other cells; and DenTIL.

After Corredor et al. 2019, doi:10.1158/1078-0432.CCR-18-2013.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats, Ints
from tilscape.config.spatil import SpatilSettings
from tilscape.features.seam import (
    NO_AREA,
    Feature,
    Measurement,
    Missing,
    Tables,
    mean_over_rois,
    value_table,
)
from tilscape.features.spatil import dentil, mixing, sizes, surroundings, trees
from tilscape.features.spatil.clusters import (
    IMMUNE,
    OTHER,
    Clusters,
    find_clusters,
    label_components,
)
from tilscape.features.spatil.spanning import spanning_tree
from tilscape.features.spatil.summaries import Values, features_of
from tilscape.features.spatil.ties import nearest
from tilscape.slide.layers import Layer
from tilscape.slide.roi import Roi

FEATURES = (
    *features_of((*surroundings.ENTRIES, *trees.ENTRIES, *mixing.ENTRIES, *sizes.ENTRIES)),
    *features_of(dentil.ENTRIES, dentil.FAMILY),
)


@dataclass(frozen=True, eq=False)
class Graphs:
    """An ROI's two classes of cells, and what they join into."""

    immune_um: Floats
    other_um: Floats
    component: Ints
    clusters: Clusters


@dataclass(frozen=True, eq=False)
class Example:
    clusters: Clusters
    immune_tree_um: Floats  # (edges, 2 ends, 2)
    other_tree_um: Floats


def features(settings: SpatilSettings) -> tuple[Feature, ...]:
    return FEATURES


def _graphs(roi: Roi, cell_type: str, settings: SpatilSettings) -> Graphs:
    """Untyped cells are in neither class, since they may be immune."""
    cells, immune = roi.cells, roi.cells.of_type(cell_type)
    immune_um, other_um = cells.xy_um[immune], cells.xy_um[cells.typed & ~immune]
    component = label_components(immune_um, other_um, settings)
    xy_um = np.concatenate([immune_um, other_um])
    clusters = find_clusters(xy_um, component, len(immune_um), settings.min_cluster_cells)
    return Graphs(immune_um, other_um, component, clusters)


def measure(
    roi: Roi, cell_type: str, settings: SpatilSettings, rng: np.random.Generator
) -> Measurement:
    graphs, tissue_um2 = _graphs(roi, cell_type, settings), roi.tissue.area
    if unusable := _unusable(roi, graphs):
        values: Values = {feature.name: unusable for feature in FEATURES}
    else:
        found = _spatil(graphs, tissue_um2) | _dentil(roi, cell_type, graphs, settings)
        values = {feature.name: found[feature.name] for feature in FEATURES}
    layer = Layer(
        "SpaTIL clusters",
        graphs.clusters.hulls(),
        (OTHER, IMMUNE),
        graphs.clusters.is_immune.astype(int).tolist(),
    )
    return Measurement({"spatil_rois": value_table(values, tissue_um2)}, [layer])


def _unusable(roi: Roi, graphs: Graphs) -> Missing | None:
    if not len(graphs.component):
        return Missing("no typed cell")
    if not roi.tissue.area:
        return NO_AREA
    return Missing("the file holds only immune cells") if roi.single_type else None


def _spatil(graphs: Graphs, tissue_um2: float) -> Values:
    clusters = graphs.clusters
    near = nearest(clusters.immune.centre_um, clusters.other.centre_um, surroundings.MOST_ENCLOSERS)
    return (
        surroundings.density_ratios(clusters, near)
        | surroundings.enclosure(clusters, near)
        | trees.tree_ratios(clusters, near)
        | trees.matches(clusters, near)
        | mixing.mixing(clusters)
        | sizes.cluster_sizes(clusters, tissue_um2)
        | sizes.largest_shares(graphs.component, len(graphs.immune_um))
    )


def _dentil(roi: Roi, cell_type: str, graphs: Graphs, settings: SpatilSettings) -> Values:
    immune_um, other_um, areas = graphs.immune_um, graphs.other_um, roi.cells.nuclear_area_um2
    nuclear_um2 = None if areas is None else areas[roi.cells.of_type(cell_type)]
    return (
        dentil.abundance(len(immune_um), len(other_um), nuclear_um2, roi.tissue.area)
        | dentil.grouping(immune_um, settings)
        | dentil.spread(immune_um, other_um, settings)
    )


def example(
    roi: Roi, cell_type: str, settings: SpatilSettings, rng: np.random.Generator
) -> Example:
    """The clusters, and each class's spanning tree."""
    clusters = _graphs(roi, cell_type, settings).clusters
    return Example(clusters, _tree_um(clusters.immune), _tree_um(clusters.other))


def _tree_um(clusters: Clusters) -> Floats:
    return clusters.centre_um[spanning_tree(clusters)] if len(clusters) > 1 else np.empty((0, 2, 2))


def pool(tables: Tables, settings: SpatilSettings) -> pd.DataFrame:
    """The mean over a patient's ROIs, weighted by tissue area so that a fragment counts little."""
    return mean_over_rois(tables["spatil_rois"])
