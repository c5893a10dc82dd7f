"""d, N and I at every tumor pixel, and their picture."""

import io
from dataclasses import dataclass

import numpy as np

from tilscape.base.arrays import Bools, Floats, Ints
from tilscape.features.inform.maps import ClassMap
from tilscape.features.inform.pixels import disc_counts, distances
from tilscape.features.inform.raster import Grid

# A PNG's indices 0, 1 and 2 are background, other tissue and the component. The rest are I.
FIRST_LEVEL, LEVELS_A_DECADE, LOWEST_UM = 3, 63, 0.1
_FIXED_COLOURS = [(255, 255, 255), (225, 225, 225), (150, 150, 150)]
_RAMP = [(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)]  # viridis


@dataclass(frozen=True, eq=False)
class RiskMap:
    """One component's values, for the pixels of `tumor` in row order."""

    grid: Grid
    tissue: Bools
    tumor: Bools
    component: Bools
    distance_um: Floats  # d; NaN when there is none of the component
    share: Floats  # N

    def interaction_um(self, pixels: Ints | slice = slice(None)) -> Floats:
        """I at these pixels, for pictures. It is 0 when there is none of the component."""
        product = np.multiply(self.distance_um[pixels], self.share[pixels], dtype=np.float32)
        return np.nan_to_num(product, copy=False)

    @property
    def mean_interaction_um(self) -> float:
        """I, averaged without another array of a slide's size."""
        total_um = np.einsum("i,i", self.distance_um, self.share) if self.component.any() else 0.0
        return total_um / len(self.share)


def risk_map(classes: ClassMap, name: str, radius_um: float) -> RiskMap:
    """d: distance to the component. N: its share of the tissue within the radius. I = d × N.

    A cell that is both tumor and of an immune component counts as the component.
    """
    component, pixel_um = classes.pixels_of(name), classes.grid.pixel_um
    tumor = classes.tumor & ~component
    if component.any():
        share = disc_counts(component, tumor, radius_um / pixel_um).astype(float)
        share /= classes.tissue_near_tumor[tumor[classes.tumor]]  # in place: a slide's are large
        distance_um = distances(component, tumor)
        distance_um *= pixel_um
    else:
        share = np.zeros(np.count_nonzero(tumor))
        distance_um = np.full_like(share, np.nan)
    return RiskMap(classes.grid, classes.tissue, tumor, component, distance_um, share)


def risk_png(risk: RiskMap) -> bytes:
    """A palette image on one logarithmic scale for all slides, from 0.1 to 1,000 µm."""
    from PIL import Image

    decades = np.log10(np.maximum(risk.interaction_um() / LOWEST_UM, 1))
    indices = risk.tissue.astype(np.uint8) + risk.component
    indices[risk.tumor] = np.minimum(FIRST_LEVEL + np.rint(LEVELS_A_DECADE * decades), 255)
    steps = np.linspace(0, len(_RAMP) - 1, 256 - FIRST_LEVEL)
    ramp = [np.interp(steps, range(len(_RAMP)), channel) for channel in np.transpose(_RAMP)]
    image = Image.fromarray(indices)
    image.putpalette(np.vstack([_FIXED_COLOURS, np.transpose(ramp)]).astype(np.uint8).tobytes())
    file = io.BytesIO()
    image.save(file, "PNG", dpi=(25400 / risk.grid.pixel_um,) * 2, compress_level=3)
    return file.getvalue()
