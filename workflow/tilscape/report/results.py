"""What a section of the report is built from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from tilscape.config.root import Config
from tilscape.slide.roi import Roi, RoiKey


@dataclass(frozen=True)
class Results:
    config: Config
    tables: Mapping[str, pd.DataFrame]  # by name; those of steps that did not run are absent
    roi: Callable[[RoiKey], Roi]
    example: Callable[[str, RoiKey, str], Any]  # (method, ROI, cell type): the method's `example`
    folders: Mapping[str, Path] = field(default_factory=dict)  # each slide's, by id

    def has(self, table: str) -> bool:
        """Whether the table was made and has rows."""
        return table in self.tables and not self.tables[table].empty
