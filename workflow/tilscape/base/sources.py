"""The package's own source files, so that caches can follow edits to code."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

_SITE = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(r"^\s*from (tilscape[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# These list every method. Following them would tie each method to all the others.
_INDEXES = ("tilscape", "tilscape.config.root", "tilscape.features.registry")


@cache
def _source(module: str) -> str | None:
    stem = _SITE.joinpath(*module.split("."))
    files = (stem.with_suffix(".py"), stem / "__init__.py")
    return next((file.read_text(encoding="utf-8") for file in files if file.is_file()), None)


def _imported(source: str) -> Iterator[str]:
    for module, names in _IMPORT.findall(source):
        yield module
        yield from (f"{module}.{name}" for name in re.findall(r"\b[a-z_][a-z\d_]*\b", names))


def sources(*modules: str) -> list[str]:
    """The text of these modules and of all that they import from this package, in one order."""
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and (source := _source(module)) is not None:
            found[module] = source
            if module not in _INDEXES:
                waiting.extend(_imported(source))
    return [found[module] for module in sorted(found)]


def fingerprint(texts: Iterable[str]) -> str:
    """A short hash of texts, in their order."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
