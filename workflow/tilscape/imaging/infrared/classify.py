"""One cube, from spectra to a label map."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import correlate1d

from tilscape.base.errors import InputError
from tilscape.base.files import aside
from tilscape.config.imaging import ImagingSettings
from tilscape.config.label_map import MOST_GRID_PIXELS
from tilscape.imaging.errors import no_pixel_size
from tilscape.imaging.infrared.cubes import Cube, open_cube
from tilscape.imaging.infrared.metrics import spectral_metrics
from tilscape.imaging.infrared.spectra import preprocessor
from tilscape.imaging.models import Classifier, TissueModel, load_model
from tilscape.imaging.pictures import class_colours, fitted, labelled, save_overlay
from tilscape.slide.roi import LabelMap


def segment_cube(
    path: Path, settings: ImagingSettings, pixel_um: float | None, folder: Path
) -> LabelMap:
    """The cube's tissue classes at its own pixel size, with 0 where there is no tissue."""
    assert settings.model is not None
    model, forest = load_model(settings.model, TissueModel)
    if "tumor" not in model.classes:
        raise InputError(
            f"{settings.model} has no class named `tumor`, from which INFORM measures. Rename one "
            "under imaging.training.classes and train again."
        )
    cube = open_cube(path)
    if not (pixel_um := pixel_um or cube.pixel_um):
        raise no_pixel_size(path)
    if cube.shape[0] * cube.shape[1] > MOST_GRID_PIXELS:
        raise InputError(f"{path} has over {MOST_GRID_PIXELS:,} pixels. Split it, or bin them.")
    codes, amide = classify(cube, model, forest)
    codes = majority(codes, settings.majority_pixels)
    picture = _coloured(codes, model)
    with aside(folder / "label_map.png") as partial:
        picture.save(partial)
    _save_overlay(folder / "overlay.jpg", picture, amide, model, pixel_um)
    classes = {name: (code,) for name, code in zip(model.classes, model.codes, strict=True)}
    return LabelMap(codes, pixel_um, classes)


def classify(cube: Cube, model: TissueModel, forest: Classifier) -> tuple[NDArray, NDArray]:
    """Each pixel's class code, and its amide I absorbance."""
    axis = np.array(model.wavenumbers_per_cm)
    metrics = spectral_metrics(axis).only(model.features)
    preprocess = preprocessor(cube, axis, model.spectra, metrics.readout)
    codes, amide = np.zeros(cube.shape, np.uint8), np.zeros(cube.shape, np.float16)
    for place, raw in cube.blocks():
        amide[place], is_tissue, read = preprocess(raw)
        called = forest.probabilities(metrics.values(read)).argmax(axis=1)
        codes[place][is_tissue] = np.take(model.codes, called)
    return codes, amide


def majority(codes: NDArray, reach: int) -> NDArray:
    """The commonest class in the square around each tissue pixel; its own wins a tie."""
    best, most = codes.copy(), np.zeros(codes.shape, np.uint16)
    for code in np.unique(codes[codes > 0]):
        is_code = codes == code
        votes = is_code.astype(np.uint16)
        for axis in (0, 1):
            votes = correlate1d(votes, np.ones(2 * reach + 1), axis, mode="constant")
        votes = 2 * votes + is_code
        best[(votes > most) & (codes > 0)] = code
        np.maximum(most, votes, out=most)
    return best


def _coloured(codes: NDArray, model: TissueModel) -> Image.Image:
    """A palette image: it shows colours, and reads back as the codes."""
    palette = np.zeros((256, 3), np.uint8)
    palette[list(model.codes)] = class_colours(model.classes)
    picture = Image.fromarray(codes)
    picture.putpalette(palette.tobytes())
    return picture


def _save_overlay(
    path: Path, classes: Image.Image, amide: NDArray, model: TissueModel, pixel_um: float
) -> None:
    counts = np.take(classes.histogram(), model.codes)
    shares = counts / max(counts.sum(), 1)
    legend = [f"{name} ({share:.0%})" for name, share in zip(model.classes, shares, strict=True)]
    step = max(max(amide.shape) // 2000, 1)
    grey = amide[::step, ::step].astype(np.float32)
    grey = (255 * grey / np.maximum(np.percentile(grey, 99.5), model.spectra.min_amide)).clip(
        0, 255
    )
    nearest = Image.Resampling.NEAREST
    panels = [
        labelled(
            fitted(Image.fromarray(grey.astype(np.uint8)), nearest).convert("RGB"),
            f"amide I; {classes.width * pixel_um / 1000:.3g} mm wide",
        ),
        labelled(fitted(classes, nearest).convert("RGB"), "tissue classes"),
    ]
    save_overlay(path, [panels], dict(zip(legend, class_colours(model.classes), strict=True)))
