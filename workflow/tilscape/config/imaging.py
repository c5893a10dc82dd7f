"""Settings under `imaging`, and the files that an image's result depends on."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from tilscape.base.errors import InputError
from tilscape.config.label_map import LabelMapSettings
from tilscape.config.section import Section, UserPath

NuclearFeature = Literal[
    "nuclear_area_um2",
    "eccentricity",
    "axis_ratio",
    "median_red",
    "red_entropy_bits",
    "min_grey",
    "max_grey",
    "mean_hematoxylin",
    "mean_eosin",
    "surround_hematoxylin",
    "surround_eosin",
]
Radius = Annotated[float, Field(ge=1, le=10)]
Count = Annotated[int, Field(ge=1, le=100_000)]
Wavenumber = Annotated[float, Field(ge=400, le=8000)]


class TissueSettings(Section):
    min_density: float = Field(
        0.07, gt=0, le=1, description="Optical density over that of glass at which tissue begins."
    )
    min_area_um2: float = Field(2500, ge=0, description="Smaller specks of tissue are dropped.")
    min_hole_um2: float = Field(2500, ge=0, description="Smaller holes count as tissue.")


class NucleusSettings(Section):
    radii_um: tuple[Radius, ...] = Field(
        (2, 3, 4.5), min_length=1, max_length=8, description="Radii at which nuclei are sought."
    )
    min_contrast: float = Field(
        0.2,
        gt=0,
        le=3,
        description="Least step in normalised stain across a nucleus's edge. Lower finds paler "
        "nuclei, and more that are not nuclei.",
    )


class LymphocyteRule(Section):
    min_area_um2: float = Field(6, ge=0, description="Smallest lymphocyte nucleus.")
    max_area_um2: float = Field(24, gt=0, description="Largest lymphocyte nucleus.")
    max_axis_ratio: float = Field(1.7, ge=1, description="Greatest length over width.")
    max_median_red: float = Field(
        125, ge=0, le=255, description="Palest median red, after stain normalisation."
    )


class DabSettings(Section):
    radii_um: tuple[Radius, ...] = Field(
        (2.5, 3.5, 5),
        min_length=1,
        max_length=8,
        description="Radii at which stained cells are sought.",
    )
    min_density: float = Field(
        0.8, gt=0, le=5, description="Least mean DAB optical density of a positive cell."
    )
    min_excess: float = Field(
        0.6, gt=0, le=5, description="Least by which that density exceeds the cell's surroundings."
    )
    min_area_um2: float = Field(20, ge=0, description="Smallest positive cell.")


class SpectrumSettings(Section):
    mnf_components: int = Field(
        25, ge=0, le=500, description="Minimum noise fraction components kept; 0 skips the step."
    )
    smoothing_points: int = Field(9, ge=3, le=99, description="Savitzky-Golay window; odd.")
    baseline_per_cm: tuple[Wavenumber, ...] = Field(
        (950, 1140, 1185, 1360, 1485, 1780, 2780, 3010, 3650),
        description="Wavenumbers that the baseline passes through, besides the spectrum's ends.",
    )
    min_amide: float = Field(
        0.05, gt=0, le=3, description="Amide I absorbance below which a pixel is not tissue."
    )

    @model_validator(mode="after")
    def _window_is_odd(self) -> Self:
        if self.smoothing_points % 2 == 0:
            raise ValueError("smoothing_points must be odd.")
        return self


class TrainingSettings(Section):
    sheet: UserPath | None = Field(
        None,
        description="A table with a row a labelled image: `image`, `labels`, `patient`, and "
        "optionally `array`, `role` and `microns_per_unit`.",
    )
    classes: dict[str, Annotated[int, Field(ge=0)]] = Field(
        {}, description="Each class's value in the label masks. Other values are unlabelled."
    )
    classifier: Literal["linear", "forest"] = Field(
        "linear", description="Nuclei: logistic regression, or a random forest."
    )
    trees: int = Field(50, ge=1, le=1000, description="Trees in a random forest.")
    features: tuple[NuclearFeature, ...] = Field(
        get_args(NuclearFeature),
        min_length=1,
        description="Nuclei: the features to learn from. The first seven are SpaTIL's.",
    )
    smoothing_um: float = Field(
        0,
        ge=0,
        le=100,
        description="Nuclei: add each feature's Gaussian mean over neighbours, with this full "
        "width at half maximum; 0 adds none.",
    )
    folds: int = Field(5, ge=2, le=100, description="Nuclei: folds of patients to validate on.")
    spectra: SpectrumSettings = Field(
        SpectrumSettings(), description="Infrared: preprocessing, which the model then carries."
    )
    spectra_per_class: int = Field(
        20_000, ge=10, le=200_000, description="Infrared: most labelled pixels drawn of a class."
    )
    anova_alpha: float = Field(
        0.05,
        ge=0,
        lt=1,
        description="Infrared: drop metrics that vary by array, patient or core at this level.",
    )
    metrics: int = Field(50, ge=1, le=500, description="Infrared: metrics that mRMR keeps.")
    leaf_sizes: tuple[Count, ...] = Field(
        (5, 50, 500), min_length=1, description="Infrared: leaf sizes to try."
    )
    split_metrics: tuple[Count, ...] = Field(
        (3, 7, 14), min_length=1, description="Infrared: numbers of metrics a split to try."
    )

    @model_validator(mode="after")
    def _classes_are_distinct(self) -> Self:
        if len(set(self.classes.values())) < len(self.classes):
            raise ValueError("two classes have the same value.")
        return self


class ImagingSettings(Section):
    stain: Literal["he", "dab", "infrared"] | None = Field(
        None, description="What the sheet's images are. Required if there are any."
    )
    microns_per_unit: float | None = Field(
        None, gt=0, le=1e4, description="µm a pixel, in place of what the image states."
    )
    model: UserPath | None = Field(
        None,
        description="The classifier that `tilscape train` writes and a run applies. Required for "
        "infrared; for H&E it replaces the lymphocyte rule.",
    )
    tissue: TissueSettings = Field(TissueSettings(), description="Telling tissue from glass.")
    nuclei: NucleusSettings = Field(NucleusSettings(), description="Finding nuclei.")
    lymphocyte: LymphocyteRule = Field(
        LymphocyteRule(), description="The rule that labels H&E nuclei when there is no model."
    )
    dab: DabSettings = Field(DabSettings(), description="Finding DAB-positive cells.")
    majority_pixels: int = Field(
        0,
        ge=0,
        le=20,
        description="Infrared: give each pixel the commonest class up to this many pixels away. "
        "Stray pixels shorten INFORM's distances; but this also erases the smallest true objects.",
    )
    training: TrainingSettings = Field(
        TrainingSettings(), description="What `tilscape train` learns from, and how."
    )

    @model_validator(mode="after")
    def _model_suits_stain(self) -> Self:
        if self.stain == "infrared" and self.model is None:
            raise ValueError(
                "infrared images need `model`: the file that `tilscape train tissue` is to write."
            )
        if self.stain == "dab" and self.model is not None:
            raise ValueError("DAB detection takes no `model`; remove it.")
        return self


def check_tissue_classes(settings: ImagingSettings, label_map: LabelMapSettings) -> None:
    """A cube's classes are the trained ones, so `label_map.classes` may only choose among them."""
    trained = settings.training.classes
    for name, codes in label_map.classes.items():
        if settings.stain == "infrared" and trained and codes != (trained.get(name),):
            raise InputError(
                f"label_map.classes: {name!r} must have the same name and the one value that it "
                "has under imaging.training.classes."
            )


def image_files(path: Path, settings: ImagingSettings) -> list[Path]:
    """Every file whose content the result for this image depends on, the image first."""
    companions = cube_companions(path) if settings.stain == "infrared" else []
    return [path, *companions, *([settings.model] if settings.model else [])]


def cube_companions(path: Path) -> list[Path]:
    """The other files of a cube: a mosaic's tiles, a header's data, or the data's header.

    Agilent's software changes the case of some names, so case is ignored.
    """
    endings = {
        ".dmt": r"_\d{4}_\d{4}\.dmd",
        ".hdr": r"(\.(img|dat|raw|bin|bsq|bil|bip))?",
    }.get(path.suffix.lower(), rf"(\.bsp|({re.escape(path.suffix)})?\.hdr)")
    pattern = re.compile(re.escape(path.stem) + endings, re.IGNORECASE)
    return sorted(p for p in path.parent.glob("*") if pattern.fullmatch(p.name) and p.is_file())
