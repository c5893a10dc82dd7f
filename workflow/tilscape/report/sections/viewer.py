"""The slide viewer's section, and the overlays of segmented images."""

from typing import Any

from tilscape.features.spatil.clusters import IMMUNE, OTHER
from tilscape.features.tipc.categories import category_titles
from tilscape.report.blocks import Block, Heading, Paragraph, Photo, Section, Viewer
from tilscape.report.examples import chosen_variants
from tilscape.report.figures.tipc_maps import CATEGORY_COLOURS
from tilscape.report.results import Results
from tilscape.report.style import CELL_COLOURS, GREY, INK, PALETTE, RED, REGION_COLOURS
from tilscape.report.viewer import MOST_CELLS

MOST_OVERLAYS = 6
_UNTRAINED = (
    "Lymphocytes were picked by a rule on size, roundness and darkness, which also takes other "
    "small dark nuclei. Train a classifier on your own slides with tilscape train nuclei."
)


def _subtypes(results: Results) -> dict[str, str]:
    """Each patient's subtype in the first analysis, to search by."""
    if not results.has("subtypes"):
        return {}
    first = results.tables["subtypes"].drop_duplicates("patient")
    return dict(zip(first["patient"], first["name"].fillna(""), strict=True))


def _colours(results: Results) -> dict[str, str]:
    """The categories whose colours match those of the report's figures."""
    colours = REGION_COLOURS | {"tissue": GREY, "exclude": INK, IMMUNE: RED, OTHER: GREY}
    for partner in results.config.tipc.partners:
        colours |= dict(zip(category_titles(partner), CATEGORY_COLOURS, strict=True))
    return colours


def _index(results: Results) -> dict[str, Any]:
    qc = results.tables["slide_qc"]
    subtypes, rois = _subtypes(results), []
    file_sets: dict[tuple[str, ...], int] = {}
    for slide, usable in qc[qc["status"] == "ok"].groupby("slide", sort=False):
        folder = results.folders[str(slide)]
        drawn = sorted(file.stem for file in folder.glob("*.js") if file.stem != "ingest")
        files = file_sets.setdefault(("ingest", *drawn), len(file_sets))
        for patient, roi in zip(usable["patient"], usable["roi"], strict=True):
            rois.append([folder.name, files, slide, patient, roi, subtypes.get(patient, "")])
    return {
        "rois": rois,
        "files": list(file_sets),
        "cellTypes": results.config.immune,
        "variants": chosen_variants(results),
        "mostCells": MOST_CELLS,
        "palette": PALETTE,
        "cells": CELL_COLOURS,
        "colours": _colours(results),
    }


def _overlays(results: Results) -> list[Block]:
    files = {slide: folder / "overlay.jpg" for slide, folder in results.folders.items()}
    found = [(slide, file) for slide, file in files.items() if file.exists()]
    if not found:
        return []
    return [
        Heading("Segmented images"),
        Paragraph(
            "Every later number rests on these detections, so judge them first. Shown: "
            f"{min(len(found), MOST_OVERLAYS)} of {len(found)}. Each slide's folder has its own."
        ),
        *(
            Photo(file.read_bytes(), f"Slide {slide}. What was found, drawn over the image.")
            for slide, file in found[:MOST_OVERLAYS]
        ),
    ]


def _used_untrained_rule(results: Results) -> bool:
    imaging, formats = results.config.imaging, results.tables["slide_qc"]["format"]
    return imaging.stain == "he" and imaging.model is None and bool((formats == "image").any())


def build(results: Results) -> Section | None:
    blocks = _overlays(results)
    if results.has("roi_densities"):
        intro = "Pick an ROI, and switch on what each method found in it."
        blocks = [Paragraph(intro), Viewer(_index(results)), *blocks]
    cautions = [_UNTRAINED] * _used_untrained_rule(results)
    return Section("viewer", "Slide viewer", blocks, cautions=cautions) if blocks else None
