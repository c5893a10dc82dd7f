"""The report, its figures and the provenance record."""

from functools import lru_cache

from tilscape.features.apply import example
from tilscape.features.registry import METHODS
from tilscape.pipeline.jobs import CohortJob
from tilscape.pipeline.provenance import provenance
from tilscape.pipeline.receipts import rule_of
from tilscape.pipeline.roi_store import read_rois
from tilscape.pipeline.tables import EarlierTables, publish
from tilscape.pipeline.tidy import tidy
from tilscape.report.assemble import assemble
from tilscape.report.results import Results
from tilscape.slide.roi import Roi, RoiKey


def run(job: CohortJob) -> None:
    @lru_cache(maxsize=1)  # a whole slide is large
    def rois_of(slide: str) -> dict[RoiKey, Roi]:
        return {roi.key: roi for roi in read_rois(job.slides[slide])}

    def roi(key: RoiKey) -> Roi:
        return rois_of(key[0])[key]

    tidy(job.config.results_dir, job.slide_rules, [job.rule, *map(rule_of, job.receipts)])
    results = Results(
        job.config,
        EarlierTables(job),
        roi,
        lambda method, key, cell_type: example(METHODS[method], roi(key), cell_type, job.config),
        {slide: output.parent for slide, output in job.slides.items()},
    )
    files = assemble(results, [METHODS[name] for name in job.methods])
    publish(
        job, {}, files | {"provenance.json": provenance(job.config, job.methods, job.checksums)}
    )
