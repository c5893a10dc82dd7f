"""Every method's features for each patient."""

from tilscape.features.apply import feature_tables
from tilscape.features.registry import METHODS
from tilscape.pipeline.jobs import CohortJob
from tilscape.pipeline.tables import EarlierTables, publish


def run(job: CohortJob) -> None:
    tables = EarlierTables(job)
    qc = tables["slide_qc"]
    patients = sorted(qc.loc[qc["status"] == "ok", "patient"].unique())
    methods = [METHODS[name] for name in job.methods]
    publish(job, feature_tables(methods, tables, patients, job.config))
