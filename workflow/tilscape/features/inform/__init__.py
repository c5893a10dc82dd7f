"""INFORM: how far tumor lies from a component of its surroundings, and how much of it is near.

After Tiwari et al. 2021, doi:10.1126/sciadv.abb8292. Here `cell_type` is the component.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tilscape.config.inform import InformSettings
from tilscape.features.inform.maps import LABEL_MAP, class_map, source_of
from tilscape.features.inform.risk import RiskMap, risk_map, risk_png
from tilscape.features.seam import (
    Columns,
    Feature,
    Measurement,
    Missing,
    Tables,
    mean_over_rois,
    value_table,
)
from tilscape.slide.roi import Roi

NAMES = DISTANCE, SHARE, INTERACTION = "distance_um", "local_share", "interaction_um"


def features(settings: InformSettings) -> list[Feature]:
    near = f"the component's share of the tissue within {settings.radius_um:g} µm"
    return [
        Feature(DISTANCE, "µm", "d: mean distance from tumor pixels to the nearest component"),
        Feature(SHARE, "fraction", f"N: mean over tumor pixels of {near}"),
        Feature(INTERACTION, "µm", "I: mean over tumor pixels of d × N, the paper's risk score"),
    ]


def example(
    roi: Roi, cell_type: str, settings: InformSettings, rng: np.random.Generator
) -> RiskMap | Missing:
    """The values at every tumor pixel."""
    classes = class_map(roi, cell_type, settings)
    if isinstance(classes, Missing):
        return classes
    return risk_map(classes, cell_type, settings.radius_um)


def measure(
    roi: Roi, cell_type: str, settings: InformSettings, rng: np.random.Generator
) -> Measurement:
    risk, source = example(roi, cell_type, settings, rng), source_of(roi, cell_type)
    values: Mapping[str, float | Missing]
    if isinstance(risk, Missing):
        tumor_share, values, files = np.nan, dict.fromkeys(NAMES, risk), {}
    else:
        tumor_share = len(risk.share) / max(1, int(np.count_nonzero(risk.tissue)))
        values = _means(risk, tumor_share, settings)
        files = {".png": risk_png(risk)} if source == LABEL_MAP else {}
    extra: Columns = {
        "source": [source] * len(NAMES),
        "tumor_share": np.full(len(NAMES), tumor_share),
    }
    return Measurement({"inform_rois": {**value_table(values), **extra}}, files=files)


def _means(
    risk: RiskMap, tumor_share: float, settings: InformSettings
) -> dict[str, float | Missing]:
    if not tumor_share:
        return dict.fromkeys(NAMES, Missing("no tumor"))
    if tumor_share < settings.min_tumor_share:
        return dict.fromkeys(NAMES, Missing(f"under {100 * settings.min_tumor_share:g}% tumor"))
    distance_um = risk.distance_um.mean()
    return {
        DISTANCE: Missing("none of the component") if np.isnan(distance_um) else distance_um,
        SHARE: risk.share.mean(),
        INTERACTION: risk.mean_interaction_um,
    }


def pool(tables: Tables, settings: InformSettings) -> pd.DataFrame:
    """The plain mean over a patient's ROIs, as in the paper."""
    return mean_over_rois(tables["inform_rois"])
