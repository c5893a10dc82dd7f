"""What each of a user's files is, and which labels it holds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from tilscape.base.errors import InputError
from tilscape.config.cells import CellSettings
from tilscape.io.annotations import annotation_labels, read_drawing
from tilscape.io.cells.columns import Columns, NotCellsError, choose_columns
from tilscape.io.cells.fields import read_columns
from tilscape.io.cells.files import open_table
from tilscape.io.cells.table import Table

TABLES = (".csv", ".tsv", ".txt", ".tab", ".parquet", ".xlsx", ".h5ad", ".json", ".geojson")
OUTLINES = (".xml", ".annotations")
PICTURES = (".png", ".tif", ".tiff")
SLIDES, CUBES = (".svs", ".ndpi"), (".dmt", ".hdr")
_FLAG = re.compile(r"(?i)^phenotype[ _-].+|.+ positive( classification)?$")
MOST_OUTLINES = 2000  # a GeoJSON of more objects holds cells


@dataclass(frozen=True, eq=False)
class CellFile:
    path: Path
    names: list[str]
    columns: Columns
    counts: dict[str, Counter[str]]  # of the values in each column of labels, flags or ids

    @property
    def flags(self) -> list[str]:
        return [name for name in self.counts if _FLAG.fullmatch(name)]

    def values(self, column: str | None) -> list[str]:
        return [value for value in self.counts.get(column or "", ()) if value]


@dataclass(eq=False)
class Files:
    cells: list[CellFile] = field(default_factory=list)
    annotations: dict[Path, dict[str, int]] = field(default_factory=dict)  # with their labels
    label_maps: list[Path] = field(default_factory=list)
    images: list[Path] = field(default_factory=list)
    others: dict[Path, list[str]] = field(default_factory=dict)  # tables, with their columns
    skipped: dict[Path, str] = field(default_factory=dict)  # each with the reason
    guessed: CellSettings | None = None  # coordinates taken from their names alone


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def label_counts(
    table: Table, names: Sequence[str], sound: int | None = None
) -> dict[str, Counter[str]]:
    """How often each value is in each of these columns."""
    counts = {}
    for name, column in read_columns(
        table, dict.fromkeys(names, ""), CellSettings(), sound
    ).items():
        codes, labels = column.labels()
        counts[name] = +Counter(dict(zip(labels, np.bincount(codes).tolist(), strict=False)))
    return counts


def _cell_file(path: Path, table: Table, settings: CellSettings) -> CellFile:
    columns = choose_columns(table, settings)
    flags = filter(_FLAG.fullmatch, table.names[: columns.sound])
    wanted = [columns.type, columns.category, columns.patient, *columns.roi[:1], *flags]
    names = [name for name in wanted if name]
    return CellFile(
        path, table.names, columns, label_counts(table, names, columns.sound) if names else {}
    )


def _add_json(path: Path, files: Files) -> None:
    """Annotations, unless some of its objects are cells."""
    try:
        cells = _cell_file(path, open_table(path), CellSettings())
    except NotCellsError:
        pass
    else:
        count = cells.counts["type"].total()
        is_small = cells.columns.format == "GeoJSON" and 0 < count <= MOST_OUTLINES
        if not is_small or len(read_drawing(path).outlines) < count:
            files.cells.append(cells)
            return
    files.annotations[path] = annotation_labels(path)


def _add_table(path: Path, files: Files) -> None:
    table = open_table(path)
    try:
        files.cells.append(_cell_file(path, table, CellSettings()))
    except NotCellsError:
        files.others[path] = table.names


def _add_picture(path: Path, files: Files) -> None:
    with Image.open(path) as image:
        (files.label_maps if len(image.getbands()) == 1 else files.images).append(path)


def _add(path: Path, files: Files) -> None:
    kind = suffix(path)
    try:
        if kind in OUTLINES:
            files.annotations[path] = annotation_labels(path)
        elif kind in (".json", ".geojson"):
            _add_json(path, files)
        elif kind in PICTURES:
            _add_picture(path, files)
        elif kind in SLIDES + CUBES:
            files.images.append(path)
        else:
            _add_table(path, files)
    except (InputError, OSError, Image.DecompressionBombError) as error:
        files.skipped[path] = str(error).replace(str(path), "it").removeprefix("it: ")


def _inside(folder: Path, kinds: Sequence[str]) -> Iterator[Path]:
    """A folder's files, but not hidden ones, Excel's locks, or the results of an earlier run."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")) or (path / "provenance.json").exists():
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _inside(path, kinds)
        elif suffix(path) in kinds:
            yield path


def _paired_axes(names: Sequence[str]) -> CellSettings | None:
    """Two columns whose names differ only by x and y, such as `posX` and `posY`."""
    for name in names:
        for match in re.finditer("[xX]", name):
            other = name[: match.start()] + chr(ord(match[0]) + 1) + name[match.end() :]
            if other in names:
                return CellSettings(x=(name,), y=(other,))
    return None


def _guess_coordinates(files: Files) -> None:
    files.guessed = axes = next(filter(None, map(_paired_axes, files.others.values())), None)
    for path, names in list(files.others.items()):
        if axes and axes == _paired_axes(names):
            files.cells.append(_cell_file(path, open_table(path, axes.x + axes.y), axes))
            del files.others[path]


def survey_files(paths: Sequence[Path]) -> Files:
    """Sort files and folders by what they hold.

    Vendors write pictures beside their tables, so a folder's count only where there are no cells.
    """
    if absent := [str(path) for path in paths if not path.exists()]:
        raise InputError(f"There is no such file or folder: {', '.join(absent)}.")
    files, folders = Files(), [path for path in paths if path.is_dir()]
    named = [path for path in paths if not path.is_dir()]
    inside = [path for folder in folders for path in _inside(folder, TABLES + OUTLINES)]
    for path in dict.fromkeys((*named, *inside)):
        _add(path, files)
    if not files.cells:
        _guess_coordinates(files)
    if not files.cells:
        pictures = (path for f in folders for path in _inside(f, PICTURES + SLIDES + CUBES))
        for path in sorted(set(pictures) - set(named)):
            _add(path, files)
    return files
