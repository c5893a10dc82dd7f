"""Any method over ROIs, and its patients' features."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tilscape.base.seeds import stream
from tilscape.config.root import Config
from tilscape.features.registry import Method
from tilscape.features.seam import NO_AREA, ROI_COLUMNS, Columns, Measurement, Tables
from tilscape.slide.roi import Roi, RoiKey

Measured = tuple[RoiKey, str, Measurement]


def _arguments(method: Method, roi: Roi, cell_type: str, config: Config) -> tuple:
    rng = stream(config.seed, method.name, *roi.key, cell_type)
    return roi, cell_type, method.settings(config), rng


def measure_rois(method: Method, rois: Iterable[Roi], config: Config) -> list[Measured]:
    """Each ROI's measurement for each of the method's cell types."""
    measure = method.module.measure
    return [
        (roi.key, cell_type, measure(*_arguments(method, roi, cell_type, config)))
        for roi in rois
        for cell_type in method.cell_types(config)
    ]


def example(method: Method, roi: Roi, cell_type: str, config: Config) -> Any:
    """What the method's picture of this ROI needs."""
    return method.module.example(*_arguments(method, roi, cell_type, config))


def _join(parts: Sequence[Columns], name: str) -> pa.Array:
    if isinstance(parts[0][name], np.ndarray):
        return pa.array(np.concatenate([part[name] for part in parts]))
    return pa.array([text for part in parts for text in part[name]], pa.string())


def stack(measured: Sequence[Measured], table: str) -> pa.Table:
    """One table over all the measurements, with the ROI and cell type in front."""
    parts = [measurement.tables[table] for _, _, measurement in measured]
    owner = np.repeat(np.arange(len(parts)), [len(next(iter(p.values()))) for p in parts])
    ids = zip(*((*key, cell_type) for key, cell_type, _ in measured), strict=True)
    front = {n: pa.array(v, pa.string()).take(owner) for n, v in zip(ROI_COLUMNS, ids, strict=True)}
    return pa.table(front | {name: _join(parts, name) for name in parts[0]})


def dictionary(method: Method, config: Config) -> pd.DataFrame:
    """The method's rows of the feature dictionary."""
    rows = pd.DataFrame(map(asdict, method.module.features(method.settings(config))))
    rows = rows.rename(columns={"name": "feature"})
    rows.insert(0, "method", method.name)
    return rows.assign(family=rows["family"].replace("", method.name))


def pool_patients(
    method: Method, tables: Tables, patients: Sequence[str], config: Config
) -> pd.DataFrame:
    """The `features` table: every patient, cell type and feature, with a value or a reason."""
    ids = ["patient", "cell_type", "feature"]
    names = dictionary(method, config)["feature"]
    index = pd.MultiIndex.from_product([patients, method.cell_types(config), names], names=ids)
    pooled = method.module.pool(tables, method.settings(config)).set_index(ids).reindex(index)
    value = pooled["value"].astype(float)
    value = value.where(np.isfinite(value))
    reason = pooled["reason"].fillna(NO_AREA.reason).replace("", "not a finite number")
    result = pd.DataFrame({"value": value, "reason": reason.where(value.isna(), "").astype(str)})
    result = result.reset_index()
    result.insert(2, "method", method.name)
    return result


def feature_tables(
    methods: Sequence[Method], tables: Tables, patients: Sequence[str], config: Config
) -> dict[str, pd.DataFrame]:
    """`features`, `feature_dictionary` and the methods' cohort summaries, from measured tables."""
    pooled = []
    summaries: dict[str, pd.DataFrame] = {}
    for method in methods:
        own = {name: tables[name] for name in method.tables}
        pooled.append(pool_patients(method, own, patients, config))
        if method.summaries:
            summaries |= method.module.summarise(pooled[-1], own, method.settings(config))
    dictionaries = [dictionary(method, config) for method in methods]
    return summaries | {
        "features": pd.concat(pooled, ignore_index=True),
        "feature_dictionary": pd.concat(dictionaries, ignore_index=True),
    }


def analyse(method: Method, rois: Sequence[Roi], config: Config) -> dict[str, pd.DataFrame]:
    """All of a method's tables, `features` among them, in memory."""
    measured = measure_rois(method, rois, config)
    tables = {name: stack(measured, name).to_pandas() for name in method.tables}
    patients = sorted({roi.key.patient for roi in rois})
    return tables | feature_tables([method], tables, patients, config)
