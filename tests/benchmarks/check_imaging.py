"""Images.

Defaults were tuned on the first, third, fifth… MoNuSAC patient and NuClick region in sorted order,
and are measured on the others. [Images](imaging.md#what-was-tested-on-what) has the caveats.
"""

import csv
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage

from tilscape.config.imaging import ImagingSettings
from tilscape.config.load import load_config
from tilscape.imaging.brightfield.train import train_nuclei
from tilscape.imaging.infrared.train import train_tissue
from tilscape.imaging.models import save_model
from tilscape.imaging.segment import segment_image
from tilscape.simulate.infrared import write_envi, write_infrared_cohort
from tilscape.stats.roc import area_under_roc

MONUSAC_UM, NUCLICK_UM = 0.25, 0.12
EPITHELIAL, LYMPHOCYTE = 1, 2


def split_tiles(folder, group):
    """(tiles for tuning, tiles held out), by alternate groups."""
    tiles = pd.read_csv(folder / "tiles.csv")
    is_tuning = group(tiles).isin(sorted(set(group(tiles)))[::2])
    return tiles[is_tuning], tiles[~is_tuning]


def split_fused(mask, blur):
    """Objects numbered from 1. The masks fuse touching cells, so each pixel of one goes to the
    nearest peak of depth in it. This looks at the mask alone, never at the detections."""
    pieces = ndimage.label(mask)[0]
    objects = np.zeros_like(pieces)
    for number, box in enumerate(ndimage.find_objects(pieces), 1):
        own = pieces[box] == number
        depth = ndimage.distance_transform_edt(np.pad(own, 1))[1:-1, 1:-1]
        depth = ndimage.gaussian_filter(depth, blur, mode="constant") * own
        is_peak = (depth == ndimage.maximum_filter(depth, 10 * blur + 1)) & own
        peaks = ndimage.label(ndimage.binary_dilation(is_peak, iterations=2 * blur))[0]
        nearest = ndimage.distance_transform_edt(peaks == 0, return_indices=True)[1]
        objects[box][own] = objects.max() + peaks[tuple(nearest)][own]
    return objects


def detect(image, settings, pixel_um, work):
    """The cell table, and each cell's (row, column)."""
    cells = pd.read_parquet(segment_image(image, settings, pixel_um, work).cells)
    return cells, tuple((cells[["y_um", "x_um"]].to_numpy().T / pixel_um).astype(int))


def hits(objects, at):
    """How many detections are centred in each object."""
    return np.bincount(objects[at], minlength=objects.max() + 1)[1:]


def nucleus_counts(folder, tiles, settings, work):
    """Detections in each labelled nucleus, the same unsplit, and all cells with labels."""
    split, fused, tables = [], [], []
    for tile in tiles.tile:
        cells, at = detect(folder / "images" / f"{tile}.jpg", settings, MONUSAC_UM, work)
        labels = np.asarray(Image.open(folder / "labels" / f"{tile}.png"))
        for code in (EPITHELIAL, LYMPHOCYTE):  # the other classes' outlines are of whole cells
            split.append(hits(split_fused(labels == code, 1), at))
            fused.append(hits(ndimage.label(labels == code)[0], at))
        tables.append(cells.assign(label=labels[at]))
    return np.concatenate(split), np.concatenate(fused), pd.concat(tables)


def trained_settings(folder, tiles, work, **training):
    """Settings with a lymphocyte model that was trained on these tiles."""
    rows = {
        "image": [folder / "images" / f"{tile}.jpg" for tile in tiles.tile],
        "labels": [folder / "labels" / f"{tile}.png" for tile in tiles.tile],
        "patient": tiles.patient,
    }
    pd.DataFrame(rows).to_csv(work / "nuclei.csv", index=False)
    training |= {"sheet": work / "nuclei.csv", "classes": {"epithelial": 1, "lymphocyte": 2}}
    settings = ImagingSettings(
        stain="he", microns_per_unit=MONUSAC_UM, model=work / "nuclei.npz", training=training
    )
    trained = train_nuclei(settings, work, 0)
    save_model(settings.model, trained.model, trained.classifier)
    return settings


def lymphocyte_auc(cells):
    cells = cells[cells.label.isin([EPITHELIAL, LYMPHOCYTE])]
    score = np.where(cells.type == "lymphocyte", cells.probability, 1 - cells.probability)
    return area_under_roc(score, (cells.label == LYMPHOCYTE).to_numpy()).value


