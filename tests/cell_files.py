"""Small cell files for tests, and what ingestion makes of them."""

import numpy as np
import pandas as pd

from tilscape.config.load import make_config
from tilscape.config.sheet import SheetRow
from tilscape.io.cells.files import open_table
from tilscape.io.cells.plan import wanted_columns
from tilscape.io.cells.read import read_cells
from tilscape.io.ingest import read_slide

TYPES = {"tumor": ["tumor"], "stroma": "rest", "cd8": ["CD8+"]}


def config_of(types=TYPES, top=None, **cells):
    """A config with these `cells` settings, in µm unless they say otherwise."""
    immune = [name for name in types if name not in ("tumor", "stroma")]
    raw = {"cells": {"microns_per_unit": 1, **cells}, "cell_types": types, "immune": immune}
    return make_config(raw | (top or {}))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def cells_of(path, config=None, **row):
    """The file's cells by ROI, before any tissue is found."""
    config = config or config_of()
    row = SheetRow(slide="s", patient="p", cells=path, **row)
    return read_cells(open_table(path, wanted_columns(config)), row, config)


def slide_of(path, config=None, **row):
    """(ROIs, QC table, label table) of a slide."""
    row = SheetRow(**{"slide": "s", "patient": "p", "cells": path, **row})
    slide = read_slide(row, config or config_of())
    return slide.rois, pd.DataFrame(slide.qc), pd.DataFrame(slide.labels)


def lattice(side=10, step=10.0, labels=("tumor", "CD8+", "other", "other")):
    """A square of cells, with the labels in turn."""
    x, y = np.divmod(np.arange(side**2), side)
    return pd.DataFrame({"x": x * step, "y": y * step, "type": np.resize(labels, side**2)})
