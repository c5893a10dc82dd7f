"""The usual measures that a spatial biomarker must beat: density, distance, G, L and overlap."""

import numpy as np
import pandas as pd

from tilscape.config.baselines import BaselineSettings
from tilscape.features.baselines.cross import CrossCurves
from tilscape.features.baselines.dictionary import features
from tilscape.features.baselines.values import Players, curves_of, players_of, weighted_values
from tilscape.features.seam import Measurement, Tables, mean_over_rois, value_table
from tilscape.slide.roi import Roi

__all__ = ["example", "features", "measure", "pool"]


def measure(
    roi: Roi, cell_type: str, settings: BaselineSettings, rng: np.random.Generator
) -> Measurement:
    """Every feature of the ROI, with the weight that it has in the patient's mean."""
    values = dict(weighted_values(roi, cell_type, settings))
    table = value_table({name: value for name, (value, _) in values.items()})
    weights = np.array([weight for _, weight in values.values()], dtype=float)
    return Measurement({"baselines_rois": {**table, "weight": weights}})


def pool(tables: Tables, settings: BaselineSettings) -> pd.DataFrame:
    return mean_over_rois(tables["baselines_rois"])


def example(
    roi: Roi, cell_type: str, settings: BaselineSettings, rng: np.random.Generator
) -> tuple[Players, list[CrossCurves]]:
    """The cells by role, and the curves to all and to stromal immune cells, if there are any."""
    players = players_of(roi, cell_type)
    return players, curves_of(roi, players, settings)
