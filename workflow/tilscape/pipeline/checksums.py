"""Checksums of input files, remembered so that a run with nothing to do reads none of them."""

import hashlib
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tilscape.base.files import write_text

UNREADABLE = "unreadable"  # the step that needs the file says why
_SETTLED_NS = 2 * 10**9  # a younger file could change again within one tick of the disk's clock


def signature(path: Path) -> list[int]:
    """What changes whenever the file does, even if its replacement has an older time."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _sha256(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return UNREADABLE


class Checksums:
    """The SHA-256 and size of each file, as it was when the run was planned."""

    def __init__(self, paths: Iterable[Path], cache: Path) -> None:
        known = {}
        with suppress(OSError, ValueError):
            known = json.loads(cache.read_bytes())
        self._files: dict[str, list] = {}
        for path in paths:
            now, before = signature(path), known.get(str(path), [None, None])
            self._files[str(path)] = before if before[0] == now else [now, _sha256(path)]
        settled = time.time_ns() - _SETTLED_NS
        worth_keeping = {
            name: [status, digest]
            for name, (status, digest) in self._files.items()
            if digest != UNREADABLE and status and status[2] < settled
        }
        if worth_keeping != known:
            with suppress(OSError):  # on a full disk, the step that fails gives the message
                write_text(cache, json.dumps(worth_keeping))

    def sha256(self, path: Path) -> str:
        return self._files[str(path)][1]

    def signature(self, path: Path) -> list[int]:
        return self._files[str(path)][0]

    def size(self, path: Path) -> int:
        return next(iter(self.signature(path)), 0)
