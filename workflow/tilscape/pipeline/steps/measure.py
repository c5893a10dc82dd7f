"""One method over a slide's ROIs."""

from collections.abc import Sequence
from pathlib import Path

from tilscape.base.files import aside, safe_name, write_text
from tilscape.features.apply import Measured, measure_rois, stack
from tilscape.features.registry import METHODS
from tilscape.pipeline.bundle import write_bundle
from tilscape.pipeline.jobs import SlideJob
from tilscape.pipeline.roi_store import read_rois
from tilscape.pipeline.slide_files import remove_outputs
from tilscape.report.viewer import layers_script


def _write_files(folder: Path, method: str, measured: Sequence[Measured]) -> None:
    """The method's own files, named for the cell type, and for the ROI where there are several."""
    several_rois = len({key for key, _, _ in measured}) > 1
    several_patients = len({key.patient for key, _, _ in measured}) > 1
    for key, cell_type, measurement in measured:
        parts = [key.patient] * several_patients + [key.roi] * several_rois + [cell_type]
        name = ".".join(safe_name(part, marked="." in part or len(part) > 60) for part in parts)
        for ending, content in measurement.files.items():
            with aside(folder / f"{method}.{name}{ending}") as partial:
                partial.write_bytes(content)


def run(job: SlideJob) -> None:
    assert job.source is not None
    method, folder = METHODS[job.method], job.output.parent
    # A label map alone says nothing of cells: its immune density is unknown, not zero.
    applies = job.has_cells or "immune cells" not in method.needs
    measured = measure_rois(method, read_rois(job.source) if applies else (), job.config)
    remove_outputs(folder, job.rule)
    _write_files(folder, method.name, measured)
    if drawn := [(key, name, m.layers) for key, name, m in measured if m.layers]:
        write_text(folder / f"{method.name}.js", layers_script(drawn))
    write_bundle(job.output, {table: stack(measured, table) for table in method.tables if measured})
