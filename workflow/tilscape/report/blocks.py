"""The parts of a report. All their text is plain text, escaped when the page is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True, eq=False)
class Plot:
    name: str  # unique within its section; becomes the file's name, made safe
    figure: Figure
    caption: str  # says how to read the figure, with the settings that it used


@dataclass(frozen=True, eq=False)
class Table:
    rows: pd.DataFrame  # with column titles for people; numbers stay numbers, so that they sort
    caption: str
    source: str = ""  # the result table that has every row


@dataclass(frozen=True)
class Photo:
    jpeg: bytes
    caption: str


@dataclass(frozen=True)
class Viewer:
    """The slide viewer, with its list of ROIs and the files that it may load."""

    index: Mapping[str, Any]


Block = Heading | Paragraph | Plot | Table | Photo | Viewer


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]
    findings: Sequence[str] = ()  # a sentence or two for the report's first screen
    cautions: Sequence[str] = ()  # what to distrust, also for the first screen
    methods: str = ""  # this section's sentences of the manuscript's methods paragraph
    references: Sequence[str] = ()  # what those sentences cite
