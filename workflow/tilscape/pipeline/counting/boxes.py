"""Sample boxes, as files for QuPath and as a table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError
from tilscape.base.files import safe_name, write_text
from tilscape.base.seeds import stream
from tilscape.config.root import Config
from tilscape.geometry.sample_boxes import latin_boxes
from tilscape.io.marks import boxes_geojson
from tilscape.io.results import write_csv, write_parquet
from tilscape.pipeline.counting.slides import MARKS, RECORD, require_new, rois_by_slide
from tilscape.slide.roi import Roi, RoiKey

MOST_TILES = 20_000_000  # over an ROI's bounding box


@dataclass(frozen=True)
class Sampling:
    boxes: int  # in each ROI
    side_um: float
    slides: Collection[str] = ()  # all, if empty
    microns_per_pixel: float | None = None  # in place of what the config implies


@dataclass(frozen=True, eq=False)
class _Sample:
    key: RoiKey
    title: str
    corners_um: Floats
    microns_per_pixel: float


def write_boxes(config: Config, folder: Path, sampling: Sampling) -> pa.Table:
    """Fill a new folder, and return its table of boxes."""
    require_new(folder, "Give a new or empty folder.")
    samples = [sample for sample in _samples(config, sampling) if len(sample.corners_um)]
    if not samples:
        raise InputError(
            f"{config.slides}: no slide has cells and room for a {sampling.side_um:g} µm box."
        )
    rows = []
    for number, sample in enumerate(samples, 1):
        name, scale = f"{number:03d}_{safe_name(sample.title)}", sample.microns_per_pixel
        geojson = boxes_geojson(sample.corners_um / scale, sampling.side_um / scale)
        write_text(folder / "boxes" / f"{name}.geojson", geojson)
        rows += [
            {"file": name, **sample.key._asdict(), "box": box, "x0_um": x, "y0_um": y}
            | {"side_um": sampling.side_um, "microns_per_pixel": scale}
            for box, (x, y) in enumerate(sample.corners_um.tolist(), 1)
        ]
    table = pa.Table.from_pylist(rows)
    write_csv(table, folder / "boxes.csv")
    write_parquet(table, folder / RECORD)
    (folder / MARKS).mkdir()
    return table


def _samples(config: Config, sampling: Sampling) -> Iterator[_Sample]:
    for rois in rois_by_slide(config, sampling.slides):
        for roi in rois:
            scale = sampling.microns_per_pixel or roi.microns_per_pixel
            if scale is None:
                raise InputError(
                    f"Slide {roi.key.slide!r}: its cells are in µm, so its image's pixel size is "
                    "not known. Give --microns-per-pixel."
                )
            title = roi.key.slide if len(rois) == 1 else "_".join(roi.key)
            yield _Sample(roi.key, title, _corners_um(roi, sampling, config.seed), scale)


def _corners_um(roi: Roi, sampling: Sampling, seed: int) -> Floats:
    if roi.tissue.envelope.area > MOST_TILES * sampling.side_um**2:
        raise InputError(
            f"Slide {roi.key.slide!r} spans over {MOST_TILES:,} boxes. Give a larger --side-um."
        )
    rng = stream(seed, "sample boxes", *roi.key)
    return latin_boxes(roi.tissue, sampling.side_um, sampling.boxes, rng)
