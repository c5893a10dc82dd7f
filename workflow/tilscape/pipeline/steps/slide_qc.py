"""The slides' quality checks, and the checks that only the whole cohort can show."""

from tilscape.features.density import density_tables
from tilscape.io.qc import require_sound_cohort
from tilscape.pipeline.bundle import concatenate
from tilscape.pipeline.jobs import CohortJob
from tilscape.pipeline.tables import publish


def run(job: CohortJob) -> None:
    gathered = concatenate(job.slides.values(), ["slide_qc", "slide_labels", "roi_densities"])
    qc, labels, counts = (table.to_pandas() for table in gathered.values())
    require_sound_cohort(qc, labels, job.config)
    publish(job, {"slide_qc": qc, "slide_labels": labels, **density_tables(counts)})
