"""One colour for each TIPC subtype, wherever it is drawn."""

import re
from collections.abc import Iterable
from itertools import cycle

from tilscape.report.style import BLUE, GREEN, GREY, ORANGE, PALETTE, PINK, RED, SKY

# The paper's six subtypes; the partner's name stands where it has "stroma".
USUAL = {
    "cold, tumor-rich": BLUE,
    "cold, .+-rich": SKY,
    "hot and disperse": RED,
    "hot, tumor-centric clustering": ORANGE,
    "hot, .+-centric clustering": GREEN,
    "hot and clustered": PINK,
    r"outlier \d+": GREY,
}


def subtype_colours(names: Iterable[str]) -> dict[str, str]:
    """Fixed colours for the paper's six subtypes, grey for outliers, and spare ones for the rest.

    Pass all the names of a solution: spare colours are dealt out in the names' sorted order.
    """
    colours = {
        name: next((colour for usual, colour in USUAL.items() if re.fullmatch(usual, name)), "")
        for name in names
    }
    spare = cycle(c for c in (*PALETTE[6:], *PALETTE[:6]) if c not in colours.values())
    return colours | {name: next(spare) for name in sorted(colours) if not colours[name]}
