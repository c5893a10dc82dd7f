"""A slide's files to its ROIs."""

from pathlib import Path

import pyarrow as pa
import shapely

from tilscape.base.files import write_text
from tilscape.io.ingest import Detected, read_slide
from tilscape.pipeline.bundle import read_bundle, write_bundle
from tilscape.pipeline.jobs import SlideJob
from tilscape.pipeline.roi_store import label_map_from, roi_tables
from tilscape.pipeline.slide_files import remove_outputs
from tilscape.report.viewer import cells_script
from tilscape.slide.density import count_cells


def _detected(path: Path) -> Detected:
    tables = read_bundle(path)
    facts = tables["facts"].to_pylist()[0]
    return Detected(
        facts["cells"] and path.with_name(facts["cells"]),
        shapely.from_wkb(facts["tissue"]),
        label_map_from(tables["label_map"]) if "label_map" in tables else None,
        facts["microns_per_pixel"],
    )


def run(job: SlideJob) -> None:
    slide = read_slide(job.row, job.config, _detected(job.source) if job.source else None)
    tables = {
        "slide_qc": pa.table(slide.qc),
        "slide_labels": pa.table(slide.labels),
        "roi_densities": pa.table(
            count_cells(slide.rois if job.has_cells else (), job.config.immune)
        ),
    }
    remove_outputs(job.output.parent, job.rule)
    write_text(job.output.with_name("ingest.js"), cells_script(slide.rois))
    write_bundle(job.output, tables | roi_tables(slide.rois))
