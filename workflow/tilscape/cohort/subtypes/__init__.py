"""TIPC subtypes: found by consensus clustering, or assigned from a frozen model."""

from tilscape.cohort.subtypes.assignment import assign_subtypes
from tilscape.cohort.subtypes.discovery import find_subtypes
from tilscape.cohort.subtypes.tables import TABLES

__all__ = ["TABLES", "assign_subtypes", "find_subtypes"]
