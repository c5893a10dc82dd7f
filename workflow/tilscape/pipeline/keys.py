"""Keys that name a step's output for everything that it depends on.

An output that exists under its key is current, whatever the file times say and even if Snakemake's
own records are lost.
"""

import json
import re
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from tilscape.base.sources import fingerprint, sources

# These run the workflow, or develop it, and cannot change a result.
_MACHINERY = re.compile(r"snakemake|typer|rich|joblib|psutil|.*extra == .dev.")


@cache
def package_versions() -> dict[str, str]:
    """The installed libraries that results depend on."""
    versions = {}
    for requirement in metadata.requires("tilscape") or ():
        if not _MACHINERY.match(requirement):
            name = re.split(r"[^\w.-]", requirement)[0]
            with suppress(metadata.PackageNotFoundError):  # an extra that is not installed
                versions[name] = metadata.version(name)
    return versions


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, Path):
        return value.name  # files count by their content, so a project can move
    raise TypeError(f"{value!r} cannot be part of a key")


def step_key(modules: list[str], *settings: Any) -> str:
    """A key of a step's code, with its imports and the libraries, and of its settings."""
    return fingerprint(
        [*sources(*modules), json.dumps([package_versions(), settings], default=_plain)]
    )
