"""Cells read into memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from tilscape.api.measurements import Measurements
from tilscape.base.errors import InputError
from tilscape.config.load import make_config
from tilscape.config.root import Config
from tilscape.config.sheet import SheetRow
from tilscape.features.density import density_tables
from tilscape.io.ingest import read_frame, read_slide
from tilscape.io.qc import require_sound_cohort
from tilscape.pipeline.analyses import chosen_methods, has_cells
from tilscape.slide.density import count_cells
from tilscape.slide.roi import Roi


class Sample:
    """The ROIs of one table, typed and in µm, ready for any method. Made by `tilscape.read`."""

    def __init__(
        self, rois: Sequence[Roi], qc: pd.DataFrame, row: SheetRow, settings: Mapping[str, Any]
    ) -> None:
        self.qc = qc
        self._rois, self._row, self._settings = rois, row, settings

    def __repr__(self) -> str:
        cells = sum(len(roi.cells) for roi in self._rois)
        return f"<Sample: {cells:,} cells in {len(self._rois)} ROIs>"

    def measure(self, method: str, /, **settings: Any) -> Measurements:
        """Run a method. Keywords are the keys of its section of the config."""
        chosen_methods(_config(self._settings, analyses=[method]), [self._row])
        own = {method: {**self._settings.get(method, {}), **settings}}
        config = _config(self._settings, analyses=[method], **own)
        (record,) = chosen_methods(config, [self._row])
        counts = count_cells(self._rois if has_cells(self._row, config) else (), config.immune)
        tables = {"slide_qc": self.qc, **density_tables(pd.DataFrame(counts))}
        return Measurements(record, self._rois, config, tables)


def _config(settings: Mapping[str, Any], **changes: Any) -> Config:
    return make_config({**settings, **changes}, source="The settings")


def _row(columns: Mapping[str, Any]) -> SheetRow:
    try:
        return SheetRow.model_validate({"slide": "slide", "patient": "patient", **columns})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"slide: {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


def read(
    table: pd.DataFrame | str | Path | None,
    /,
    *,
    slide: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Sample:
    """Read cells from a DataFrame, or from a file in any format that a run accepts.

    Keywords are the config's keys, such as `cells`, `cell_types` and `immune`. `slide` is a row of
    the sheet, for `annotations` or a `label_map`; with a label map, `table` may be None.
    """
    config, is_frame = _config(settings), isinstance(table, pd.DataFrame)
    row = _row({"cells": "DataFrame" if is_frame else table, **(slide or {})})
    if row.cells is None and row.label_map is None:
        raise InputError("Give a table of cells, or a `label_map` under `slide`.")
    found = read_frame(table, row, config) if is_frame else read_slide(row, config)
    qc = pd.DataFrame(found.qc)
    require_sound_cohort(qc, pd.DataFrame(found.labels), config)
    return Sample(found.rois, qc, row, settings)
