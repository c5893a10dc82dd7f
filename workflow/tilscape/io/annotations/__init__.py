"""Annotations from QuPath, Aperio ImageScope, HALO and ASAP, recognised by their content."""

import difflib
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import ParseError

import shapely
from defusedxml import DefusedXmlException

from tilscape.base.errors import InputError, listing, suggestion
from tilscape.base.text import read_text
from tilscape.config.regions import USUAL_LABELS, RegionSettings
from tilscape.io.annotations.geojson import parse_geojson
from tilscape.io.annotations.outline import Drawing
from tilscape.io.annotations.xml_formats import parse_xml
from tilscape.slide.regions import Annotations

MOST_MB = 250
LIKENESS = 0.8  # "Tumour" and "Tumor" have 0.91; "Tissue" and "Tumor" 0.36
FORMATS = "QuPath GeoJSON, or the XML of Aperio ImageScope, HALO or ASAP"


def read_annotations(
    path: Path | None, settings: RegionSettings, microns_per_unit: float | None = None
) -> Annotations:
    """A slide's outlines in µm by role. With no file, only the settings' widths.

    The scale is the sheet's (`microns_per_unit`), else the config's, else the file's own.
    """
    if path is None:
        return Annotations(closing_um=settings.closing_um, front_um=settings.front_um)
    drawing = read_drawing(path)
    scale = microns_per_unit or settings.microns_per_unit or drawing.microns_per_unit
    if scale is None:
        raise InputError(
            f"{path} does not state its pixel size. Set regions.microns_per_unit, or "
            "annotations_microns_per_unit in the sheet (1 if the outlines are already in µm)."
        )
    found = _count_labels(drawing)
    _check_labels(path, settings, found)
    shapes = {}
    for role, labels in (settings.configured or USUAL_LABELS).items():
        if parts := [o.shape for o in drawing.outlines if set(o.labels) & set(labels)]:
            in_um = shapely.transform(parts, lambda xy: xy * scale)
            valid = shapely.make_valid(in_um, method="structure", keep_collapsed=False)
            shapes[role] = shapely.union_all(valid)
    return Annotations(
        **shapes,
        closing_um=settings.closing_um,
        front_um=settings.front_um,
        microns_per_unit=scale,
        labels=found,
    )


def annotation_labels(path: Path) -> dict[str, int]:
    """How many outlines with an area answer to each label. A layer is listed as `{layer: 2}`."""
    return _count_labels(read_drawing(path))


def check_cohort_labels(settings: RegionSettings, found: Collection[str]) -> None:
    """Refuse a configured label that is on no slide. `found` holds the labels of all the files."""
    problems = [
        f"regions.{role}: no annotation file has {label!r}.{suggestion(label, found)}"
        for role, labels in settings.configured.items()
        for label in labels
        if label not in found
    ]
    if problems:
        raise InputError(f"{' '.join(problems)} Labels found: {listing(sorted(found)) or 'none'}.")


def read_drawing(path: Path) -> Drawing:
    """Every outline that has an area, in the file's own units."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. Check the sheet's annotations column.")
    if path.stat().st_size > MOST_MB * 1e6:
        raise InputError(f"{path} is over {MOST_MB} MB. Export the annotations without the cells.")
    text = read_text(path).lstrip()
    try:
        drawing = parse_xml(text) if text.startswith("<") else parse_geojson(text)
    except DefusedXmlException:
        raise InputError(
            f"{path} declares XML entities, which are never expanded. Export it again."
        ) from None
    except (
        ParseError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path} cannot be read ({cause}). Export it as {FORMATS}.") from error
    return Drawing([o for o in drawing.outlines if o.shape.area > 0], drawing.microns_per_unit)


def _count_labels(drawing: Drawing) -> dict[str, int]:
    counts = Counter(label for outline in drawing.outlines for label in outline.labels)
    return dict(sorted(counts.items()))


def _check_labels(path: Path, settings: RegionSettings, found: Collection[str]) -> None:
    """A label may be absent from a slide, but not present in another spelling."""
    wanted = settings.configured or USUAL_LABELS
    known = {label for labels in wanted.values() for label in labels}
    if found and not settings.configured and known.isdisjoint(found):
        raise InputError(
            f"{path} has the labels {listing(found)}. Say what they mean under regions.tissue, "
            "regions.tumor, regions.normal or regions.exclude."
        )
    spare = [x for x in found if x not in known and x not in settings.unused]
    for role, labels in wanted.items():
        if alike := next((x for x in spare if any(_alike(x, y) for y in labels)), None):
            raise InputError(
                f"{path} has {alike!r}, which resembles regions.{role} ({listing(labels)}) but is "
                f"not listed. Add it there if it means the same, or to regions.unused if not."
            )


def _alike(one: str, other: str) -> bool:
    """Whether two labels may differ by a slip. Different numbers, as of layers, are meant."""
    if re.findall(r"\d+", one) != re.findall(r"\d+", other) or "{layer" in one + other:
        return False
    return difflib.SequenceMatcher(None, one.lower(), other.lower()).ratio() >= LIKENESS
