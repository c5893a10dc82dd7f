"""A simulated tissue microarray cohort with planted patterns, in memory or as files."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import shapely
import yaml

from tilscape import __version__
from tilscape.base.errors import InputError
from tilscape.base.files import RESOURCES
from tilscape.base.seeds import stream
from tilscape.config.root import Config
from tilscape.simulate.cores import IMMUNE, PHENOTYPES, TUMOR, Core, departures, simulate_core
from tilscape.simulate.files import claim, write_new, write_tables
from tilscape.simulate.outcomes import Driver, Record, simulate_record
from tilscape.simulate.recipe import load_recipe
from tilscape.slide.build import build_roi
from tilscape.slide.regions import Annotations
from tilscape.slide.roi import Cells, Roi, RoiKey

CORE_PITCH_UM = 1000.0


@dataclass(frozen=True, eq=False)
class SimulatedPatient:
    id: str  # also the id of the patient's one slide
    pattern: str
    immune_per_mm2: float
    cores: dict[str, Core]
    clinical: Record  # a row of the clinical table

    def rois(self) -> list[Roi]:
        """The cores as ROIs, with the cell types of `cohort_config`."""
        return [_roi(RoiKey(self.id, self.id, name), core) for name, core in self.cores.items()]


def core_cells(core: Core) -> Cells:
    """A core's cells, with the cell types of `cohort_config`."""
    types = {"tumor": core.phenotype == TUMOR, "cd8": core.phenotype == IMMUNE}
    return Cells(core.xy_um, types, np.ones(len(core.xy_um), dtype=bool), stroma_is_rest=True)


def _roi(key: RoiKey, core: Core) -> Roi:
    nests = [shapely.Polygon(rings[0], rings[1:]) for rings in core.tumor_outlines]
    tumor = shapely.make_valid(shapely.MultiPolygon(nests), method="structure")
    return build_roi(key, core_cells(core), Annotations(tumor=tumor))


def simulate_patient(number: int, seed: int, driver: Driver = "patterns") -> SimulatedPatient:
    """A patient who depends on the seed and number alone. The driver changes only `clinical`."""
    recipe = load_recipe()
    tissue, rng = recipe.tissue, stream(seed, "simulate", "tissue", number)
    name, pattern = list(recipe.patterns.items())[rng.integers(len(recipe.patterns))]
    own = departures(tissue.between_patients, rng)
    cores = {
        f"core{i + 1}": simulate_core(
            tissue, pattern, own, CORE_PITCH_UM * np.array([i + 0.5, 0.5]), rng
        )
        for i in range(rng.choice(list(tissue.cores), p=list(tissue.cores.values())))
    }
    immune = sum(np.count_nonzero(core.phenotype == IMMUNE) for core in cores.values())
    per_mm2 = float(immune / sum(core.area_mm2 for core in cores.values()))
    rng = stream(seed, "simulate", "clinical", number)
    record = simulate_record(pattern, per_mm2, driver, recipe, rng)
    patient = f"P{number:05d}"
    return SimulatedPatient(patient, name, per_mm2, cores, {"patient": patient, **record})


def _config_text(origin: str) -> str:
    template = (RESOURCES / "demo" / "config.yaml").read_text(encoding="utf-8")
    return Template(template).substitute(origin=origin)


def cohort_config(**changes: Any) -> Config:
    """The simulated cohort's config, with any top-level keys replaced, for work in memory."""
    return Config.model_validate(yaml.load(_config_text(""), Loader=yaml.BaseLoader) | changes)


def cell_table(patient: SimulatedPatient) -> pa.Table:
    """The patient's cells as their file has them."""
    cores = patient.cores.values()
    x, y = np.concatenate([core.xy_um for core in cores]).T
    owner = np.repeat(np.arange(len(cores)), [len(core.xy_um) for core in cores])
    phenotype = pa.array(PHENOTYPES).take(np.concatenate([core.phenotype for core in cores]))
    core = pa.array(list(patient.cores)).take(owner)
    return pa.table({"core": core, "x": x, "y": y, "phenotype": phenotype})


def _cells_text(patient: SimulatedPatient) -> str:
    table, sink = cell_table(patient), io.BytesIO()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(quoting_style="none"))
    return sink.getvalue().decode()


def _annotations_text(patient: SimulatedPatient) -> str:
    """The tumor nests, in the GeoJSON that QuPath exports."""
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": [ring.tolist() for ring in rings]},
            "properties": {"objectType": "annotation", "classification": {"name": "Tumor"}},
        }
        for core in patient.cores.values()
        for rings in core.tumor_outlines
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, separators=(",", ":"))


def truth_of(patient: SimulatedPatient) -> Record:
    """The patient's row of `truth.csv`."""
    per_mm2 = round(patient.immune_per_mm2, 1)
    return {"patient": patient.id, "pattern": patient.pattern, "immune_per_mm2": per_mm2}


def write_cohort(
    folder: Path, patients: int, seed: int, null: bool = False, *, density_only: bool = False
) -> Path:
    """Write cells, annotations, the sheet, `clinical.csv` and `truth.csv`; return the config.

    With `null` the outcomes depend on nothing, and with `density_only` on immune density alone.
    """
    if patients < 1:
        raise InputError(f"A cohort needs at least one patient, not {patients}.")
    driver: Driver = "nothing" if null else "density" if density_only else "patterns"
    origin = f"{patients} patients, seed {seed}, outcomes driven by {driver}"
    config = claim(folder, _config_text(f"{origin} (tilscape {__version__})."))
    sheet: list[Record] = []
    truth: list[Record] = []
    clinical = []
    for number in range(1, patients + 1):
        patient = simulate_patient(number, seed, driver)
        cells, outlines = f"cells/{patient.id}.csv", f"annotations/{patient.id}.geojson"
        write_new(folder / cells, _cells_text(patient))
        write_new(folder / outlines, _annotations_text(patient))
        files = {"cells": cells, "annotations": outlines}
        sheet.append({"slide": patient.id, "patient": patient.id, **files})
        truth.append(truth_of(patient))
        clinical.append(patient.clinical)
    write_tables(folder, {"slides.tsv": sheet, "clinical.csv": clinical, "truth.csv": truth})
    return config
