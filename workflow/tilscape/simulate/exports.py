"""The simulated cores as a laboratory would have them: inForm exports and a spreadsheet."""

from pathlib import Path

import numpy as np
import pandas as pd

from tilscape.base.files import write_text
from tilscape.simulate.cohort import SimulatedPatient, cell_table, simulate_patient, truth_of
from tilscape.simulate.files import write_tables

PIXEL_UM = 0.5
_PHENOTYPES = {"tumor": "CK+", "stroma": "Other", "CD8": "CD8+"}


def _cell_seg_data(patient: SimulatedPatient) -> pd.DataFrame:
    """An image a core, each with its own origin and cell ids, in whole pixels."""
    cells = cell_table(patient).to_pandas()
    cores = cells.groupby("core")
    pixels = np.rint((cells[["x", "y"]] - cores[["x", "y"]].transform("min")) / PIXEL_UM)
    return pd.DataFrame(
        {
            "Sample Name": f"{patient.id}_" + cells["core"] + ".im3",
            "Phenotype": cells["phenotype"].map(_PHENOTYPES),
            "Cell ID": cores.cumcount() + 1,
            "Cell X Position": pixels["x"].astype(int),
            "Cell Y Position": pixels["y"].astype(int),
            "Slide ID": patient.id,
        }
    )


def write_exports(folder: Path, patients: int, seed: int, null: bool = False) -> Path:
    """Write `exports/`, `clinical.xlsx` and `truth.csv`, but no config; return the folder."""
    clinical, truth = [], []
    for number in range(1, patients + 1):
        patient = simulate_patient(number, seed, "nothing" if null else "patterns")
        text = _cell_seg_data(patient).to_csv(sep="\t", index=False, lineterminator="\n")
        write_text(folder / "exports" / f"{patient.id}_cell_seg_data.txt", text)
        clinical.append(patient.clinical)
        truth.append(truth_of(patient))
    pd.DataFrame(clinical).to_excel(folder / "clinical.xlsx", index=False, engine="openpyxl")
    write_tables(folder, {"truth.csv": truth})
    return folder
