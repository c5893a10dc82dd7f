"""A slide's cells, annotations and label map as ROIs, with a record of what was found."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from shapely.geometry.base import BaseGeometry

from tilscape.base.errors import InputError
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.io.annotations import read_annotations
from tilscape.io.cells.files import open_table
from tilscape.io.cells.plan import wanted_columns
from tilscape.io.cells.read import Part, SlideCells, no_cells, read_cells
from tilscape.io.cells.rules import LabelCount
from tilscape.io.cells.table import frame_table
from tilscape.io.label_maps import at_pixel_size, read_label_map
from tilscape.io.qc import ANNOTATIONS, RoiQc, cell_facts, doubts, near_misses, of_any_type
from tilscape.slide.build import build_roi
from tilscape.slide.placement import place_annotations
from tilscape.slide.regions import Annotations
from tilscape.slide.roi import LabelMap, Roi, RoiKey

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Detected:
    """What segmenting a slide's image gave."""

    cells: Path | None = None  # Parquet with x_um, y_um, type and nuclear_area_um2
    tissue: BaseGeometry | None = None  # in µm
    label_map: LabelMap | None = None
    microns_per_pixel: float | None = None


@dataclass(frozen=True, eq=False)
class Slide:
    rois: list[Roi]  # those that can be measured
    qc: dict[str, np.ndarray]  # the columns of `RoiQc`, for every ROI
    labels: dict[str, np.ndarray]  # `slide`, then the columns of `LabelCount`


def _columns(kind: type, rows: Sequence[Any]) -> dict[str, np.ndarray]:
    """Records as arrays, whose types hold even with no rows."""
    fields = kind.__annotations__.items()
    return {name: np.array([getattr(row, name) for row in rows], of) for name, of in fields}


def label_columns(slide: str, counts: Sequence[LabelCount]) -> dict[str, np.ndarray]:
    """A slide's rows of the table of labels."""
    return {"slide": np.array([slide] * len(counts), str), **_columns(LabelCount, counts)}


def _is_single_type(parts: Sequence[Part], config: Config) -> bool:
    """Whether the file holds only immune cells, and so cannot show where the tissue ends."""
    if "all" in (config.cell_types[name] for name in config.immune):
        return True
    if not any(len(part.cells) for part in parts):
        return config.cell_types.keys().isdisjoint({"tumor", "stroma"})
    return all(of_any_type(part.cells, config.immune).all() for part in parts)


def _status(roi: Roi, has_cells: bool, config: Config) -> str:
    # With one type and a known area, no cells is a density of zero and not a failure.
    zero_counts = roi.label_map is not None or (roi.single_type and roi.tissue.area > 0)
    if not len(roi.cells) and not zero_counts:
        return "no cells"
    if len(roi.cells) and not roi.cells.typed.any():
        return "no typed cells"
    if not roi.key.patient or not roi.key.roi:
        return f"no {'ROI' if roi.key.patient else 'patient'} id"
    if has_cells and len(roi.cells) < config.rois.min_cells:
        return f"under {config.rois.min_cells} cells"
    if has_cells and roi.cells.of_type("tumor").sum() < config.rois.min_tumor_cells:
        return f"under {config.rois.min_tumor_cells} tumor cells"
    return "ok"


def _qc(roi: Roi, part: Part, found: SlideCells, config: Config) -> RoiQc:
    area_um2 = roi.tissue.area
    if roi.label_map is not None and roi.tissue_source == "label map":
        pixels = np.count_nonzero(
            np.isin(roi.label_map.codes, roi.label_map.background, invert=True)
        )
        area_um2 = pixels * roi.label_map.pixel_um**2
    qc = RoiQc(
        *roi.key,
        **cell_facts(roi.cells, config.immune),
        tissue_area_um2=area_um2,
        status=_status(roi, found.has_table, config),
        n_outside=len(part.cells) - len(roi.cells),
        n_ignored=part.n_ignored,
        n_no_position=part.n_no_position,
        single_type=roi.single_type,
        tissue_source=roi.tissue_source,
        format=found.format,
        microns_per_unit=found.microns_per_unit or math.nan,
    )
    if not found.has_table or qc.status != "ok":
        return qc
    said = [*doubts(qc, config, found.stated_microns_per_unit), *near_misses(found.counts, config)]
    return replace(qc, doubt="; ".join(said))


