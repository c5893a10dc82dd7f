"""Risk models judged on patients whom they were not fitted to."""

from tilscape.cohort.validation.external import apply_model
from tilscape.cohort.validation.internal import fit_and_validate

__all__ = ["apply_model", "fit_and_validate"]
