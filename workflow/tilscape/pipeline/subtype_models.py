"""The subtype models, on their way from the clustering step to `model.json`."""

from pathlib import Path

from pydantic import TypeAdapter

from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.pipeline.layout import WORK

MODELS_FILE = f"{WORK}/subtype_models.json"
_MODELS = TypeAdapter(tuple[SubtypeModel, ...])


def models_text(models: tuple[SubtypeModel, ...]) -> str:
    return _MODELS.dump_json(models).decode()


def read_models(results: Path) -> tuple[SubtypeModel, ...]:
    return _MODELS.validate_json((results / MODELS_FILE).read_bytes())
