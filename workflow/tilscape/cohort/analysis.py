"""The whole cohort layer, in order: tests, validation, associations, then one correction."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tilscape.cohort.associations import associate
from tilscape.cohort.data import assemble
from tilscape.cohort.evidence import test_outcomes
from tilscape.cohort.frozen import load_model
from tilscape.cohort.ledger import correct
from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.cohort.summary import summarise_features
from tilscape.cohort.validation import apply_model, fit_and_validate
from tilscape.config.root import Config
from tilscape.io.clinical import ClinicalTable


def analyse_cohort(
    config: Config,
    tables: Mapping[str, pd.DataFrame],
    clinical: ClinicalTable | None,
    subtypes: Sequence[SubtypeModel],
) -> tuple[dict[str, pd.DataFrame], str]:
    """The cohort's result tables, and the text of the model that was fitted or applied."""
    cohort = assemble(config, tables, clinical)
    tests, evidence = test_outcomes(cohort)
    if config.model is None:
        added, validation, model = fit_and_validate(cohort, subtypes)
    else:
        model = load_model(config.model)
        added, validation = apply_model(cohort, model)
    associated, associations = associate(cohort, model.subtypes)
    own = {
        "tests": correct([*tests, *added, *associated], config.evidence),
        "feature_summary": summarise_features(tables["features"], tables["densities"]),
    }
    return evidence | validation | associations | own, model.text()
