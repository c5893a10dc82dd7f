"""Features and subtypes against outcomes, and the frozen model."""

from tilscape.cohort.analysis import analyse_cohort
from tilscape.io.clinical import read_clinical
from tilscape.pipeline.jobs import CohortJob
from tilscape.pipeline.subtype_models import read_models
from tilscape.pipeline.tables import EarlierTables, publish


def run(job: CohortJob) -> None:
    config = job.config
    clinical = read_clinical(config.clinical) if config.clinical else None
    subtypes = read_models(config.results_dir) if "tipc" in job.methods else ()
    tables, model_json = analyse_cohort(config, EarlierTables(job), clinical, subtypes)
    publish(job, tables, {"model.json": model_json})
