"""One method's tables over the cohort."""

from tilscape.base.errors import InputError
from tilscape.features.registry import METHODS
from tilscape.pipeline.bundle import concatenate
from tilscape.pipeline.jobs import CohortJob
from tilscape.pipeline.tables import publish


def run(job: CohortJob) -> None:
    tables = concatenate(job.slides.values(), METHODS[job.method].tables)
    if not tables:
        raise InputError(f"No usable ROI has what {job.method} needs. Leave it out of `analyses`.")
    publish(job, tables)
