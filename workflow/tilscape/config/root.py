"""The whole config."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, PrivateAttr, model_validator

from tilscape.base.errors import suggestion
from tilscape.config.associations import AssociationSettings
from tilscape.config.baselines import BaselineSettings
from tilscape.config.cells import CellSettings, CellType, RoiSettings
from tilscape.config.clinical import ClinicalSettings
from tilscape.config.clusters import ClusterSettings
from tilscape.config.imaging import ImagingSettings, check_tissue_classes
from tilscape.config.inform import InformSettings
from tilscape.config.label_map import LabelMapSettings
from tilscape.config.outcomes import Covariate, EvidenceSettings, Outcome, outcome_conflicts
from tilscape.config.prediction import PredictionSettings
from tilscape.config.regions import RegionSettings
from tilscape.config.section import Section, UserPath
from tilscape.config.spatil import SpatilSettings
from tilscape.config.tipc import TipcSettings
from tilscape.config.windows import WindowSettings


class Config(Section):
    title: str | None = Field(
        None, description="The cohort's name in the report. Default: the config's folder."
    )
    slides: UserPath = Field(
        Path("slides.tsv"), validate_default=True, description="The sheet, with a row a slide."
    )
    results_dir: UserPath = Field(
        Path("results"), validate_default=True, description="The folder for all results."
    )
    cells: CellSettings = Field(CellSettings(), description="How to read cell tables.")
    cell_types: dict[str, CellType] = Field(
        {},
        description="Each cell type: a list of labels, a mapping of columns that must all match, "
        "`all`, or (for `stroma`) `rest`. `tumor` and `stroma` are reserved and optional.",
    )
    immune: tuple[str, ...] = Field((), description="The cell types to analyse, each in turn.")
    analyses: tuple[str, ...] | None = Field(
        None, min_length=1, description="Methods to run. Default: all that the inputs allow."
    )
    rois: RoiSettings = Field(RoiSettings(), description="Which ROIs to leave out.")
    regions: RegionSettings = Field(RegionSettings(), description="How to read annotations.")
    label_map: LabelMapSettings = Field(LabelMapSettings(), description="How to read label maps.")
    imaging: ImagingSettings = Field(ImagingSettings(), description="How to segment images.")
    clinical: ClinicalSettings | None = Field(None, description="The clinical table.")
    outcomes: dict[str, Outcome] = Field({}, description="Survival and response outcomes.")
    covariates: dict[str, Covariate] = Field({}, description="Clinical columns to adjust for.")
    evidence: EvidenceSettings = Field(EvidenceSettings(), description="Tests of outcomes.")
    prediction: PredictionSettings = Field(
        PredictionSettings(), description="Risk models and their validation."
    )
    associations: AssociationSettings = Field(
        AssociationSettings(), description="Comparisons with clinical variables and readers."
    )
    tipc: TipcSettings = Field(TipcSettings(), description="TIPC hexagons and subtypes.")
    windows: WindowSettings = Field(WindowSettings(), description="Moving windows.")
    clusters: ClusterSettings = Field(ClusterSettings(), description="Cluster shapes.")
    spatil: SpatilSettings = Field(SpatilSettings(), description="SpaTIL and DenTIL.")
    inform: InformSettings = Field(InformSettings(), description="INFORM.")
    baselines: BaselineSettings = Field(BaselineSettings(), description="Baseline measures.")
    model: UserPath | None = Field(
        None, description="A frozen `model.json` to apply. Nothing is then fitted."
    )
    seed: int = Field(0, ge=0, description="Seed of every random step.")

    _folder: Path = PrivateAttr(Path())

    def model_post_init(self, context: Any) -> None:
        self._folder = (context or {}).get("folder", Path())

    @property
    def folder(self) -> Path:
        """Where relative paths in the config and the sheet start."""
        return self._folder

    def shown(self, path: Path) -> str:
        """A path as text, starting at the config's folder if it lies there."""
        return str(path).removeprefix(f"{self._folder}/")

    @model_validator(mode="after")
    def _immune_types_are_defined(self) -> Self:
        for name in self.immune:
            if name in ("tumor", "stroma"):
                raise ValueError(f"immune: {name!r} is reserved and cannot be an immune type.")
            if name not in self.cell_types:
                hint = suggestion(name, self.cell_types)
                raise ValueError(f"immune: {name!r} is not under cell_types.{hint}")
        if len(set(self.immune)) < len(self.immune):
            raise ValueError("immune: a cell type is listed twice.")
        return self

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        self.tipc.check_partners(self.cell_types)
        check_tissue_classes(self.imaging, self.label_map)
        return self

    @model_validator(mode="after")
    def _outcomes_can_be_tested(self) -> Self:
        sections = self.outcomes, self.covariates, self.evidence, self.clinical
        if conflicts := list(outcome_conflicts(*sections)):
            raise ValueError("\n".join(conflicts))
        return self
