"""The rows of the tables about associations, and their names in the ledger."""

from dataclasses import dataclass, replace

from tilscape.cohort.ledger import Test
from tilscape.stats.agreement import Agreement

# The ledger's `outcome`, which no configured outcome is likely to share.
CLINICAL, VARIABLES = "clinical: ", "clinical variables"
CORES, READERS = "agreement: cores", "agreement: readers"
# The ledger's `model`.
SUBTYPES, STAGES, STAGE_PAIRS = "subtypes", "stages", "stage pairs"
BETWEEN_READERS, WITH_FEATURES, AMONG_CORES = "between readers", "with features", "among cores"


@dataclass(frozen=True)
class SubtypeLevel:
    """A row of `subtype_associations`."""

    cell_type: str
    partner: str
    variable: str
    subtype: str
    level: str
    patients: int
    share: float  # of the subtype's patients who have a value
    residual: float


@dataclass(frozen=True)
class StageSummary:
    """A row of `stage_features`."""

    variable: str
    cell_type: str
    method: str
    feature: str
    level: str
    patients: int
    mean: float
    p5: float
    q1: float
    median: float
    q3: float
    p95: float


@dataclass(frozen=True)
class GradePair:
    """A row of `reader_grades`."""

    reader: str
    other_reader: str
    grade: str
    other_grade: str
    patients: int


@dataclass(frozen=True)
class CoreAgreement:
    """A row of `core_agreement`."""

    cell_type: str
    method: str
    feature: str
    variant: str
    measure: str
    patients: int
    rois: int
    estimate: float
    lower: float
    upper: float
    rank_icc: float
    status: str


TABLES = {
    "subtype_associations": SubtypeLevel,
    "stage_features": StageSummary,
    "reader_grades": GradePair,
    "core_agreement": CoreAgreement,
}


def with_agreement(row: Test, test: str, measure: str, found: Agreement) -> Test:
    return replace(row, test=test, measure=measure, **vars(found))
