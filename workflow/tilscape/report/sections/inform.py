"""INFORM: risk maps of one ROI."""

from collections.abc import Iterator

import pandas as pd

from tilscape.base.errors import listing
from tilscape.config.inform import InformSettings
from tilscape.features.inform import DISTANCE, INTERACTION
from tilscape.features.inform.maps import CELLS, LABEL_MAP
from tilscape.report.blocks import Block, Paragraph, Plot, Section
from tilscape.report.examples import across_patients, roi_name, rows_of, typical_roi
from tilscape.report.figures.inform import risk_maps
from tilscape.report.results import Results

MOST_PICTURES = 4  # a label map may have dozens of classes
REFERENCE = (
    "Tiwari S, et al. INFORM: INFrared-based ORganizational Measurements of tumor and its "
    "microenvironment to predict patient survival. Sci Adv 2021;7:eabb8292. "
    "doi:10.1126/sciadv.abb8292"
)
INTRODUCTION = (
    "INFORM asks how the tumor lies against each component of its surroundings. Round, solid tumor "
    "is far from the component (large d), and strands are near it. N is how much of the component "
    "there is around, and their product I is the paper's risk score. The paper found it prognostic "
    "for reactive stroma in colon cancer; whether it is here is for the outcome tests to say."
)


def _pictures(results: Results, measured: pd.DataFrame) -> Iterator[Plot]:
    """Every component in one ROI, so that the maps can be compared."""
    first = measured["cell_type"] == measured["cell_type"].iloc[0]
    key = typical_roi(measured.assign(feature=measured["feature"].where(first)), INTERACTION)
    if key is None:
        return
    own = rows_of(measured, key)
    own = own[own["feature"] == DISTANCE].head(MOST_PICTURES)
    for component, source in zip(own["cell_type"], own["source"], strict=True):
        made = " Each pixel has the type of its nearest cell." if source == CELLS else ""
        yield Plot(
            f"example_{component}",
            risk_maps(results.roi(key), results.example("inform", key, component), component),
            f"Tumor against {component} in an ROI ({roi_name(key)}) that is typical for "
            f"{measured['cell_type'].iloc[0]}.{made} Colours show, at each "
            f"tumor pixel, the distance to the nearest {component}, its share of the tissue "
            f"within {results.config.inform.radius_um:g} µm, and their product; the means are the "
            "ROI's features. Each scale spans its own map's values. In a core not much wider than "
            "that radius N hardly varies, and I follows d.",
        )


def _findings(features: pd.DataFrame) -> list[str]:
    scores = features[(features["method"] == "inform") & (features["feature"] == INTERACTION)]
    return [
        f"INFORM's score I for {component} is {across_patients(own['value'], 'µm')}."
        for component, own in scores.dropna(subset="value").groupby("cell_type", sort=False)
    ]


def _cautions(measured: pd.DataFrame) -> list[str]:
    sources = measured.groupby("cell_type", sort=False)["source"].nunique()
    if (sources < 2).all():
        return []
    return [
        f"INFORM took {listing(sources.index[sources > 1])} from label maps on some slides and "
        "from cells on others. Single cells lie much nearer to tumor than regions do, so those "
        "values are not comparable."
    ]


def _methods(measured: pd.DataFrame, settings: InformSettings) -> str:
    maps = {
        LABEL_MAP: "label maps of tissue classes",
        CELLS: f"maps in which each {settings.cell_pixel_um:g} µm pixel of tissue took the type of "
        "its nearest cell",
    }
    used = " and on ".join(maps[source] for source in measured["source"].unique())
    return (
        f"INFORM (Tiwari et al.) was computed for {', '.join(measured['cell_type'].unique())} on "
        f"{used}. At every tumor pixel we took the distance d to the nearest pixel of the "
        f"component, the component's share N of the tissue within {settings.radius_um:g} µm, and "
        "I = d × N. Each was averaged over tumor pixels, and then over a patient's ROIs with at "
        f"least {100 * settings.min_tumor_share:g}% tumor."
    )


def build(results: Results) -> Section | None:
    if not results.has("inform_rois"):
        return None
    measured = results.tables["inform_rois"].dropna(subset="value")
    if measured.empty:
        return Section("inform", "INFORM", [Paragraph("No ROI could be measured.")])
    blocks: list[Block] = [Paragraph(INTRODUCTION), *_pictures(results, measured)]
    methods = _methods(measured, results.config.inform)
    findings, cautions = _findings(results.tables["features"]), _cautions(measured)
    return Section("inform", "INFORM", blocks, findings, cautions, methods, [REFERENCE])
