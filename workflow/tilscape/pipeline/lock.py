"""One run at a time in a results folder."""

import fcntl
import os
import socket
from pathlib import Path
from typing import IO

from tilscape.base.errors import InputError
from tilscape.pipeline.layout import WORK


def lock(results: Path) -> IO[str]:
    """Hold the folder until the file is closed.

    The system lets go when the process ends, however it ends, so this lock is never stale.
    """
    file = (results / WORK / "lock").open("a+", encoding="utf-8")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        with file:
            file.seek(0)
            holder = file.read()
        raise InputError(
            f"Another run ({holder}) is working in {results}. Wait for it, or stop it."
        ) from None
    file.truncate(0)
    os.write(file.fileno(), f"process {os.getpid()} on {socket.gethostname()}".encode())
    return file
