"""TIPC's six categories and five grids, by name."""

from tilscape.base.arrays import Floats

CATEGORIES = ("tumor_only", "it_low", "it_high", "stroma_only", "is_low", "is_high")
# Each grid's offset from the middle of the ROI, in hexagon sides.
SHIFTS = {"center": (0, 0), "left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}


def category_titles(partner: str) -> tuple[str, ...]:
    """The categories as a reader sees them."""
    ratio = "I:S" if partner == "stroma" else f"I:{partner}"
    return "tumor only", "I:T low", "I:T high", f"{partner} only", f"{ratio} low", f"{ratio} high"


def variant(partner: str, hex_um: float) -> str:
    return f"{partner}, {hex_um:g} µm"


def by_grid(profiles: Floats) -> Floats:
    """Rows of 30 fractions, as (row, grid, category)."""
    return profiles.reshape(len(profiles), len(SHIFTS), len(CATEGORIES))
