"""Where things go in the results folder."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tilscape.base.errors import InputError, listing
from tilscape.base.files import safe_name

WORK = "work"  # receipts, checksums and the lock
BATCHES = f"{WORK}/batches"
_OURS = (
    "report.html",
    "model.json",
    "provenance.json",
    "tables",
    "figures",
    "slides",
    "logs",
    WORK,
)
_STAMP = f"{WORK}/tilscape"


def slide_folders(slides: Iterable[str]) -> dict[str, str]:
    """Each slide's folder. Ids that differ only in case are kept apart, as some disks would not."""
    slides = list(slides)
    alike = Counter(slide.lower() for slide in slides)
    return {slide: safe_name(slide, marked=alike[slide.lower()] > 1) for slide in slides}


def require_free(results: Path, inputs: Iterable[Path]) -> None:
    """Refuse a folder that cannot be written, or where a run would overwrite the user's files."""
    nearest = next(path for path in (results, *results.parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise InputError(f"results_dir {results} cannot be made: {nearest} is no writable folder.")
    ours = tuple(f"{results / name}/" for name in _OURS)
    for path in inputs:
        if f"{path}/".startswith(ours):
            raise InputError(
                f"{path} is an input, but a run would overwrite it, as it lies among the results "
                f"in {results}. Copy it elsewhere, or set another results_dir."
            )
    if (results / _STAMP).exists():
        return
    if taken := [name for name in _OURS if (results / name).exists()]:
        raise InputError(
            f"{results} already holds {listing(taken)}, with no record in {WORK}/ that tilscape "
            "wrote them. Move them, or set another results_dir."
        )


def claim(results: Path, inputs: Iterable[Path]) -> None:
    """Take `results` for tilscape, if it is free."""
    require_free(results, inputs)
    try:
        (results / _STAMP).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"results_dir {results} cannot be made: {error.strerror}.") from error
