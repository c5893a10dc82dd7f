"""Simulated tissue cores: tumor nests in stroma, with holes and immune cells."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import cast

import contourpy
import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.simulate.recipe import Pattern, Spread, Tissue

PHENOTYPES = ("tumor", "stroma", "CD8")
TUMOR, STROMA, IMMUNE = range(3)

# Nuclei cannot overlap, so each takes a jittered site of a triangular lattice.
SITE_UM, JITTER_UM = 9.0, 2.8
SITES_PER_MM2 = 1e6 / (SITE_UM**2 * np.sqrt(3) / 2)
PIXEL_UM = 5.0


@dataclass(frozen=True, eq=False)
class Core:
    xy_um: Floats
    phenotype: Ints  # positions in PHENOTYPES
    area_mm2: float
    axis_um: Floats  # offsets of the pixels of `nests` from the centre, along x and along y
    nests: Floats  # positive within tumor nests
    centre_um: Floats

    @cached_property
    def tumor_outlines(self) -> list[list[Floats]]:
        """Each nest's rings, the outer one first. Specks of one pixel are not outlined."""
        x_um, y_um = self.centre_um[:, None] + self.axis_um[::2]
        contours = contourpy.contour_generator(x_um, y_um, self.nests[::2, ::2])
        points, starts = cast(tuple[list[Floats], list[Ints]], contours.filled(0, np.inf))
        nests = [np.split(p.round(1), s[1:-1]) for p, s in zip(points, starts, strict=True)]
        return [rings for rings in nests if len(rings[0]) > 5]


def departures(spread: Spread, rng: np.random.Generator) -> Floats:
    """Factors on the odds of tumor, the nests' scale, immune numbers and cellularity."""
    return rng.lognormal(0, [spread.tumor_share, spread.nest, spread.immune, spread.cellularity])


@cache
def _lattice(radius_um: float) -> Floats:
    reach = int(2 * radius_um / SITE_UM)
    i, j = np.mgrid[-reach:reach, -reach:reach].reshape(2, -1)
    sites = SITE_UM * np.column_stack([i + j / 2, j * np.sqrt(3) / 2])
    return sites[np.hypot(*sites.T) < radius_um]


def _sites(tissue: Tissue, radius_um: float, rng: np.random.Generator) -> Floats:
    """Places for nuclei in a slightly squashed disc with holes, centred on the origin."""
    angle, squash = rng.uniform(0, np.pi), rng.uniform(0.92, 1)
    x, y = _lattice(tissue.core_radius_um[1]).T
    inside = x**2 + (y / squash) ** 2 < radius_um**2
    for _ in range(min(rng.poisson(tissue.holes_per_core), 3)):
        x0, y0 = rng.uniform(-0.6, 0.6, 2) * radius_um
        width, height = rng.uniform(*tissue.hole_radius_um, 2)
        inside &= ((x - x0) / width) ** 2 + ((y - y0) / height) ** 2 > 1
    turned = (x[inside] + 1j * y[inside]) * np.exp(1j * angle)
    sites = np.column_stack([turned.real, turned.imag])
    return sites + rng.uniform(-JITTER_UM, JITTER_UM, sites.shape)


def _smooth_noise(axis_um: Floats, scale_um: float, rng: np.random.Generator) -> Floats:
    """A Gaussian random field on a square grid: white noise blurred by `scale_um`."""
    knots_um = np.arange(axis_um[0] - 2 * scale_um, axis_um[-1] + 2 * scale_um, scale_um)
    blur = np.exp(-0.5 * ((axis_um[:, None] - knots_um) / scale_um) ** 2)
    return blur @ rng.standard_normal((len(knots_um),) * 2) @ blur.T


def _aggregates(
    sites: Floats, in_nest: Bools, pattern: Pattern, factor: float, rng: np.random.Generator
) -> Floats:
    """Immune cells per mm² at each site from aggregates of varied size, shape and direction."""
    per_mm2 = factor * np.where(in_nest, pattern.aggregates_tumor, pattern.aggregates_stroma)
    centres = sites[rng.random(len(sites)) < per_mm2 / SITES_PER_MM2]
    size, stretch = rng.lognormal(0, [[0.6], [0.25]], (2, len(centres)))
    sigma_um = pattern.aggregate_um * size**0.35
    turn = np.exp(1j * rng.uniform(0, np.pi, len(centres))) / sigma_um
    offset = ((sites @ [1, 1j])[:, None] - centres @ [1, 1j]) * turn
    spread = (offset.real * stretch) ** 2 + (offset.imag / stretch) ** 2
    peak = 1e6 * pattern.aggregate_cells * size / (2 * np.pi * sigma_um**2)
    return np.exp(-0.5 * np.minimum(spread, 50)) @ peak


def _phenotypes(
    immune_per_mm2: Floats, other_per_mm2: Floats, in_nest: Bools, rng: np.random.Generator
) -> Ints:
    """Each site's cell, or -1. Immune cells displace the others."""
    immune, other = rng.random((2, len(in_nest)))
    resident = np.where(other < other_per_mm2 / SITES_PER_MM2, np.where(in_nest, TUMOR, STROMA), -1)
    return np.where(immune < -np.expm1(-immune_per_mm2 / SITES_PER_MM2), IMMUNE, resident)


def simulate_core(
    tissue: Tissue, pattern: Pattern, patient: Floats, centre_um: Floats, rng: np.random.Generator
) -> Core:
    """One core of a patient who differs from the pattern by the `departures` in `patient`."""
    odds, nest, immune, cellularity = patient * departures(tissue.between_cores, rng)
    share = 1 / (1 + (1 - pattern.tumor_share) / (pattern.tumor_share * odds))
    radius_um = rng.uniform(*tissue.core_radius_um)
    sites = _sites(tissue, radius_um, rng)
    edge_um = radius_um + 2 * PIXEL_UM
    axis_um = np.arange(-edge_um, edge_um + 2 * PIXEL_UM, PIXEL_UM)
    column, row = np.rint((sites.T + edge_um) / PIXEL_UM).astype(int)
    nests = _smooth_noise(axis_um, pattern.nest_um * nest, rng)
    nests -= np.quantile(nests[row, column], 1 - share)
    nests = np.minimum(nests, (edge_um - 2 - np.hypot(axis_um[:, None], axis_um)) / 20)
    in_nest = nests[row, column] > 0

    scattered = immune * np.where(in_nest, pattern.scattered_tumor, pattern.scattered_stroma)
    immune_per_mm2 = scattered + _aggregates(sites, in_nest, pattern, immune, rng)
    other_per_mm2 = cellularity * np.where(in_nest, tissue.tumor_per_mm2, tissue.stroma_per_mm2)
    phenotype = _phenotypes(immune_per_mm2, other_per_mm2, in_nest, rng)
    filled = phenotype >= 0
    xy_um = (sites[filled] + centre_um).round(1)
    return Core(xy_um, phenotype[filled], len(sites) / SITES_PER_MM2, axis_um, nests, centre_um)
