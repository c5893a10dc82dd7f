"""Where the workflow's own files are, and how outputs are written."""

import hashlib
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the Snakefile and resources inside the package; a clone has them at its root.
WORKFLOW_ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
RESOURCES = WORKFLOW_ROOT / "resources"
_PLAIN = re.compile(r"[A-Za-z0-9]([\w.-]{0,98}[\w-])?", re.ASCII)


def safe_name(text: str, *, marked: bool = False) -> str:
    """A file name for any text: the text itself if it is plain, else one that no other text has."""
    if _PLAIN.fullmatch(text) and not marked:
        return text
    stem = re.sub(r"[^A-Za-z0-9-]+", "_", text).strip("_-")[:60] or "_"
    return f"{stem}~{hashlib.sha256(text.encode()).hexdigest()[:12]}"


@contextmanager
def aside(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` on success, so no file is seen half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield partial
        os.replace(partial, path)  # noqa: PTH105
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text, all or nothing."""
    with aside(path) as partial:
        partial.write_text(text, encoding="utf-8")
