"""From raw spectra to denoised, smoothed and baseline-corrected ones, divided by amide I.

Every step before that division is linear, so together they are one small matrix product.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal import savgol_filter

from tilscape.base.arrays import Bools, Floats
from tilscape.base.errors import InputError
from tilscape.config.imaging import SpectrumSettings
from tilscape.imaging.infrared.cubes import Cube
from tilscape.imaging.infrared.mnf import fit_mnf, neighbour_pairs, unchanged

AMIDE_I_PER_CM = 1650.0


def interpolation(known: Floats, wanted: Floats | Sequence[float]) -> Floats:
    """(known, wanted): the matrix that joins values at `known`, in any order, by straight lines."""
    order = np.argsort(known)
    place = np.interp(wanted, known[order], np.arange(len(known)))
    return np.maximum(1 - np.abs(np.argsort(order)[:, None] - place), 0)


def corrected(spectra: Floats, axis: Floats, settings: SpectrumSettings) -> Floats:
    """Savitzky-Golay smoothing of order 2, less straight lines through the baseline's points."""
    smooth = savgol_filter(spectra, settings.smoothing_points, 2)
    anchors = np.unique(np.clip([axis[0], *settings.baseline_per_cm, axis[-1]], axis[0], axis[-1]))
    return smooth - smooth @ interpolation(axis, anchors) @ interpolation(anchors, axis)


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """One cube's steps, and then any linear readout: (x − mean) · forward · back + offset."""

    bands: slice  # those of the cube that are used
    mean: NDArray
    forward: NDArray
    back: Floats  # its last column gives amide I
    offset: Floats
    min_amide: float

    def __call__(self, raw: NDArray) -> tuple[Floats, Bools, Floats]:
        """Each spectrum's amide I, whether it is tissue, and the tissue's readouts over it."""
        centred = raw[..., self.bands] - self.mean
        is_finite = np.isfinite(centred).all(axis=-1)
        centred[~is_finite] = 0
        values = (centred.reshape(-1, len(self.mean)) @ self.forward) @ self.back + self.offset
        amide = np.where(is_finite, values[:, -1].reshape(is_finite.shape), 0)
        is_tissue = amide >= self.min_amide
        values = values[is_tissue.ravel()]
        return amide, is_tissue, values[:, :-1] / values[:, -1:]


def preprocessor(
    cube: Cube, axis: Floats, settings: SpectrumSettings, readout: Floats
) -> Preprocessor:
    """Fit the cube's own noise reduction. `readout` is (points of `axis`, values wanted)."""
    bands = _bands_over(cube, axis)
    own_axis = cube.wavenumbers_per_cm[bands]
    if settings.mnf_components:
        blocks = (values[..., bands] for _, values in cube.blocks())
        pairs = neighbour_pairs(blocks, cube.shape[0] * cube.shape[1])
        mnf = fit_mnf(pairs, settings.mnf_components)
    else:
        mnf = unchanged(len(own_axis))
    on_axis = np.vstack([mnf.back, mnf.mean]) @ interpolation(own_axis, axis)
    with_amide = np.hstack([readout, interpolation(axis, [AMIDE_I_PER_CM])])
    read = corrected(on_axis, axis, settings) @ with_amide
    mean, forward = mnf.mean.astype(np.float32), mnf.forward.astype(np.float32)
    return Preprocessor(bands, mean, forward, read[:-1], read[-1], settings.min_amide)


def _bands_over(cube: Cube, axis: Floats) -> slice:
    """The cube's bands that span the axis. It must cover it, and about as finely."""
    own, step = cube.wavenumbers_per_cm, np.median(np.diff(axis))
    near = np.flatnonzero((own >= axis[0] - step) & (own <= axis[-1] + step))
    if own.min() > axis[0] + step or own.max() < axis[-1] - step or len(near) < len(axis) / 1.5:
        raise InputError(
            f"{cube.path} has {len(own)} bands from {own.min():.0f} to {own.max():.0f} cm⁻¹; the "
            f"model needs about {len(axis)} from {axis[0]:.0f} to {axis[-1]:.0f}. Train it on "
            "cubes taken like this one."
        )
    return slice(near[0], near[-1] + 1)
