"""A simulated cohort's folder, in which nothing is ever overwritten."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from tilscape.base.errors import InputError, listing
from tilscape.base.files import write_text

ENTRIES = ("config.yaml", "slides.tsv", "clinical.csv", "truth.csv", "cells", "annotations")


def write_new(path: Path, text: str) -> None:
    if not path.exists():
        write_text(path, text)


def claim(folder: Path, config_text: str) -> Path:
    """Write the config, unless files are in the way. The same simulation may be run again."""
    config = folder / "config.yaml"
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a new or empty folder.")
    taken = [name for name in ENTRIES if (folder / name).exists()]
    if taken and not (config.is_file() and config.read_bytes() == config_text.encode()):
        raise InputError(
            f"{folder} already has {listing(taken)}, edited or from another cohort, and nothing "
            "is overwritten. Give a new or empty folder."
        )
    write_new(config, config_text)
    return config


def write_tables(folder: Path, tables: Mapping[str, Sequence[Mapping]]) -> None:
    """Rows by file name, whose ending says CSV or TSV."""
    for name, rows in tables.items():
        text, delimiter = io.StringIO(), "\t" if name.endswith(".tsv") else ","
        writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        write_new(folder / name, text.getvalue())
