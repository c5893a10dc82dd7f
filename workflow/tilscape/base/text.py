"""Bytes to text."""

from pathlib import Path

import charset_normalizer

from tilscape.base.errors import InputError


def read_text(path: Path) -> str:
    """A small text file, as Unix, Windows or a spreadsheet saved it."""
    match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)
