"""The settings that a frozen model fixes. Read on every parse, so it imports nothing heavy."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from tilscape.base.errors import InputError, listing
from tilscape.config.root import Config
from tilscape.config.section import Section

FORMAT, VERSION = "tilscape model", 1
# Keys outside the methods' own sections that change what a feature means.
_SHARED_KEYS = {"regions": {"closing_um", "front_um"}, "label_map": {"pixel_um"}}

M = TypeVar("M", bound=BaseModel)


class FrozenSettings(Section):
    """What another cohort's config must agree with. It holds no file name, label or scale."""

    analyses: tuple[str, ...] = Field(min_length=1)
    cell_types: tuple[str, ...]
    immune: tuple[str, ...]
    tissue_classes: tuple[str, ...]
    outcomes: dict[str, Literal["survival", "response"]]
    covariates: dict[str, Literal["continuous", "categorical"]]
    sections: dict[str, dict[str, Any]]


def freeze_settings(config: Config, analyses: Sequence[str]) -> FrozenSettings:
    """The settings of a run of these methods."""
    keys: dict[str, set[str] | None] = {**dict.fromkeys(analyses), **_SHARED_KEYS}
    return FrozenSettings(
        analyses=tuple(analyses),
        cell_types=tuple(config.cell_types),
        immune=config.immune,
        tissue_classes=tuple(config.label_map.classes),
        sections={n: getattr(config, n).model_dump(mode="json", include=keys[n]) for n in keys},
        **_kinds(config),
    )


def _kinds(config: Config) -> dict[str, Any]:
    return {
        "outcomes": {
            name: "survival" if outcome.is_survival else "response"
            for name, outcome in config.outcomes.items()
        },
        "covariates": {
            name: "continuous" if kind == "continuous" else "categorical"
            for name, kind in config.covariates.items()
        },
    }


def read_model_file(path: Path) -> dict[str, Any]:
    """The JSON of a model in a format that this version reads."""
    cure = "Set `model` to the model.json in an earlier run's results."
    try:
        raw = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"model: {path}: {error.strerror}. {cure}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"model: {path} is not whole, valid JSON ({error}). {cure}") from None
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise InputError(f"model: {path} is not a tilscape model. {cure}")
    if raw.get("version") != VERSION:
        raise InputError(
            f"model: {path} has format version {raw.get('version')!r}, from tilscape "
            f"{raw.get('tilscape')}, and this tilscape reads version {VERSION}. Upgrade tilscape."
        )
    return raw


def checked_part(kind: type[M], raw: Any, path: Path, *location: str) -> M:
    """A part of a model file, or an error that names its first fault."""
    try:
        return kind.model_validate(raw)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, (*location, *fault["loc"]))) or "its top level"
        raise InputError(
            f"model: {path} is damaged, or from a newer tilscape, at {where}: "
            f"{fault['msg'].removeprefix('Value error, ').rstrip('.')}. "
            "Use the file as it was written, or upgrade tilscape."
        ) from None


def adopt_model(config: Config) -> Config:
    """The config with its model's analyses and method settings; unchanged if it has no model."""
    if config.model is None:
        return config
    path = config.model
    frozen = checked_part(FrozenSettings, read_model_file(path).get("settings"), path, "settings")
    problems = [*_name_conflicts(config, frozen), *_kind_conflicts(config, frozen)]
    adopted: dict[str, Any] = {}
    for name, values in frozen.sections.items():
        own = getattr(config, name, None)
        if not isinstance(own, Section):
            raise InputError(f"model: {path} has settings for {name!r}. Upgrade tilscape.")
        kept = own.model_dump(exclude=_SHARED_KEYS[name]) if name in _SHARED_KEYS else {}
        adopted[name] = checked_part(type(own), kept | values, path, "settings", "sections", name)
        problems += _set_otherwise(own, adopted[name], name)
    if problems:
        lines = "".join(f"\n  {line}" for line in problems)
        raise InputError(f"The config disagrees with the model {path}:{lines}")
    names = {"analyses": config.analyses or frozen.analyses, "immune": frozen.immune}
    return config.model_copy(update=adopted | names)


def _set_otherwise(own: Section, frozen: Section, section: str) -> Iterator[str]:
    ours, theirs = own.model_dump(mode="json"), frozen.model_dump(mode="json")
    for key in sorted(own.model_fields_set):
        if ours[key] != theirs[key]:
            yield (
                f"{section}.{key}: is {json.dumps(ours[key])}, but the model was made with "
                f"{json.dumps(theirs[key])}. Remove the key: the model supplies it."
            )


def _name_conflicts(config: Config, frozen: FrozenSettings) -> Iterator[str]:
    if extra := _beyond(config.analyses or (), frozen.analyses):
        yield f"analyses: the model has only {listing(frozen.analyses)}. Remove {extra}."
    if config.immune and set(config.immune) != set(frozen.immune):
        yield f"immune: the model has [{listing(frozen.immune)}]. Remove the key, or list these."
    if lacking := _beyond(frozen.cell_types, config.cell_types):
        yield f"cell_types: the model also needs {lacking}. Define each by this cohort's labels."
    if extra := _beyond({"tumor", "stroma"} & set(config.cell_types), frozen.cell_types):
        yield f"cell_types: the model was made without {extra}, which changes features. Remove it."
    if set(config.label_map.classes) != set(frozen.tissue_classes):
        yield f"label_map.classes: the model has [{listing(frozen.tissue_classes)}]. Name the same."


def _beyond(names: Collection[str], known: Collection[str]) -> str:
    return listing(sorted(repr(name) for name in names if name not in known))


def _kind_conflicts(config: Config, frozen: FrozenSettings) -> Iterator[str]:
    for section, kinds in _kinds(config).items():
        for name, kind in getattr(frozen, section).items():
            if kinds.get(name, kind) != kind:
                yield f"{section}.{name}: is {kinds[name]}, but {kind} in the model. Make it so."
