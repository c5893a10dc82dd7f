"""What drawing boxes and scoring them share: the slides' ROIs, and a folder to write in."""

from collections.abc import Collection, Iterator
from pathlib import Path

from tilscape.base.errors import InputError, suggestion
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow, read_sheet
from tilscape.io.ingest import read_slide
from tilscape.pipeline.analyses import has_cells
from tilscape.pipeline.plan import Plan
from tilscape.pipeline.roi_store import read_rois
from tilscape.slide.roi import Roi

RECORD, MARKS = "boxes.parquet", "marks"


def rois_by_slide(config: Config, slides: Collection[str]) -> Iterator[list[Roi]]:
    """Each named slide's usable ROIs; with none named, those of every slide that has cells."""
    rows = {r.slide: r for r in read_sheet(config) if has_cells(r, config) and not r.exclude}
    for slide in slides:
        if slide not in rows:
            raise InputError(
                f"{config.slides} has no slide {slide!r} that has cells and is not excluded."
                + suggestion(slide, rows)
            )
    chosen = [row for slide, row in rows.items() if slide in slides or not slides]
    stored = _stored(config, [row for row in chosen if row.cells is None])
    for row in chosen:
        yield read_slide(row, config).rois if row.cells else read_rois(stored[row.slide])


def _stored(config: Config, rows: Collection[SheetRow]) -> dict[str, Path]:
    """Where a run with this config left the cells that it found in these slides' images."""
    if not rows:
        return {}
    plan = Plan(config)
    paths = {
        slide.row.slide: config.folder / plan.slide_output("ingest", folder)
        for folder, slide in plan.slides.items()
    }
    for row in rows:
        if not paths[row.slide].exists():
            raise InputError(
                f"{row.image} has not been segmented with this config. Use `tilscape run` first."
            )
    return paths


def require_new(folder: Path, cure: str) -> None:
    """Refuse a place that holds anything."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use, and nothing is overwritten. {cure}")
