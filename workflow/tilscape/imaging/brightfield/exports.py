"""Detections to files, a tile at a time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilscape.base.files import aside
from tilscape.imaging.brightfield.tiles import Detections, Detector
from tilscape.imaging.pictures import class_colours

Writer = Callable[[Detections], None]


@contextmanager
def cell_table(path: Path, detector: Detector) -> Iterator[Writer]:
    """Parquet with `x_um`, `y_um`, `type` and the detector's features."""
    places = [("x_um", pa.float64()), ("y_um", pa.float64()), ("type", pa.string())]
    schema = pa.schema(places + [(name, pa.float32()) for name in detector.features])
    types = pa.array(detector.types)

    def add(found: Detections) -> None:
        features = [found.features[name].astype(np.float32) for name in detector.features]
        columns = [*found.xy_um.round(3).T, types.take(found.codes), *features]
        writer.write_table(pa.table(columns, schema=schema))

    with (
        aside(path) as partial,
        pq.ParquetWriter(partial, schema, use_dictionary=["type"]) as writer,
    ):
        yield add


@contextmanager
def qupath_detections(path: Path, detector: Detector, pixel_um: float) -> Iterator[Writer]:
    """GeoJSON in the slide's own pixels, which QuPath opens as classified detections."""
    properties = [
        json.dumps({"objectType": "detection", "classification": {"name": name, "color": colour}})
        for name, colour in zip(detector.types, class_colours(detector.types), strict=True)
    ]
    separator = ""

    def add(found: Detections) -> None:
        nonlocal separator
        rings = np.concatenate([found.outlines_um, found.outlines_um[:, :1]], axis=1) / pixel_um
        points = ",".join(["[%.1f,%.1f]"] * rings.shape[1])
        geometry = '{"type":"Polygon","coordinates":[[' + points + "]]}"
        template = '%s\n{"type":"Feature","geometry":' + geometry + ',"properties":%s}'
        for ring, code in zip(rings, found.codes, strict=True):
            file.write(template % (separator, *ring.ravel().tolist(), properties[code]))
            separator = ","

    with aside(path) as partial, partial.open("w", encoding="ascii") as file:
        file.write('{"type":"FeatureCollection","features":[')
        yield add
        file.write("\n]}\n")
