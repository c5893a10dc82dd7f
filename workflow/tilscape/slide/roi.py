"""A region of interest: cells in µm, their types, the tissue window and the regions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Bools, Floats
from tilscape.slide.regions import Annotations, Regions, find_regions


class RoiKey(NamedTuple):
    """Core names repeat between patients, so all three parts are needed."""

    slide: str
    patient: str
    roi: str


class Roles(NamedTuple):
    """The cells in each role of one analysis. No cell has two."""

    immune: Bools
    tumor: Bools
    partner: Bools


@dataclass(frozen=True, eq=False)
class Cells:
    """Cells and their configured types, which may overlap."""

    xy_um: Floats  # (n, 2)
    types: Mapping[str, Bools]
    typed: Bools  # false where a label or marker is missing
    stroma_is_rest: bool = False  # then `types` has no "stroma"
    nuclear_area_um2: Floats | None = None

    def __len__(self) -> int:
        return len(self.xy_um)

    def take(self, rows: NDArray) -> "Cells":
        """The cells at these positions, or under this mask."""
        area = self.nuclear_area_um2
        return Cells(
            self.xy_um[rows],
            {name: mask[rows] for name, mask in self.types.items()},
            self.typed[rows],
            self.stroma_is_rest,
            None if area is None else area[rows],
        )

    def of_type(self, name: str) -> Bools:
        """The cells of a type; none if it is not configured."""
        return self.types[name] if name in self.types else np.zeros(len(self), dtype=bool)

    def roles(self, immune: str, partner: str = "stroma") -> Roles:
        """The immune type in hand comes first, then tumor, then the partner."""
        is_immune = self.of_type(immune)
        is_tumor = self.of_type("tumor") & ~is_immune
        rest = partner == "stroma" and self.stroma_is_rest
        is_partner = self.typed if rest else self.of_type(partner)
        return Roles(is_immune, is_tumor, is_partner & ~is_immune & ~is_tumor)


@dataclass(frozen=True, eq=False)
class LabelMap:
    """Tissue classes on a grid whose first pixel has its corner at the origin; rows are y."""

    codes: NDArray[np.integer]
    pixel_um: float
    classes: Mapping[str, tuple[int, ...]]  # "tumor", and each other class by name
    background: tuple[int, ...] = (0,)  # codes that are not tissue


@dataclass(frozen=True, eq=False)
class Roi:
    """Made by `tilscape.slide.build.build_roi`: cells lie in the tissue, sorted into one order."""

    key: RoiKey
    cells: Cells
    tissue: BaseGeometry  # polygons with holes, in µm; empty with too few cells
    tissue_source: str
    annotations: Annotations = field(default_factory=Annotations)
    single_type: bool = False  # the file holds one cell type, so it cannot show where tissue ends
    label_map: LabelMap | None = None
    microns_per_pixel: float | None = None  # of the slide's image, for outlines drawn over it

    @cached_property
    def regions(self) -> Regions:
        """Tumor, normal tissue and invasive front: annotated, or else from the tumor cells."""
        is_tumor = self.cells.types.get("tumor")
        tumor_um = None if is_tumor is None else self.cells.xy_um[is_tumor]
        return find_regions(self.tissue, self.annotations, tumor_um)
