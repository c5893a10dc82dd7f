"""G-cross and L-cross from tumor cells to immune cells, under each edge correction."""

import math
from dataclasses import dataclass

import numpy as np
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Bools, Floats
from tilscape.base.jit import kernel
from tilscape.geometry.edges import edges_of, isotropic_weights, look_around, make_outline
from tilscape.geometry.edges_translation import overlap_table, translation_weight
from tilscape.geometry.pairs import close_to, make_grid

STEPS = 512
BEYOND = STEPS + 1

# What is tallied at each step of distance. A border tally goes up where a pair starts to count,
# and down past the tumor cell's distance to the edge of the tissue.
ISOTROPIC, TRANSLATION, PAIRS_BORDER, NEAREST, NEAREST_BORDER, SEEN, SETTLED, EDGE = range(8)


@dataclass(frozen=True, eq=False)
class CrossCurves:
    """Curves by the name of their correction; NaN at radii where one cannot be estimated."""

    r_um: Floats
    g: dict[str, Floats]  # the share of tumor cells with an immune cell within r
    l_um: dict[str, Floats]  # √(K / π), which is r where the two types are independent

    def area_under(self, function: str, correction: str) -> float:
        """Of "g" or "l", by the trapezoid rule."""
        curve = {"g": self.g, "l": self.l_um}[function][correction]
        return (curve.sum() - (curve[0] + curve[-1]) / 2) * self.r_um[1]


def cross_curves(
    tumor_um: Floats, immune_um: Floats, groups: Bools, tissue: BaseGeometry, radius_um: float
) -> list[CrossCurves]:
    """The curves to each group of immune cells; `groups` has a row for each, a column a cell."""
    edges, area_um2 = edges_of([tissue], radius_um)[0], tissue.area
    overlap = overlap_table(edges, area_um2, radius_um)
    tallies = _tally(tumor_um, immune_um, groups, edges, overlap, radius_um)
    r_um = np.linspace(0, radius_um, STEPS + 1)
    return [
        _estimate(tally[:, :BEYOND], r_um, len(tumor_um), n / area_um2)
        for tally, n in zip(tallies, groups.sum(axis=1), strict=True)
    ]


@np.errstate(divide="ignore", invalid="ignore")
def _estimate(tally: Floats, r_um: Floats, tumor: int, immune_per_um2: float) -> CrossCurves:
    total = tally.cumsum(axis=1)
    deep = tumor - total[EDGE]  # tumor cells at least r from the edge
    at_risk = tumor - total[SETTLED] + tally[SETTLED]
    g = {
        "kaplan_meier": 1 - np.cumprod(1 - tally[SEEN] / np.maximum(at_risk, 1)),
        "border": total[NEAREST_BORDER] / deep,
        "uncorrected": total[NEAREST] / tumor,
    }
    neighbours = {
        "isotropic": total[ISOTROPIC] / tumor,
        "translation": total[TRANSLATION] / tumor,
        "border": total[PAIRS_BORDER] / deep,
    }
    l_um = {name: np.sqrt(mean / (np.pi * immune_per_um2)) for name, mean in neighbours.items()}
    return CrossCurves(r_um, g, l_um)


@kernel
def _tally(
    tumor: Floats, immune: Floats, groups: Bools, edges: Floats, overlap: Floats, radius: float
) -> Floats:
    """Tallies by group, kind and step, in one pass over the tumor cells."""
    n, scale = len(immune), STEPS / radius
    grid, outline = make_grid(immune, radius), make_outline(edges, radius)
    found, squared, inverse, weights = np.empty(n, np.int64), np.empty(n), np.empty(n), np.empty(n)
    tally, nearest = np.zeros((len(groups), EDGE + 1, BEYOND + 1)), np.empty(len(groups), np.int64)
    for i in range(len(tumor)):
        x, y = tumor[i, 0], tumor[i, 1]
        count = close_to(grid, x, y, radius, found, squared)
        near, depth, angle = look_around(outline, x, y)
        edge = int(min(depth * scale, float(STEPS))) + 1  # the first step that passes the edge
        for j in range(count):
            inverse[j] = 1 / math.sqrt(squared[j])
        if count:
            isotropic_weights(outline.near, near, angle, inverse, count, weights)
        nearest[:] = BEYOND
        for j in range(count):
            k, step = found[j], min(math.ceil(math.sqrt(squared[j]) * scale), STEPS)
            shifted = translation_weight(overlap, radius, grid.x[k] - x, grid.y[k] - y)
            for g in range(len(groups)):
                if groups[g, grid.order[k]]:
                    nearest[g] = min(nearest[g], step)
                    tally[g, ISOTROPIC, step] += weights[j]
                    tally[g, TRANSLATION, step] += shifted
                    tally[g, PAIRS_BORDER, step] += step < edge
                    tally[g, PAIRS_BORDER, edge] -= step < edge
        for g in range(len(groups)):
            step, seen = nearest[g], nearest[g] < edge
            tally[g, NEAREST, step] += 1
            tally[g, NEAREST_BORDER, step] += seen
            tally[g, NEAREST_BORDER, edge] -= seen
            tally[g, SEEN, step] += seen
            tally[g, SETTLED, min(step, edge - 1)] += 1
            tally[g, EDGE, edge] += 1
    return tally
