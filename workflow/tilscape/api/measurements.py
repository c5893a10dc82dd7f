"""One method's tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from tilscape.config.root import Config
from tilscape.features.apply import analyse, example
from tilscape.features.registry import Method
from tilscape.slide.roi import Roi

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Picture:
    """A figure with its caption. A notebook shows it; `figure` is Matplotlib's, to adjust."""

    figure: "Figure"
    caption: str

    def save(self, path: str | Path) -> None:
        """Write the figure, in the format that the name ends with."""
        from tilscape.report.style import styled

        with styled():
            self.figure.savefig(path)

    def _repr_svg_(self) -> str:
        from tilscape.report.style import svg_text

        return svg_text(self.figure)


class Measurements:
    """The result of `Sample.measure`. `tables` holds the tables that a run would write, by name."""

    def __init__(
        self, method: Method, rois: Sequence[Roi], config: Config, known: Mapping[str, pd.DataFrame]
    ) -> None:
        self._method, self._config, self._rois = method, config, {roi.key: roi for roi in rois}
        self.tables = {**known, **analyse(method, rois, config)}

    def __repr__(self) -> str:
        return f"<Measurements: {self._method.name}, with tables {', '.join(self.tables)}>"

    @cached_property
    def features(self) -> pd.DataFrame:
        """A row for each patient and cell type, and a column for each feature."""
        rows = self.tables["features"]
        wide = rows.pivot(index=["patient", "cell_type"], columns="feature", values="value")
        return wide[rows["feature"].unique()]

    @cached_property
    def subtypes(self) -> pd.DataFrame:
        """Each patient's TIPC subtype. It clusters when first used, and adds its tables."""
        from tilscape.cohort.subtypes import find_subtypes

        if "tipc_counts" not in self.tables:
            raise ValueError(f"Subtypes come from tipc, not from {self._method.name}.")
        counts, densities = self.tables["tipc_counts"], self.tables["densities"]
        self.tables |= find_subtypes(counts, densities, self._config)[0]
        return self.tables["subtypes"]

    @cached_property
    def figures(self) -> dict[str, Picture]:
        """The figures of the method's section of the report, by name."""
        from tilscape.cohort.summary import summarise_features
        from tilscape.report.blocks import Plot
        from tilscape.report.results import Results
        from tilscape.report.sections.features import method_section
        from tilscape.report.style import styled

        subtypes = {"subtypes": self.subtypes} if "tipc_counts" in self.tables else {}
        summary = summarise_features(self.tables["features"], self.tables["densities"])
        results = Results(
            self._config,
            self.tables | subtypes | {"feature_summary": summary},
            self._rois.__getitem__,
            lambda _, key, name: example(self._method, self._rois[key], name, self._config),
        )
        with styled():
            blocks = method_section(results, self._method).blocks
        return {b.name: Picture(b.figure, b.caption) for b in blocks if isinstance(b, Plot)}
