"""One H&E or IHC slide, from pixels to files."""

from pathlib import Path

from shapely.geometry.base import BaseGeometry

from tilscape.base.errors import InputError
from tilscape.config.imaging import ImagingSettings
from tilscape.imaging.brightfield.dab import dab_detector
from tilscape.imaging.brightfield.exports import cell_table, qupath_detections
from tilscape.imaging.brightfield.nuclei import model_detector, rule_detector
from tilscape.imaging.brightfield.overlay import Overlay
from tilscape.imaging.brightfield.slides import Slide
from tilscape.imaging.brightfield.stains import hematoxylin_and_dab, macenko
from tilscape.imaging.brightfield.tiles import (
    Detector,
    detect_in_tiles,
    sample_pixels,
    tissue_tiles,
)
from tilscape.imaging.brightfield.tissue import Tissue, find_tissue
from tilscape.imaging.models import NucleusModel, load_model


def segment_slide(
    slide: Slide, settings: ImagingSettings, folder: Path
) -> tuple[Path, BaseGeometry]:
    """The cell table's path and the tissue in µm. Only one tile's cells are in memory at a time."""
    tissue = find_tissue(slide, settings.tissue, drop_ink=settings.stain == "he")
    detector = _detector(slide, tissue, settings)
    overlay = Overlay(slide, tissue, detector.types)
    cells = folder / "detections.parquet"
    with (
        cell_table(cells, detector) as add_rows,
        qupath_detections(cells.with_suffix(".geojson"), detector, slide.pixel_um) as add_outlines,
    ):
        for found in detect_in_tiles(slide, tissue, tissue_tiles(slide, tissue), detector):
            add_rows(found)
            add_outlines(found)
            overlay.add(found)
    overlay.save(folder / "overlay.jpg")
    return cells, tissue.outline


def _detector(slide: Slide, tissue: Tissue, settings: ImagingSettings) -> Detector:
    if settings.stain == "dab":
        return dab_detector(hematoxylin_and_dab(tissue.glass), settings.dab, settings.nuclei)
    stains = macenko(sample_pixels(slide, tissue), tissue.glass)
    if settings.model is None:
        return rule_detector(stains, settings.nuclei, settings.lymphocyte)
    model, classifier = load_model(settings.model, NucleusModel)
    if model.nuclei != settings.nuclei:
        raise InputError(
            f"{settings.model} learned from nuclei found with other settings ({model.nuclei}). "
            "Set those under imaging.nuclei, or train it again."
        )
    return model_detector(stains, model, classifier)
