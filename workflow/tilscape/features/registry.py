"""The methods. A record here gets a rule, outcome tests, validation and a report section."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Literal

from tilscape.config.root import Config
from tilscape.config.section import Section

# "other cells" are cells of any type but the immune one; "tissue classes" come from a label map
# or from tumor cells among others; "partner cells" are those that `tipc.partners` names.
Need = Literal["immune cells", "tumor cells", "partner cells", "other cells", "tissue classes"]


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    needs: tuple[Need, ...]
    tables: tuple[str, ...]  # from `measure`
    summaries: tuple[str, ...] = ()  # from `summarise`
    measured_by: tuple[str, ...] = ()  # the only settings that `measure` reads, if not all
    cell_types: Callable[[Config], tuple[str, ...]] = lambda config: config.immune

    @property
    def module_name(self) -> str:
        return f"tilscape.features.{self.name}"

    @property
    def module(self) -> ModuleType:
        """The code that `seam` describes, imported late so that planning a run stays quick."""
        return importlib.import_module(self.module_name)

    def settings(self, config: Config) -> Section:
        return getattr(config, self.name)


METHODS = {
    method.name: method
    for method in (
        Method(
            "tipc",
            "TIPC",
            ("immune cells", "tumor cells", "partner cells"),
            ("tipc_counts",),
            measured_by=("hex_sizes_um", "partners"),
        ),
        Method(
            "windows",
            "Moving windows",
            ("immune cells",),
            ("windows", "window_curves"),
            ("windows_heterogeneity",),
        ),
        Method(
            "clusters",
            "Cluster shapes",
            ("immune cells",),
            ("clusters", "cluster_regions"),
            ("clusters_heterogeneity", "analysis_regions"),
        ),
        Method("spatil", "SpaTIL and DenTIL", ("immune cells", "other cells"), ("spatil_rois",)),
        Method(
            "inform",
            "INFORM",
            ("tissue classes",),
            ("inform_rois",),
            cell_types=lambda config: config.inform.components_of(
                config.label_map, config.cell_types, config.immune, config.imaging
            ),
        ),
        Method("baselines", "Baselines", ("immune cells",), ("baselines_rois",)),
    )
}
