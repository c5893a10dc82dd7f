"""The baselines' features: names, units and meanings."""

from collections.abc import Sequence

from tilscape.config.baselines import BaselineSettings
from tilscape.features.seam import Feature

REGIONS = {
    "tumor": "all the tumor region, its side of the front included",
    "normal": "all tissue outside the tumor, or that annotated as normal, the front included",
    "front": "the invasive front",
}
PARTNERS = ("tumor", "stroma")
GROUPS = {"": "immune", "_stromal": "stromal immune"}
# The first of each is the feature that is modelled. The rest are a scan.
G_CORRECTIONS = ("kaplan_meier", "border", "uncorrected")
L_CORRECTIONS = ("isotropic", "translation", "border")


def region_feature(region: str) -> str:
    return f"density_{region}_per_mm2"


def cross_feature(function: str, group: str, correction: str) -> str:
    is_default = correction in (G_CORRECTIONS[0], L_CORRECTIONS[0])
    return f"{function}_cross_auc{group}" + ("" if is_default else f"_{correction}")


def overlap_features(partner: str, settings: BaselineSettings) -> dict[str, float]:
    """The side of the square for each Morisita-Horn feature, the modelled one first."""
    name = f"morisita_horn_{partner}"
    scan = {f"{name}_{side_um:g}um": side_um for side_um in settings.scan_squares_um}
    return {name: settings.square_um} | scan


def _cross(function: str, unit: str, corrections: Sequence[str], radius_um: float) -> list[Feature]:
    words = {name: f"{name} correction" for name in corrections}
    words |= {"kaplan_meier": "Kaplan-Meier correction", "uncorrected": "no correction"}
    return [
        Feature(
            cross_feature(function, group, correction),
            unit,
            f"Area under {function.upper()}-cross from tumor to {cells} cells, "
            f"0 to {radius_um:g} µm, {words[correction]}",
            variant=words[correction] if position else "",
        )
        for group, cells in GROUPS.items()
        for position, correction in enumerate(corrections)
    ]


def features(settings: BaselineSettings) -> Sequence[Feature]:
    by_region = [
        Feature(region_feature(region), "cells/mm²", f"Immune density in {where}")
        for region, where in REGIONS.items()
    ]
    overlaps = [
        Feature(
            name,
            "index",
            f"Morisita-Horn overlap of immune and {partner} cells in {side_um:g} µm squares",
            variant=f"{side_um:g} µm" if position else "",
        )
        for partner in PARTNERS
        for position, (name, side_um) in enumerate(overlap_features(partner, settings).items())
    ]
    return [
        Feature("density_per_mm2", "cells/mm²", "Immune density in the tissue"),
        *by_region,
        Feature(
            "nearest_tumor_um", "µm", "Mean distance from an immune cell to the nearest tumor cell"
        ),
        *_cross("g", "µm", G_CORRECTIONS, settings.radius_um),
        *_cross("l", "µm²", L_CORRECTIONS, settings.radius_um),
        *overlaps,
    ]
