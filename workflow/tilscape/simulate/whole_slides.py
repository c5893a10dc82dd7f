"""Simulated whole slides whose immune cells follow a Thomas process with known parameters."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from shapely.geometry.base import BaseGeometry

from tilscape.base.arrays import Floats
from tilscape.base.files import aside, write_text
from tilscape.base.seeds import stream
from tilscape.geometry.scatter import uniform_points
from tilscape.simulate.files import write_tables
from tilscape.slide.build import build_roi
from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, Roi, RoiKey
from tilscape.stats.thomas import Thomas

TYPES = ("cd8", "tumor", "stroma")
RESPONSES = ("PD", "SD", "PR", "CR")

CONFIG = """\
# Simulated whole slides. truth.csv has each patient's Thomas parameters.
title: simulated whole slides
slides: slides.tsv
results_dir: results
cells: {{x: x_um, y: y_um, type: type, microns_per_unit: 1}}
cell_types: {{tumor: [tumor], stroma: [stroma], cd8: [cd8]}}
immune: [cd8]
analyses: [windows, clusters, baselines]
regions: {{microns_per_unit: 1, tissue: [Tissue], tumor: [Tumor]}}
clinical: {{file: clinical.csv, patient: patient}}
outcomes:
  response: {{column: recist, levels: [PD, SD, PR, CR], positive: [PR, CR]}}
seed: {seed}
"""


@dataclass(frozen=True, eq=False)
class WholeSlide:
    xy_um: Floats
    codes: np.ndarray  # each cell's position in `TYPES`
    annotations: Annotations

    def roi(self, name: str = "slide") -> Roi:
        """The slide as the methods take it, with `name` for slide and patient."""
        types = {label: self.codes == code for code, label in enumerate(TYPES)}
        cells = Cells(self.xy_um, types, np.ones(len(self.codes), dtype=bool))
        key = RoiKey(name, name, "")
        return build_roi(key, cells, self.annotations, single_type=not self.codes.any())


def _blob(centre_um: Floats, radius_um: float, rng: np.random.Generator) -> BaseGeometry:
    """A disc whose edge waves at every scale down to about 150 µm, with a vertex every 30 µm."""
    vertices = max(24, int(radius_um / 5))
    waves = np.arange(2, vertices // 5)[:, None]
    angle = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    ripple = np.sin(waves * angle + rng.uniform(0, 2 * np.pi, waves.shape)) / waves
    reach_um = radius_um * np.exp(0.15 * ripple.sum(axis=0))
    return shapely.Polygon(centre_um + reach_um[:, None] * np.c_[np.cos(angle), np.sin(angle)])


def ragged_tissue(area_mm2: float, rng: np.random.Generator) -> Annotations:
    """Tissue of about this area with a ragged edge, a hole in each mm², and a tumor inside."""
    radius_um = 1000 * np.sqrt(area_mm2 / np.pi)
    centre_um = np.full(2, 1.5 * radius_um)
    outline = _blob(centre_um, radius_um, rng)
    places_um = uniform_cells(outline, 1.0, rng)
    holes = [_blob(place_um, rng.uniform(40, 160), rng) for place_um in places_um]
    tumor = _blob(centre_um + rng.normal(0, 0.1 * radius_um, 2), 0.6 * radius_um, rng)
    return Annotations(tissue=outline - shapely.union_all(holes), tumor=tumor)


def uniform_cells(area: BaseGeometry, per_mm2: float, rng: np.random.Generator) -> Floats:
    """A Poisson pattern in the area."""
    return uniform_points(area, rng.poisson(per_mm2 * area.area / 1e6), rng)


def simulate_slide(
    model: Thomas, area_mm2: float, others_per_mm2: float, rng: np.random.Generator
) -> WholeSlide:
    """CD8 cells from the model among uniform others, of which 85% in the tumor are tumor cells."""
    outlines = ragged_tissue(area_mm2, rng)
    tissue: BaseGeometry = outlines.tissue
    immune_um = model.sample(tissue, rng)
    others_um = uniform_cells(tissue, others_per_mm2, rng)
    is_tumor = shapely.contains_xy(outlines.tumor, others_um) & (rng.random(len(others_um)) < 0.85)
    codes = np.r_[np.zeros(len(immune_um), dtype=int), np.where(is_tumor, 1, 2)]
    return WholeSlide(np.r_[immune_um, others_um], codes, outlines)


def _patient_model(rng: np.random.Generator) -> Thomas:
    """Density is drawn apart from cluster size, so that it cannot stand in for it."""
    per_mm2, sigma_um, mu = np.exp(rng.uniform(np.log([500, 12, 6]), np.log([1200, 25, 30])))
    return Thomas(per_mm2 / mu / 1e6, sigma_um, mu)


def _response(model: Thomas, null: bool, rng: np.random.Generator) -> str:
    """A proportional-odds response that improves with the cells in a cluster."""
    score = rng.logistic() + (0.0 if null else 4 * np.log(model.mu / 13.4))
    return RESPONSES[np.searchsorted([-1.5, 0.0, 2.0], score)]


def _geojson(outlines: Annotations) -> str:
    features = [
        {
            "type": "Feature",
            "properties": {"objectType": "annotation", "classification": {"name": name}},
            "geometry": shapely.geometry.mapping(shape),
        }
        for name, shape in (("Tissue", outlines.tissue), ("Tumor", outlines.tumor))
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def _write_slide(folder: Path, patient: str, slide: WholeSlide) -> dict[str, str]:
    cells, outlines = f"cells/{patient}.parquet", f"annotations/{patient}.geojson"
    table = pd.DataFrame(slide.xy_um, columns=["x_um", "y_um"])
    with aside(folder / cells) as partial:
        table.assign(type=np.take(TYPES, slide.codes)).to_parquet(partial, index=False)
    write_text(folder / outlines, _geojson(slide.annotations))
    return {"slide": patient, "patient": patient, "cells": cells, "annotations": outlines}


def write_whole_slides(folder: Path, patients: int, seed: int, null: bool = False) -> Path:
    """Write a cohort of 10 mm² slides and `truth.csv`, and return the path of its config.

    Response rises with μ, the cells in a cluster. With `null` it is unrelated to the slides.
    """
    sheet, truth, clinical = [], [], []
    for number in range(1, patients + 1):
        patient, rng = f"P{number:04d}", stream(seed, "whole slide", number)
        model = _patient_model(rng)
        sheet.append(_write_slide(folder, patient, simulate_slide(model, 10.0, 3000.0, rng)))
        truth.append({"patient": patient} | asdict(model))
        clinical.append({"patient": patient, "recist": _response(model, null, rng)})
    write_tables(folder, {"slides.tsv": sheet, "clinical.csv": clinical, "truth.csv": truth})
    write_text(folder / "config.yaml", CONFIG.format(seed=seed))
    return folder / "config.yaml"
