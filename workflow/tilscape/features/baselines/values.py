"""An ROI's baseline values, each with its weight or the reason that it is missing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Bools, Floats
from tilscape.base.units import UM2_PER_MM2
from tilscape.config.baselines import BaselineSettings
from tilscape.features.baselines import dictionary
from tilscape.features.baselines.cross import CrossCurves, cross_curves
from tilscape.features.baselines.overlap import morisita_horn
from tilscape.features.seam import NO_AREA, Missing
from tilscape.geometry.neighbours import nearest_distances
from tilscape.slide.regions import nests
from tilscape.slide.roi import Roi

Weighted = Iterator[tuple[str, tuple[float | Missing, float]]]


@dataclass(frozen=True, eq=False)
class Players:
    """Each role's cells, sorted by x."""

    immune_um: Floats
    tumor_um: Floats
    stroma_um: Floats
    stromal: Bools  # of the immune cells: those outside the tumor's nests


def _inside(region: BaseGeometry, xy_um: Floats) -> Bools:
    return shapely.intersects_xy(region, xy_um)


def _in_nests(roi: Roi, xy_um: Floats) -> Bools:
    """An annotation often takes in the whole tumor bed, so the tumor cells must agree with it."""
    inside = _inside(roi.regions.tumor, xy_um)
    if roi.annotations.tumor is not None:
        tumor_um = roi.cells.xy_um[roi.cells.of_type("tumor")]
        inside &= _inside(nests(tumor_um, roi.annotations.closing_um), xy_um)
    return inside


def players_of(roi: Roi, cell_type: str) -> Players:
    immune, tumor, stroma = (
        roi.cells.xy_um.compress(m, axis=0) for m in roi.cells.roles(cell_type)
    )
    return Players(immune, tumor, stroma, ~_in_nests(roi, immune))


def _lacking(roi: Roi, settings: BaselineSettings, counts: dict[str, int]) -> Missing | None:
    """Why a measure between these cells cannot be made, if it cannot."""
    for cells, n in counts.items():
        if n == 0:
            return Missing(f"no {cells} cells")
        if n < settings.min_cells:
            return Missing(f"fewer than {settings.min_cells} {cells} cells")
    return NO_AREA if roi.tissue.is_empty else None


def weighted_values(roi: Roi, cell_type: str, settings: BaselineSettings) -> Weighted:
    """Weights make a patient's density, distance and G those of all their ROIs taken together."""
    players = players_of(roi, cell_type)
    yield from _densities(roi, players)
    yield from _distance(roi, players, settings)
    yield from _areas_under_curves(roi, players, settings)
    yield from _overlaps(roi, players, settings)


def _densities(roi: Roi, players: Players) -> Weighted:
    xy_um, area_um2 = players.immune_um, roi.tissue.area
    density = UM2_PER_MM2 * len(xy_um) / area_um2 if area_um2 else NO_AREA
    yield "density_per_mm2", (density, area_um2)
    for name in dictionary.REGIONS:
        region = getattr(roi.regions, name)
        inside = _inside(region, xy_um)
        area_um2, absent = region.area, Missing(f"no {name} region")
        density = UM2_PER_MM2 * np.count_nonzero(inside) / area_um2 if area_um2 else absent
        yield dictionary.region_feature(name), (density, area_um2)


def _distance(roi: Roi, players: Players, settings: BaselineSettings) -> Weighted:
    immune, tumor = players.immune_um, players.tumor_um
    lacking = _lacking(roi, settings, {"tumor": len(tumor), "immune": len(immune)})
    yield "nearest_tumor_um", (lacking or nearest_distances(immune, tumor).mean(), len(immune))


def curves_of(roi: Roi, players: Players, settings: BaselineSettings) -> list[CrossCurves]:
    """The curves to all and to stromal immune cells; none with too few tumor cells."""
    if _lacking(roi, settings, {"tumor": len(players.tumor_um)}):
        return []
    groups = np.array([np.ones_like(players.stromal), players.stromal])
    return cross_curves(
        players.tumor_um, players.immune_um, groups, roi.tissue, float(settings.radius_um)
    )


def _areas_under_curves(roi: Roi, players: Players, settings: BaselineSettings) -> Weighted:
    """G is a share of tumor cells, so with no immune cells it is truly 0. L is then undefined."""
    curves, tumor = curves_of(roi, players, settings), {"tumor": len(players.tumor_um)}
    sizes = (len(players.immune_um), int(players.stromal.sum()))
    shallow = Missing(f"no tumor cell {settings.radius_um:g} µm inside the tissue")
    for i, (group, cells) in enumerate(dictionary.GROUPS.items()):
        for function, corrections, counts, weight in (
            ("g", dictionary.G_CORRECTIONS, tumor, tumor["tumor"]),
            ("l", dictionary.L_CORRECTIONS, tumor | {cells: sizes[i]}, roi.tissue.area),
        ):
            lacking = _lacking(roi, settings, counts)
            for correction in corrections:
                area = math.nan if lacking else curves[i].area_under(function, correction)
                value = lacking or shallow if math.isnan(area) else area
                yield dictionary.cross_feature(function, group, correction), (value, weight)


def _overlaps(roi: Roi, players: Players, settings: BaselineSettings) -> Weighted:
    immune, area_um2, bounds_um = players.immune_um, roi.tissue.area, roi.tissue.bounds
    for partner, xy_um in zip(
        dictionary.PARTNERS, (players.tumor_um, players.stroma_um), strict=True
    ):
        lacking = _lacking(roi, settings, {partner: len(xy_um), "immune": len(immune)})
        for name, side_um in dictionary.overlap_features(partner, settings).items():
            yield name, (lacking or morisita_horn(immune, xy_um, bounds_um, side_um), area_um2)
