"""The parameters of the simulated cohort, which `resources/demo/recipe.yaml` sets and explains."""

from functools import cache

import yaml

from tilscape.base.files import RESOURCES
from tilscape.config.section import Section


class Spread(Section):
    tumor_share: float
    nest: float
    immune: float
    cellularity: float


class Tissue(Section):
    cores: dict[int, float]
    core_radius_um: tuple[float, float]
    tumor_per_mm2: float
    stroma_per_mm2: float
    holes_per_core: float
    hole_radius_um: tuple[float, float]
    between_patients: Spread
    between_cores: Spread


class Pattern(Section):
    tumor_share: float
    nest_um: float
    scattered_tumor: float
    scattered_stroma: float
    aggregates_tumor: float
    aggregates_stroma: float
    aggregate_cells: float
    aggregate_um: float
    hazard_ratio: float
    response: float
    msi: float
    late: float


class Outcomes(Section):
    relapse_per_year: float
    years_from_relapse_to_death: float
    other_deaths_per_year: float
    follow_up_years: tuple[float, float]
    late_stage_hazard_ratio: float
    decade_of_age_hazard_ratio: float
    density_doubling_hazard_ratio: float
    missing_share: float


class Recipe(Section):
    demo_patients: int
    tissue: Tissue
    patterns: dict[str, Pattern]
    outcomes: Outcomes


@cache
def load_recipe() -> Recipe:
    text = (RESOURCES / "demo" / "recipe.yaml").read_text(encoding="utf-8")
    return Recipe.model_validate(yaml.safe_load(text))
