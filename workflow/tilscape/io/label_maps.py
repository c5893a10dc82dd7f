"""Images of tissue classes, as PNG or TIFF."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tilscape.base.errors import InputError
from tilscape.config.label_map import MOST_GRID_PIXELS, LabelMapSettings
from tilscape.slide.roi import LabelMap

MOST_DECODED_BYTES = 2_000_000_000  # 8-bit pixels of 0.5 µm over 22 × 22 mm
_PIXEL_BYTES = {"1": 1, "L": 1, "P": 1, "I;16": 2, "I;16B": 2}  # Pillow keeps the rest in four
_LOSSY = ("jpeg", "tiff_jpeg", "webp")

# Pillow's own limit suits photographs, and would refuse most whole slides.
Image.MAX_IMAGE_PIXELS = MOST_DECODED_BYTES


def read_label_map(
    path: Path, settings: LabelMapSettings, microns_per_unit: float | None
) -> LabelMap:
    """The map at `settings.pixel_um`. `microns_per_unit` is the sheet's, which comes first.

    Each new pixel takes the code under its centre, which keeps every class's share of the area on
    average; a majority vote would erase small scattered classes such as lymphocytes. A palette
    image's codes are its indices.
    """
    scale = _scale(path, settings, microns_per_unit)
    try:
        with Image.open(path, formats=["PNG", "TIFF"]) as image:
            _check_header(path, image)
            pixels = np.asarray(_resampled(path, image, settings.pixel_um / scale))
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except (OSError, SyntaxError) as error:  # Pillow raises the second for a damaged PNG
        raise InputError(
            f"{path} cannot be read as a label map ({error}). It must be a whole PNG or TIFF file."
        ) from error
    return LabelMap(_codes(path, pixels), settings.pixel_um, settings.classes, settings.background)


def at_pixel_size(label_map: LabelMap, pixel_um: float, source: Path) -> LabelMap:
    """A map that was made from an image, resampled as one from a file is."""
    image = _resampled(source, Image.fromarray(label_map.codes), pixel_um / label_map.pixel_um)
    return replace(label_map, codes=np.array(image), pixel_um=pixel_um)


def _scale(path: Path, settings: LabelMapSettings, from_sheet: float | None) -> float:
    if not settings.classes:
        raise InputError(
            f"{path}: the meaning of its pixel values is not set. Give label_map.classes, as in "
            "{tumor: [1], stroma: [2]}."
        )
    scale = from_sheet or settings.microns_per_unit
    if scale is None:
        raise InputError(
            f"{path}: its pixel size is not set. Give label_map.microns_per_unit in the config, "
            "or label_map_microns_per_unit in the sheet."
        )
    return scale


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} would take over {MOST_DECODED_BYTES / 1e9:g} GB once decoded. Export it with 8 "
        "bits a pixel and at a lower resolution: 3 µm a pixel is enough."
    )


def _check_header(path: Path, image: Image.Image) -> None:
    size = image.size
    if size[0] * size[1] * _PIXEL_BYTES.get(image.mode, 4) > MOST_DECODED_BYTES:
        raise _too_large(path)
    if image.info.get("compression") in _LOSSY:
        raise InputError(
            f"{path} has lossy compression, which alters class codes. Export it again as PNG, or "
            "as TIFF with LZW or Deflate."
        )
    if getattr(image, "is_animated", False):
        image.seek(1)
        if image.size == size:  # smaller pages are a pyramid's
            raise InputError(
                f"{path} is a stack of images. Export one image whose pixel values are the classes."
            )
        image.seek(0)


def _resampled(path: Path, image: Image.Image, step: float) -> Image.Image:
    """One pixel in every `step`, along both axes."""
    width, height = (round(side / step) for side in image.size)
    if not 0 < width * height <= MOST_GRID_PIXELS:
        raise InputError(
            f"{path} would be {width:,} × {height:,} pixels once resampled, and must have from 1 "
            f"to {MOST_GRID_PIXELS:,}. Check label_map.microns_per_unit and label_map.pixel_um."
        )
    # A little under `step`, so that no centre falls on the far edge.
    step *= 1 - 1e-12
    return image.transform((width, height), Image.Transform.AFFINE, (step, 0, 0, 0, step, 0))


def _codes(path: Path, pixels: NDArray) -> NDArray[np.integer]:
    """Whole numbers, in the smallest type that holds them."""
    if pixels.ndim == 3:
        grey = pixels[..., 0]
        if pixels.shape[2] > 2 and (pixels[..., 1:3] != grey[..., None]).any():
            raise InputError(
                f"{path} is a colour picture. Export a greyscale or palette (indexed) image whose "
                "pixel values are the class codes."
            )
        pixels = grey
    if pixels.dtype.kind == "f" and not (np.isfinite(pixels) & (pixels == pixels.round())).all():
        raise InputError(
            f"{path} holds values that are not whole numbers, as a probability map does. Export "
            "each pixel's class code instead."
        )
    low, high = int(pixels.min()), int(pixels.max())
    return pixels.astype(np.min_scalar_type(high) if low >= 0 else np.int32)