def check_he(data, work):
    folder = data / "images" / "monusac"
    tuning, held_out = split_tiles(folder, lambda tiles: tiles.patient)
    split, fused, cells = nucleus_counts(folder, held_out, ImagingSettings(stain="he"), work)
    yield (
        f"H&E nuclei found exactly once ({len(split):,} of {held_out.patient.nunique()} patients)",
        f"{np.mean(split == 1):.1%} ({np.mean(split == 0):.1%} missed)",
        "85%",
    )
    yield "The same, counting fused outlines as one nucleus", f"{np.mean(fused == 1):.1%}", ""
    yield (
        "H&E detections outside the labels, which leave many nuclei out",
        f"{np.mean(cells.label == 0):.1%}",
        "",
    )
    called = (cells.type == "lymphocyte").groupby(cells.label).mean()
    yield (
        "Untrained rule: lymphocytes, and epithelial nuclei, called lymphocyte",
        f"{called[LYMPHOCYTE]:.1%}, {called[EPITHELIAL]:.1%}",
        "",
    )
    seven = ImagingSettings().training.features[:7]
    for name, training, target in [
        ("default", {}, "0.96"),
        ("SpaTIL's seven features only", {"features": seven}, ""),
        ("forest, smoothed over 25 µm", {"classifier": "forest", "smoothing_um": 25}, ""),
    ]:
        settings = trained_settings(folder, tuning, work, **training)
        auc = lymphocyte_auc(nucleus_counts(folder, held_out, settings, work)[2])
        yield f"Lymphocyte against epithelial AUC, new patients: {name}", f"{auc:.3f}", target
    settings = trained_settings(folder, pd.concat([tuning, held_out]), work)
    what = "The default, cross-validated by patient over all 13, the 7 tuned on among them"
    yield what, f"{train_nuclei(settings, work, 0).mean_auc:.3f}", ""


def dab_counts(folder, tiles, work):
    """(labelled cells found, labelled cells, positive detections)."""
    totals = np.zeros(3, int)
    for tile in tiles.tile:
        image = folder / "images" / f"{tile}.jpg"
        cells, at = detect(image, ImagingSettings(stain="dab"), NUCLICK_UM, work)
        positive = (cells.type == "positive").to_numpy()
        mask = np.asarray(Image.open(folder / "masks" / f"{tile}.png").convert("L")) > 0
        found = hits(split_fused(mask, 3), (at[0][positive], at[1][positive]))
        totals += (found > 0).sum(), len(found), positive.sum()
    return totals


def check_dab(data, work):
    folder = data / "images" / "nuclick_ihc"
    held_out = split_tiles(folder, lambda tiles: tiles.tile.str.rsplit("_", n=1).str[0])[1]
    found, labelled, detected = dab_counts(folder, held_out, work)
    yield "IHC recall", f"{found / labelled:.1%} ({found} of {labelled})", "74%"
    yield (
        "IHC precision (some stained cells are unlabelled)",
        f"{found / detected:.1%} ({found} of {detected})",
        "88%",
    )


def collagen_settings(data, work):
    """The spectra name no patients, so each class is cut in file order into four cubes."""
    with (data / "images" / "ftir_collagen" / "collagen.csv").open() as file:
        header, _, _, *rows = csv.reader(file)
    names, labels = np.unique([row[0] for row in rows], return_inverse=True)
    spectra = np.array([row[1:] for row in rows], float)
    quarters = [np.array_split(np.flatnonzero(labels == i), 4) for i in range(len(names))]
    sheet = ["image,labels,patient,role"]
    for i, role in enumerate(["train", "train", "calibration", "test"]):
        own = np.concatenate([parts[i] for parts in quarters])
        write_envi(work / f"{i}.img", spectra[None, own], np.array(header[1:], float), 10)
        Image.fromarray((labels[None, own] + 1).astype(np.uint8)).save(work / f"{i}.png")
        sheet.append(f"{i}.img,{i}.png,{i},{role}")
    (work / "spectra.csv").write_text("\n".join(sheet))
    training = {
        "sheet": work / "spectra.csv",
        "classes": {str(name): i + 1 for i, name in enumerate(names)},
        "spectra": {"mnf_components": 0},  # they are no image, so they have no neighbours
    }
    return ImagingSettings(stain="infrared", model=work / "tissue.npz", training=training)


def check_infrared(data, work):
    trained = train_tissue(collagen_settings(data, work), work, 0)
    what = "Infrared mean AUC, real collagen spectra (last quarter of each class; no patient ids)"
    yield what, f"{trained.mean_auc:.3f}", "0.93"
    areas = []
    for seed in (2, 3, 4):
        config = load_config(write_infrared_cohort(work / f"cohort{seed}", 1, seed))
        areas.append(train_tissue(config.imaging, config.folder, 0).mean_auc)
    what = "Infrared mean AUC, held-out arrays of three simulated cohorts"
    yield what, ", ".join(f"{auc:.3f}" for auc in areas), "0.93"


def run(data):
    for check in (check_he, check_dab, check_infrared):
        with tempfile.TemporaryDirectory() as work:
            yield from check(data, Path(work))
