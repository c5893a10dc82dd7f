"""Marked points against detected cells, box by box."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from scipy.spatial import KDTree

from tilscape.base.arrays import Floats, Ints
from tilscape.base.errors import InputError, listing, suggestion
from tilscape.config.root import Config
from tilscape.geometry.matching import match_points
from tilscape.io.marks import Marks, read_marks
from tilscape.io.results import write_csv
from tilscape.pipeline.counting.slides import MARKS, RECORD, require_new, rois_by_slide
from tilscape.slide.roi import Roi, RoiKey
from tilscape.slide.tissue import drawn_tissue
from tilscape.stats.agreement import spearman
from tilscape.stats.detection import pooled_rate

NEAR_BOX_UM = 25.0  # a mark farther than this from every box cannot be a cell on a box's edge
COUNTS = ["matched", "marked", "detected"]


@dataclass(frozen=True)
class Scoring:
    radius_um: float
    cell_type: str | None = None  # the config's one immune type, if not given
    label: str | None = None  # the class of points to use, where there are several


def write_score(config: Config, folder: Path, out: Path, scoring: Scoring) -> pd.DataFrame:
    """Write `counts.csv` and `quality.csv`, and return the second: all slides, then each."""
    require_new(out, "Give --out a new folder.")
    cell_type = _cell_type(config, scoring.cell_type)
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} has no {RECORD}. Make it with `tilscape segmentation boxes`.")
    boxes = pd.read_parquet(folder / RECORD)
    files = _marks_files(folder / MARKS, set(boxes["file"]))
    marks = _of_one_class({name: read_marks(path) for name, path in files.items()}, scoring.label)
    counted = []
    for roi, own in _with_rois(config, boxes[boxes["file"].isin(files)]):
        name = own["file"].iloc[0]
        marks_um = _placed(marks[name], own, roi, files[name])
        detected_um = roi.cells.xy_um[roi.cells.of_type(cell_type)]
        counted.append(own.assign(**count_boxes(own, marks_um, detected_um, scoring.radius_um)))
    counts = pd.concat(counted).sort_index().assign(cell_type=cell_type)
    quality = quality_table(counts).assign(cell_type=cell_type, radius_um=scoring.radius_um)
    for name, table in (("counts", counts), ("quality", quality)):
        write_csv(pa.Table.from_pandas(table, preserve_index=False), out / f"{name}.csv")
    return quality


def _cell_type(config: Config, asked: str | None) -> str:
    if asked is None and len(config.immune) == 1:
        return config.immune[0]
    defined = [name for name, rule in config.cell_types.items() if rule != "rest"]
    if asked is None or asked not in defined:
        raise InputError(f"Set --cell-type to the type that was marked: {listing(defined)}.")
    return asked


def _marks_files(folder: Path, names: set[str]) -> dict[str, Path]:
    """Each counted ROI's file, by the name of its boxes."""
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        name = path.stem
        if name not in names:
            raise InputError(f"{path} is named for no file of boxes.{suggestion(name, names)}")
        if files.setdefault(name, path) != path:
            raise InputError(f"{path} and {files[name]} are for the same boxes. Keep one.")
    if not files:
        raise InputError(f"{folder} has no marks. Save them there, as in {min(names)}.tsv.")
    return files


def _of_one_class(marks: dict[str, Marks], label: str | None) -> dict[str, Floats]:
    found = sorted({name for own in marks.values() for name in own.labels})
    if label not in found and (label is not None or len(found) > 1):
        raise InputError(f"Set --label to one of the marks' classes: {listing(map(repr, found))}.")
    return {
        name: own.xy[np.array([label in (None, its) for its in own.labels], dtype=bool)]
        for name, own in marks.items()
    }


def _with_rois(config: Config, boxes: pd.DataFrame) -> Iterator[tuple[Roi, pd.DataFrame]]:
    pending = {RoiKey(*key): own for key, own in boxes.groupby(list(RoiKey._fields))}
    for rois in rois_by_slide(config, set(boxes["slide"])):
        yield from ((roi, pending.pop(roi.key)) for roi in rois if roi.key in pending)
    if pending:
        lost = listing(own["file"].iloc[0] for own in pending.values())
        raise InputError(f"The config no longer gives the ROIs of {lost}. Restore it.")


def _box_of(xy_um: Floats, boxes: pd.DataFrame, margin_um: float = 0.0) -> Ints:
    """The position of the box that holds each point, or −1."""
    half_um = boxes["side_um"].iloc[0] / 2
    centres_um = boxes[["x0_um", "y0_um"]].to_numpy() + half_um
    distance_um, box = KDTree(centres_um).query(xy_um, p=np.inf)
    return np.where(distance_um <= half_um + margin_um, box, -1)


def _placed(xy: Floats, boxes: pd.DataFrame, roi: Roi, path: Path) -> Floats:
    """Marks in µm, once each, less those where annotations leave the detections out too."""
    scale = boxes["microns_per_pixel"].iloc[0]
    xy_um = np.unique(xy, axis=0) * scale
    far = np.count_nonzero(_box_of(xy_um, boxes, NEAR_BOX_UM) < 0)
    if far > len(xy_um) / 2:
        raise InputError(
            f"{path}: {far} of {len(xy_um)} marks are far from every box. They must be in the "
            f"image's pixels ({scale:g} µm each), and from the image that the boxes are for."
        )
    if drawn_tissue(roi.annotations, roi.single_type):
        return xy_um[shapely.intersects_xy(roi.tissue, xy_um)]
    exclude = roi.annotations.exclude
    return xy_um[~shapely.contains_xy(exclude, xy_um)] if exclude else xy_um


def count_boxes(
    boxes: pd.DataFrame, marks_um: Floats, detected_um: Floats, radius_um: float
) -> dict[str, Ints]:
    """A matched pair counts in the box of its mark, so a box's edge cannot split it in two."""
    marked, found = match_points(marks_um, detected_um, radius_um)
    mark_box, detection_box = _box_of(marks_um, boxes), _box_of(detected_um, boxes)
    detection_box[found] = mark_box[marked]
    return {
        name: np.bincount(box[box >= 0], minlength=len(boxes))
        for name, box in zip(COUNTS, (mark_box[marked], mark_box, detection_box), strict=True)
    }


def quality_table(counts: pd.DataFrame) -> pd.DataFrame:
    """The first row pools all boxes, and its `slide` is empty."""
    groups = [("", counts), *counts.groupby("slide")]
    return pd.DataFrame([{"slide": slide} | _quality(own) for slide, own in groups])


def _quality(counts: pd.DataFrame) -> dict[str, float | str]:
    matched, marked, detected = counts[COUNTS].to_numpy().T
    row: dict[str, float | str] = {"boxes": len(counts), **counts[COUNTS].sum()}
    for name, totals in (("recall", marked), ("precision", detected)):
        rate = pooled_rate(matched, totals)
        row |= {name: rate.estimate, f"{name}_se": rate.se, f"{name}_se_boxes": rate.se_boxes}
    rho = spearman(marked, detected).estimate
    lacks = {
        "no marked cell": not marked.any(),
        "no detected cell": not detected.any(),
        "ρ needs 4 boxes whose counts vary": np.isnan(rho),
    }
    return row | {"spearman_rho": rho, "status": "; ".join(filter(lacks.get, lacks)) or "ok"}
