"""A config from YAML files, with every problem in one message."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tilscape.base.errors import InputError, suggestion
from tilscape.base.text import read_text
from tilscape.config.root import Config

FILL_IN = "FILL_IN"  # what a draft has in place of a value that no file states
_CURES = {
    r"character '\t'": " Use spaces, not tabs.",
    "escape": " Between double quotes, write a path with / for each backslash.",
    "mapping values": " Check the indents, and that a space follows each colon, here and above.",
}


class _TextLoader(yaml.SafeLoader):
    """Keeps every scalar as text, where YAML would turn `010` into 8 and `NO` into false."""

    yaml_implicit_resolvers: dict = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and (key.value in seen or seen.add(key.value)):  # type: ignore[func-returns-value]
                raise yaml.MarkedYAMLError(
                    None, None, f"{key.value!r} is set twice", key.start_mark
                )
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver(
    "tag:yaml.org,2002:null", re.compile(r"^(~|null|)$"), ["~", "n", ""]
)
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile(r"^<<$"), ["<"])


def read_keys(path: Path) -> dict:
    """A config file as it was typed, not yet checked."""
    try:
        raw = yaml.load(read_text(path), Loader=_TextLoader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cure = "".join(cure for sign, cure in _CURES.items() if sign in str(error.problem))
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}.{cure}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    if not isinstance(raw, dict):
        raise InputError(f"{path} is not a config: it should hold lines such as `slides: FILE`.")
    return raw


def _merged(base: Mapping, changes: Mapping) -> dict:
    """`base` with `changes` laid over it. A key with no value takes its default."""
    result = dict(base)
    for key, value in changes.items():
        if value is None and isinstance(key, str) and key.isdigit():
            # Between braces, YAML reads `scale: 0,5` as a scale of 0 and an empty key, 5.
            raise InputError(
                f"The config has a stray `,{key}`. Write numbers with a decimal point."
            )
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping):
            below = result.get(key)
            result[key] = _merged(below if isinstance(below, Mapping) else {}, value)
        else:
            result[key] = value
    return result


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _sections(part)


def _keys_beside(location: Sequence[str | int]) -> list[str]:
    """The keys that are allowed where this one stands."""
    sections: list[type[BaseModel]] = [Config]
    for part in location[:-1]:
        fields = [s.model_fields[part] for s in sections if part in s.model_fields]
        sections = [s for field in fields for s in _sections(field.annotation)] or sections
    return [key for section in sections for key in section.model_fields]


def _typed_path(location: Sequence[str | int], raw: Any) -> Iterator[str]:
    """The parts of a location that the user typed, without the names of union members."""
    for part in location:
        if isinstance(raw, Mapping) and part in raw:
            raw = raw[part]
            yield str(part)
        elif isinstance(raw, list) and isinstance(part, int):
            raw = raw[part]


def _problem(error: ErrorDetails) -> str:
    if error["type"] == "extra_forbidden":
        return "unknown key." + suggestion(str(error["loc"][-1]), _keys_beside(error["loc"]))
    if error["input"] == FILL_IN:
        return f"replace {FILL_IN} with its value."
    if error["type"] == "missing":
        return f"`{error['loc'][-1]}` is required."
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    if error["type"] == "tuple_type":
        return "should be a list, such as [a, b]."
    if error["type"] == "float_parsing":
        return f"should be a number such as 0.5, with no comma or unit (found {error['input']!r})."
    found = f" (found {error['input']!r})" if isinstance(error["input"], str) else ""
    return f"{error['msg'].removeprefix('Input ')}{found}."


def _problems(errors: Sequence[ErrorDetails], raw: Mapping) -> Iterator[str]:
    by_key: dict[str, dict[str, None]] = {}
    for error in errors:
        by_key.setdefault(".".join(_typed_path(error["loc"], raw)), {})[_problem(error)] = None
    for key, problems in by_key.items():
        # A value that fits no form fails once for each. The deepest failure is the one meant.
        if not any(other.startswith(f"{key}.") for other in by_key) or "required" in str(problems):
            yield f"{key}: " * bool(key) + " Or: ".join(problems)


def make_config(raw: Mapping, folder: Path = Path(), source: str = "The config") -> Config:
    """The checked config from its keys, with relative paths starting at `folder`."""
    raw = _merged({}, raw)
    try:
        return Config.model_validate(raw, context={"folder": folder})
    except ValidationError as error:
        lines = "".join(f"\n  {line}" for line in _problems(error.errors(), raw))
        raise InputError(f"{source}:{lines}") from None


def load_config(*paths: Path, overrides: Mapping | None = None) -> Config:
    """The checked config. Later files override earlier ones; paths start at the last's folder."""
    raw: dict = {}
    for changes in (*map(read_keys, paths), overrides or {}):
        raw = _merged(raw, changes)
    return make_config(raw, paths[-1].absolute().parent, str(paths[-1]))
