"""Simulated cells to try the API on."""

import pandas as pd

from tilscape.simulate.cohort import cell_table, simulate_patient


def example_cells(patients: int = 1, seed: int = 0) -> pd.DataFrame:
    """Simulated cores, with columns `patient`, `core`, `x` and `y` in µm, and `phenotype`."""
    simulated = (simulate_patient(number, seed) for number in range(1, patients + 1))
    tables = {patient.id: cell_table(patient).to_pandas() for patient in simulated}
    return pd.concat(tables, names=["patient"]).reset_index(0).reset_index(drop=True)
