"""TIPC subtypes, found in this cohort or assigned from a frozen model. It reads no outcome."""

from tilscape.cohort.subtypes import assign_subtypes, find_subtypes
from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.config.frozen import checked_part, read_model_file
from tilscape.pipeline.jobs import CohortJob
from tilscape.pipeline.subtype_models import MODELS_FILE, models_text
from tilscape.pipeline.tables import EarlierTables, publish


def run(job: CohortJob) -> None:
    earlier, path = EarlierTables(job), job.config.model
    counts, densities = earlier["tipc_counts"], earlier["densities"]
    if path is None:
        tables, models = find_subtypes(counts, densities, job.config)
    else:
        stored = read_model_file(path).get("subtypes", ())
        models = tuple(checked_part(SubtypeModel, raw, path, "subtypes") for raw in stored)
        tables = assign_subtypes(counts, densities, models, job.config)
    publish(job, tables, {MODELS_FILE: models_text(models)})
