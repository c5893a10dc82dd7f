"""An image in; a cell table or a label map out."""

from dataclasses import dataclass
from pathlib import Path

from shapely.geometry.base import BaseGeometry

from tilscape.base.errors import InputError
from tilscape.config.imaging import ImagingSettings
from tilscape.imaging.errors import imaging_extra
from tilscape.slide.roi import LabelMap


@dataclass(frozen=True, eq=False)
class Segmented:
    cells: Path | None  # Parquet: x_um, y_um, type, nuclear_area_um2 and other features
    tissue: BaseGeometry | None  # in µm; empty for bare glass
    label_map: LabelMap | None
    microns_per_pixel: float


def segment_image(
    path: Path, settings: ImagingSettings, microns_per_pixel: float | None, folder: Path
) -> Segmented:
    """Segment one image into `folder`, at the given pixel size, else the config's or the file's.

    Writes `overlay.jpg`, and either `detections.parquet` with `detections.geojson` (H&E, DAB)
    or `label_map.png` (infrared).
    """
    if settings.stain is None:
        raise InputError(f"{path}: set imaging.stain to he, dab or infrared.")
    pixel_um = microns_per_pixel or settings.microns_per_unit
    if settings.stain == "infrared":
        with imaging_extra():
            from tilscape.imaging.infrared.classify import segment_cube
        label_map = segment_cube(path, settings, pixel_um, folder)
        return Segmented(None, None, label_map, label_map.pixel_um)

    with imaging_extra():
        from tilscape.imaging.brightfield.scan import segment_slide
        from tilscape.imaging.brightfield.slides import open_slide
    slide = open_slide(path, pixel_um)
    cells, tissue = segment_slide(slide, settings, folder)
    return Segmented(cells, tissue, None, slide.pixel_um)
