"""Trained classifiers on disk: a JSON description and plain arrays, in one `.npz` archive.

Loading reads numbers and text only. It runs no code from the file.
"""

import json
import zipfile
import zlib
from pathlib import Path
from typing import ClassVar, TypeVar

import numpy as np
from pydantic import Field

from tilscape.base.errors import InputError
from tilscape.base.files import aside
from tilscape.config.imaging import NucleusSettings, SpectrumSettings
from tilscape.config.section import Section
from tilscape.imaging.forest import Forest
from tilscape.imaging.linear import Linear

# Raise this with any change to the file, or to what a feature or metric means.
FORMAT_VERSION = 1

Classifier = Forest | Linear


class Model(Section):
    kind: ClassVar[str]
    classes: tuple[str, ...]
    features: tuple[str, ...]


class NucleusModel(Model):
    kind = "nuclei"
    nuclei: NucleusSettings
    smoothing_um: float = Field(ge=0, le=100)


class TissueModel(Model):
    kind = "tissue"
    codes: tuple[int, ...]  # each class's value in the label map
    spectra: SpectrumSettings
    wavenumbers_per_cm: tuple[float, ...]


M = TypeVar("M", bound=Model)


def save_model(path: Path, model: Model, classifier: Classifier) -> None:
    header = {"version": FORMAT_VERSION, "kind": model.kind, "model": model.model_dump()}
    with aside(path) as partial, partial.open("wb") as file:
        np.savez_compressed(
            file, allow_pickle=False, header=json.dumps(header), **classifier._asdict()
        )


def load_model(path: Path, expected: type[M]) -> tuple[M, Classifier]:
    cure = f"Make it with `tilscape train {expected.kind} CONFIG`."
    if not path.is_file():
        raise InputError(f"{path} (imaging.model) does not exist. {cure}")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            header = json.loads(archive["header"].item())
            if (header["kind"], header["version"]) != (expected.kind, FORMAT_VERSION):
                raise ValueError(f"it is for {header['kind']}, in format {header['version']}")
            model = expected.model_validate(header["model"])
            form = Forest if "roots" in archive else Linear
            classifier = form(*(archive[name] for name in form._fields))
        if not classifier.is_sound(len(model.features), len(model.classes)):
            raise ValueError("its numbers are damaged")
    except (ValueError, KeyError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not a {expected.kind} model in format {FORMAT_VERSION} ({error}). {cure}"
        ) from error
    return model, classifier
