"""A slide's image to a cell table or a label map."""

import pyarrow as pa

from tilscape.imaging.segment import segment_image
from tilscape.pipeline.bundle import write_bundle
from tilscape.pipeline.jobs import SlideJob
from tilscape.pipeline.roi_store import label_map_table
from tilscape.pipeline.slide_files import remove_outputs


def run(job: SlideJob) -> None:
    assert job.row.image is not None
    folder = job.output.parent
    remove_outputs(folder, job.rule)
    found = segment_image(job.row.image, job.config.imaging, job.row.image_microns_per_unit, folder)
    facts = {
        "cells": found.cells and found.cells.name,
        "tissue": None if found.tissue is None else found.tissue.wkb,
        "microns_per_pixel": found.microns_per_pixel,
    }
    tables = {"facts": pa.Table.from_pylist([facts])}
    if found.label_map is not None:
        tables["label_map"] = label_map_table(found.label_map)
    write_bundle(job.output, tables)
