"""Outcomes, covariates and how they are tested."""

from typing import Any

from tilscape.config.section import Section

Outcome = dict[str, Any]
Covariate = Any


class EvidenceSettings(Section):
    pass
