"""Sections to one HTML page, with each figure also as a vector file."""

import base64
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import jinja2
import pandas as pd

from tilscape.base.files import RESOURCES, safe_name
from tilscape.report.blocks import Block, Plot, Section, Table
from tilscape.report.style import PAGE_INCHES, svg_text

MOST_ROWS = 300  # of one table on the page


@dataclass(frozen=True)
class Drawn:
    """A plot, once it is a picture."""

    file: str
    svg: str
    width_inches: float
    height_inches: float
    caption: str

    @property
    def address(self) -> str:
        return _address(self.svg.encode(), "svg+xml")


def _address(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _draw(section: Section, plot: Plot) -> Drawn:
    name = safe_name(re.sub(r"[ ,]+", "_", f"{section.id}_{plot.name}"))
    width, height = plot.figure.get_size_inches()
    return Drawn(f"figures/{name}.svg", svg_text(plot.figure), width, height, plot.caption)


def draw_plots(section: Section) -> Section:
    """The section with pictures in place of its figures, which can then be freed."""
    blocks: list[Any] = [_draw(section, b) if isinstance(b, Plot) else b for b in section.blocks]
    return replace(section, blocks=blocks)


def figure_files(sections: Iterable[Section]) -> dict[str, str]:
    """The SVG text of each drawn plot, by file name."""
    blocks: list[Any] = [block for section in sections for block in section.blocks]
    return {block.file: block.svg for block in blocks if isinstance(block, Drawn)}


def _number(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if abs(value) >= 1000 or value == int(value):
        return f"{value:z,.0f}" if abs(value) < 1e9 else f"{value:.2e}"
    return f"{value:.3g}"


def _cell(value: Any) -> tuple[str, float | None]:
    """A value's text, and the number that it sorts by if it has one."""
    if pd.isna(value):
        return "", None
    if pd.api.types.is_bool(value):
        return "yes" if value else "no", None
    if isinstance(value, numbers.Real):
        return _number(float(value)), float(value)
    return str(value), None


def _rows(table: Table) -> list[list[tuple[str, float | None]]]:
    shown = table.rows.head(MOST_ROWS).itertuples(index=False)
    return [[_cell(value) for value in row] for row in shown]


def _kind(block: Block) -> str:
    return type(block).__name__


def write_page(sections: Iterable[Section], facts: Mapping[str, Any]) -> str:
    """The page, from sections whose plots are drawn."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        kind=_kind, address=_address, rows=_rows, numeric=pd.api.types.is_any_real_numeric_dtype
    )
    template = environment.get_template("page.html")
    return template.render(sections=sections, page_inches=PAGE_INCHES, most_rows=MOST_ROWS, **facts)
