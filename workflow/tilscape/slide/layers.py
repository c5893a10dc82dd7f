"""Shapes that a method draws over an ROI, for the slide viewer and for figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from tilscape.base.arrays import Floats


@dataclass(frozen=True, eq=False)
class Layer:
    """Outlines in µm, each with a category.

    Either each has a ring of its own, or all share `rings[0]`, stamped at `centres_um`.
    """

    name: str
    rings: Sequence[Floats]  # each (vertices, 2)
    categories: Sequence[str]  # the legend, in order
    codes: Sequence[int]  # each outline's position in `categories`
    centres_um: Floats | None = None
    variant: str = ""  # layers of one name are alternatives, such as hexagon sizes
