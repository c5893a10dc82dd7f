"""Real and awkward ROIs for the tests and benchmarks of the windows and the baselines."""

import importlib

import numpy as np
import pandas as pd
import shapely

from tests.layouts import roi_of
from tilscape.config.root import Config
from tilscape.features.apply import analyse, example
from tilscape.features.density import density_tables
from tilscape.features.registry import METHODS
from tilscape.report.results import Results
from tilscape.report.style import styled
from tilscape.slide.density import count_cells

_BOX, _LINE = shapely.box(0, 0, 500, 500), [(20.0 * i, 250.0) for i in range(25)]
_LATTICE = [(x, y) for x in range(0, 400, 20) for y in range(0, 400, 20)]
AWKWARD = {
    "no cells": {"cd8": [], "tumor": []},
    "one cell": {"cd8": [(1, 1)]},
    "no immune cells": {"cd8": [], "tumor": _LATTICE},
    "one immune cell": {"cd8": [(55, 55)], "tumor": _LATTICE},
    "a line": {"cd8": _LINE[::2], "tumor": _LINE[1::2]},
    "a line in tissue": {"cd8": _LINE[::2], "tumor": _LINE[1::2], "tissue": _BOX},
    "one place": {"cd8": [(9, 9)] * 20, "tumor": [(9, 9)] * 20},
    "one place in tissue": {"cd8": [(9, 9)] * 20, "tumor": _LATTICE, "tissue": _BOX},
    "every cell twice": {"cd8": _LATTICE, "tumor": _LATTICE},
}


def _config(name, settings):
    return Config(cell_types={"cd8": ["cd8"]}, immune=["cd8"], **{name: settings})


def run_method(name, rois, **settings):
    """A method's tables for the cell type `cd8`."""
    return analyse(METHODS[name], rois, _config(name, settings))


def cd8_slide(data, clipped):
    """The whole slide, with its outline as the tissue or with tissue under every square."""
    folder = data / "slides/tnbc_cd8"
    xy = pd.read_parquet(folder / "cells.parquet")[["x_um", "y_um"]].to_numpy()
    outline = shapely.from_geojson((folder / "outline.geojson").read_text()).geoms[0]
    everywhere = shapely.box(*xy.min(axis=0) - 500, *xy.max(axis=0) + 500)
    return roi_of(tissue=outline if clipped else everywhere, cd8=xy)


def _cells(data, cohort):
    """Columns patient, roi, x, y and type, in µm."""
    t = pd.read_parquet(data / "cohorts" / cohort / "cells.parquet")
    if cohort == "crc_tipc":
        place = (t.tumor_ids, t.core_ids, t.X, t.Y)
        roles = [t.Phenotype == label for label in ("immune", "tumor", "stroma")]
    elif cohort == "lung_vectra":
        place = (t.patient_id, t.patientImage_id, t.x, t.y)
        roles = [t.phenotype_cd8 == "CD8+", t.phenotype_ck == "CK+", t.phenotype_ck != "CK+"]
    else:
        place, code = (t.patient_id, t.image_number, t.cell_x, t.cell_y), t.cell_type.astype(int)
        roles = [code.isin([3, 5]), code.between(14, 27), code.between(7, 13)]
    table = pd.DataFrame(dict(zip(("patient", "roi", "x", "y"), place, strict=True)))
    return table.assign(type=np.select(roles, ["cd8", "tumor", "stroma"], "other"))


def cohort_rois(data, cohort, boxed=False, shuffle=None):
    """Every ROI; in its bounding box if `boxed`; with labels permuted if given a generator."""
    rois = []
    for (patient, name), own in _cells(data, cohort).groupby(["patient", "roi"], observed=True):
        xy, labels = own[["x", "y"]].to_numpy(float), own["type"].to_numpy()
        labels = labels if shuffle is None else shuffle.permutation(labels)
        tissue = shapely.box(*xy.min(axis=0), *xy.max(axis=0)) if boxed else None
        types = {label: xy[labels == label] for label in ("cd8", "tumor", "stroma", "other")}
        rois.append(roi_of(tissue=tissue, key=(cohort, str(patient), str(name)), **types))
    return rois


def report_section(name, rois, **settings):
    """A method's section of the report on these ROIs."""
    config, by_key = _config(name, settings), {roi.key: roi for roi in rois}
    tables = run_method(name, rois, **settings)
    tables |= density_tables(pd.DataFrame(count_cells(rois, ["cd8"])))

    def example_of(method, key, cell_type):
        return example(METHODS[method], by_key[key], cell_type, config)

    with styled():
        results = Results(config, tables, by_key.__getitem__, example_of)
        return importlib.import_module(f"tilscape.report.sections.{name}").build(results)
