"""Which ROI a section shows."""

import pandas as pd

from tilscape.slide.roi import RoiKey


def typical_roi(values: pd.DataFrame, feature: str) -> RoiKey | None:
    """Of the ROIs with the most values, the one in the middle by a feature. None if none has it.

    `values` has a row for each ROI and feature, as a method's `value_table` gives.
    """
    ids, known = list(RoiKey._fields), values.dropna(subset="value")
    known = known.assign(count=known.groupby(ids)["value"].transform("size"))
    rois = known[known["feature"] == feature]
    if rois.empty:
        return None
    complete = rois[rois["count"] == rois["count"].max()].sort_values(["value", *ids])
    return RoiKey(*complete[ids].iloc[len(complete) // 2])


def roi_name(key: RoiKey) -> str:
    """An ROI as a caption names it."""
    return f"patient {key.patient}, slide {key.slide}, ROI {key.roi}"
