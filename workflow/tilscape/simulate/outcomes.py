"""A simulated patient's covariates and outcomes."""

from typing import Literal

import numpy as np

from tilscape.simulate.recipe import Outcomes, Pattern, Recipe

# What the outcomes depend on. With "patterns", stage and age count too.
Driver = Literal["patterns", "density", "nothing"]
Record = dict[str, str | float]

TYPICAL_PER_MM2 = 200
TYPICAL_HAZARD_RATIO, TYPICAL_RESPONSE = 0.8, 0.35
MEAN_AGE = 66


def _covariates(pattern: Pattern, rng: np.random.Generator) -> tuple[int, str, str, str]:
    age = int(np.clip(rng.normal(MEAN_AGE, 10), 30, 92))
    sex, late, higher, msi = rng.random(4) < [0.5, pattern.late, 0.5, pattern.msi]
    stage = ("I", "II", "III", "IV")[2 * int(late) + int(higher)]
    return age, "female" if sex else "male", stage, "MSI-high" if msi else "MSS"


def _survival(hazard_ratio: float, recipe: Outcomes, rng: np.random.Generator) -> Record:
    """Death from cancer follows a relapse; other deaths and the end of follow-up censor both."""
    relapse = rng.exponential(1 / (recipe.relapse_per_year * hazard_ratio))
    ends = {
        "died of cancer": relapse + rng.exponential(recipe.years_from_relapse_to_death),
        "died of other causes": rng.exponential(1 / recipe.other_deaths_per_year),
        "alive": rng.uniform(*recipe.follow_up_years),
    }
    status, years = min(ends.items(), key=lambda end: end[1])
    return {
        "years": round(years, 3),
        "status": status,
        "years_to_relapse": round(min(relapse, years), 3),
        "relapse": "yes" if relapse < years else "no",
    }


def _grades(doublings: float, rng: np.random.Generator) -> Record:
    """Two simulated readers' grades of the infiltrate, 0 to 3, which follow density with error."""
    first, second = np.digitize(doublings + rng.normal(0, 0.6, 2), [-1.2, 0.3, 1.5])
    return {"til_grade_a": int(first), "til_grade_b": int(second)}


def simulate_record(
    pattern: Pattern, per_mm2: float, driver: Driver, whole: Recipe, rng: np.random.Generator
) -> Record:
    """A row of the clinical table, for a patient with this pattern and immune density."""
    recipe, doublings = whole.outcomes, np.log2((per_mm2 + 10) / TYPICAL_PER_MM2)
    if driver == "nothing":  # the covariates and grades are cut loose from the tissue too
        patterns = list(whole.patterns.values())
        pattern, doublings = patterns[rng.integers(len(patterns))], rng.normal(0, 1.8)
    age, sex, stage, msi = _covariates(pattern, rng)
    if driver == "patterns":
        hazard_ratio = (
            pattern.hazard_ratio
            * recipe.late_stage_hazard_ratio ** (stage in ("III", "IV"))
            * recipe.decade_of_age_hazard_ratio ** ((age - MEAN_AGE) / 10)
        )
        response = pattern.response
    else:
        effect = recipe.density_doubling_hazard_ratio**doublings if driver == "density" else 1.0
        hazard_ratio = TYPICAL_HAZARD_RATIO * effect
        response = 1 / (1 + effect * (1 - TYPICAL_RESPONSE) / TYPICAL_RESPONSE)
    responds, better = rng.random(2) < [response, 0.4]
    no_stage, no_msi = rng.random(2) < recipe.missing_share
    return {
        "age": age,
        "sex": sex,
        "stage": "nd" if no_stage else stage,
        "msi": "nd" if no_msi else msi,
        **_survival(float(hazard_ratio), recipe, rng),
        "recist": ("PD", "SD", "PR", "CR")[2 * int(responds) + int(better)],
        **_grades(doublings, rng),
    }