def _rois(
    row: SheetRow, found: SlideCells, annotations: Annotations, detected: Detected, config: Config
) -> list[Roi]:
    single_type = found.has_table and _is_single_type(found.parts, config)
    named = [part for part in found.parts if part.patient and part.roi]
    if detected.label_map is not None and len(named) > 1:
        raise InputError(
            f"{row.label_map}: one label map cannot serve the {len(named)} ROIs of {row.cells}. "
            "Give each its own row of the sheet, or set cells.roi to [] if they are one image."
        )
    positions = [part.cells.xy_um for part in named]
    placed = iter(place_annotations(annotations, positions, single_type, str(row.annotations)))
    in_pixels = found.microns_per_unit if found.microns_per_unit not in (1, 1000) else None
    scale = detected.microns_per_pixel or annotations.microns_per_unit or in_pixels
    rois = []
    for part in found.parts:
        own = next(placed) if part.patient and part.roi else Annotations()
        from_image = own.tissue is None and detected.tissue is not None
        roi = build_roi(
            RoiKey(row.slide, part.patient, part.roi),
            part.cells,
            replace(own, tissue=detected.tissue) if from_image else own,
            single_type=single_type,
            label_map=detected.label_map,
            microns_per_pixel=scale,
        )
        from_map = roi.label_map is not None and not len(roi.cells) and roi.tissue.is_empty
        source = "label map" if from_map else "image" if from_image else roi.tissue_source
        rois.append(replace(roi, tissue_source=source))
    return rois


def outline_counts(found: Mapping[str, int]) -> list[LabelCount]:
    """An annotation file's rows of the table of labels."""
    return [LabelCount(ANNOTATIONS, label, n, "", "outline") for label, n in found.items()]


def _assemble(row: SheetRow, found: SlideCells, detected: Detected, config: Config) -> Slide:
    annotations = read_annotations(
        row.annotations, config.regions, row.annotations_microns_per_unit
    )
    if row.label_map:
        label_map = read_label_map(row.label_map, config.label_map, row.label_map_microns_per_unit)
        detected = replace(detected, label_map=label_map)
    elif detected.label_map and row.image:
        label_map = at_pixel_size(detected.label_map, config.label_map.pixel_um, row.image)
        detected = replace(detected, label_map=label_map)
    rois = _rois(row, found, annotations, detected, config)
    qc = [_qc(roi, part, found, config) for roi, part in zip(rois, found.parts, strict=True)]
    usable = [roi for roi, own in zip(rois, qc, strict=True) if own.status == "ok"]
    counts = [*found.counts, *outline_counts(annotations.labels)]
    return Slide(usable, _columns(RoiQc, qc), label_columns(row.slide, counts))


def _detections(path: Path, row: SheetRow, config: Config) -> SlideCells:
    """Cells found in an image, whose columns and scale are not those of the user's tables."""
    settings = type(config.cells)(ignore=config.cells.ignore)
    own_row = SheetRow(slide=row.slide, patient=row.patient)
    found = read_cells(open_table(path), own_row, config.model_copy(update={"cells": settings}))
    return replace(found, format="image")


def read_slide(row: SheetRow, config: Config, detected: Detected | None = None) -> Slide:
    """A row of the sheet as ROIs. A slide with an image and no cell table needs `detected`.

    Of the config it reads only `cells`, `cell_types`, `immune`, `rois`, `regions` and `label_map`.
    """
    if row.exclude:
        qc = RoiQc(row.slide, row.patient or "", "", status=f"excluded: {row.exclude}")
        return Slide([], _columns(RoiQc, [qc]), label_columns(row.slide, []))
    detected = detected or Detected()
    if row.cells:
        found = read_cells(open_table(row.cells, wanted_columns(config)), row, config)
    elif detected.cells:
        found = _detections(detected.cells, row, config)
    else:
        found = replace(no_cells(row, config), has_table=False)
    return _assemble(row, found, detected, config)


def read_frame(frame: "pd.DataFrame", row: SheetRow, config: Config) -> Slide:
    """The same, with a DataFrame in place of the row's cell table."""
    return _assemble(row, read_cells(frame_table(frame), row, config), Detected(), config)
