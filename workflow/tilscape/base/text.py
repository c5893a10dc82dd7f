"""Bytes to text."""

from pathlib import Path

import charset_normalizer

from tilscape.base.errors import InputError


def decode(data: bytes, path: Path) -> tuple[str, str]:
    """(text, codec) of bytes as Unix, Windows or a spreadsheet saved them."""
    # One-character samples turn off the judging of how much the text looks like prose, which a
    # table does not: the codec is then the first of these that decodes every byte.
    codecs = ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = charset_normalizer.from_bytes(data, 1, 1, 1e9, cp_isolation=codecs).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match), match.encoding


def require_file(path: Path, most_mb: float) -> None:
    """Refuse a path that is no file, or a file past its size limit."""
    if not path.is_file():
        raise InputError(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}.")
    if (mb := path.stat().st_size / 1e6) > most_mb:
        raise InputError(
            f"{path} has {mb:,.0f} MB; the limit for such a file is {most_mb:,.0f} MB."
        )


def read_text(path: Path) -> str:
    """A whole text file."""
    return decode(path.read_bytes(), path)[0]
