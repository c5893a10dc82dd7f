"""Spectral metrics: ratios of the heights and areas of absorption bands, and their centroids."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from tilscape.base.arrays import Floats
from tilscape.imaging.infrared.spectra import interpolation

# Each band's peak, and the wavenumbers between which its area is taken, in cm⁻¹.
BANDS = {
    966: (950, 984),  # nucleic acids
    1034: (1010, 1046),  # glycogen, mucin, collagen
    1056: (1046, 1068),  # C-O of sugars
    1080: (1068, 1104),  # symmetric phosphate
    1120: (1104, 1138),  # RNA, mucin
    1156: (1142, 1182),  # C-O of glycogen and proteins
    1204: (1188, 1214),  # collagen
    1238: (1214, 1264),  # amide III, asymmetric phosphate
    1282: (1264, 1296),  # collagen
    1312: (1296, 1326),  # amide III
    1338: (1326, 1356),  # collagen
    1398: (1364, 1424),  # carboxylate
    1454: (1426, 1482),  # C-H bending, also of paraffin
    1516: (1490, 1526),  # tyrosine
    1546: (1526, 1586),  # amide II
    1632: (1592, 1642),  # amide I, sheets
    1650: (1642, 1700),  # amide I, helices
    1740: (1718, 1766),  # esters of lipids
    2852: (2830, 2864),  # symmetric CH2
    2924: (2896, 2944),  # asymmetric CH2
    2960: (2944, 2990),  # asymmetric CH3
    3290: (3120, 3500),  # amide A
}
_QUANTITIES = ("height", "area", "moment")
_LARGEST = 1e9  # stands in for a ratio with nothing under it


@dataclass(frozen=True, eq=False)
class Metrics:
    """Each metric is the ratio of two columns of `spectra @ readout`."""

    names: tuple[str, ...]
    readout: Floats
    columns: NDArray[np.integer]  # (metrics, 2): numerator and denominator

    def only(self, names: Sequence[str]) -> "Metrics":
        return Metrics(tuple(names), self.readout, self.columns[list(map(self.names.index, names))])

    def values(self, read: Floats) -> NDArray[np.float32]:
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios = read[:, self.columns[:, 0]] / read[:, self.columns[:, 1]]
        return np.nan_to_num(ratios).clip(-_LARGEST, _LARGEST).astype(np.float32)


def _band_readout(axis: Floats, peak: int) -> Floats:
    """(points, 3): weights that give a(peak), ∫ a dv and ∫ v a dv."""
    left, right = BANDS[peak]
    nodes = np.array([left, *axis[(left < axis) & (axis < right)], right])
    at_nodes = interpolation(axis, nodes)
    area, moment = np.trapezoid(at_nodes, nodes), np.trapezoid(at_nodes * nodes, nodes)
    return np.column_stack([interpolation(axis, [peak]), area, moment])


def spectral_metrics(axis: Floats) -> Metrics:
    """All the metrics of the bands that lie within an ascending axis: 506 for the 22 bands."""
    peaks = [peak for peak, (left, right) in BANDS.items() if axis[0] <= left and right <= axis[-1]]
    column = {key: i for i, key in enumerate((q, peak) for peak in peaks for q in _QUANTITIES)}
    ratios = [((q, a), (q, b)) for q in ("height", "area") for a, b in combinations(peaks, 2)]
    ratios += [(("area", peak), ("height", peak)) for peak in peaks]
    named = {"{} {} / {} {}".format(*over, *under): (over, under) for over, under in ratios}
    named |= {f"centroid {peak}": (("moment", peak), ("area", peak)) for peak in peaks}
    readout = np.hstack([_band_readout(axis, peak) for peak in peaks])
    columns = np.array([(column[over], column[under]) for over, under in named.values()])
    return Metrics(tuple(named), readout, columns)
