"""A simulated cohort of infrared cubes, with labelled cubes to train on and a planted risk.

The spectra are sums of bands at the usual places, with heights made up for each class. They test
the software, and say nothing of how well real tissue can be classified.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import distance_transform_edt, gaussian_filter

from tilscape import __version__
from tilscape.base.arrays import Floats
from tilscape.base.errors import InputError
from tilscape.base.files import aside, write_text
from tilscape.base.seeds import stream
from tilscape.simulate.files import claim, write_tables
from tilscape.simulate.outcomes import Record

CLASSES = {"tumor": 1, "stroma": 2, "reactive_stroma": 3, "lymphocytes": 4, "mucin": 5}
SIDE, PIXEL_UM = 64, 10.0
WAVENUMBERS_PER_CM = np.arange(900.0, 1801, 5)
ARRAYS, PATIENTS_AN_ARRAY, CORES_A_PATIENT = 8, 2, 2
HAZARD_RATIO_A_DOUBLING, TYPICAL_INTERACTION_UM = 2.0, 12.0
_COUNTS_AN_ABSORBANCE = 10_000

# A band's place and width in cm⁻¹, then its height in each of CLASSES.
_BANDS = np.array(
    [
        [966, 9, 0.05, 0.02, 0.03, 0.07, 0.03],
        [1034, 14, 0.07, 0.11, 0.09, 0.06, 0.18],
        [1080, 16, 0.19, 0.12, 0.14, 0.24, 0.24],
        [1120, 12, 0.07, 0.04, 0.05, 0.07, 0.13],
        [1160, 11, 0.05, 0.05, 0.05, 0.04, 0.07],
        [1204, 7, 0.03, 0.08, 0.05, 0.03, 0.03],
        [1238, 16, 0.19, 0.23, 0.20, 0.24, 0.15],
        [1282, 9, 0.04, 0.10, 0.07, 0.04, 0.04],
        [1312, 12, 0.06, 0.07, 0.07, 0.06, 0.07],
        [1338, 8, 0.02, 0.08, 0.05, 0.02, 0.02],
        [1398, 17, 0.17, 0.14, 0.16, 0.16, 0.17],
        [1454, 14, 0.15, 0.19, 0.17, 0.14, 0.14],
        [1516, 13, 0.18, 0.14, 0.16, 0.18, 0.15],
        [1546, 19, 0.56, 0.60, 0.58, 0.53, 0.52],
        [1632, 17, 0.36, 0.44, 0.41, 0.34, 0.40],
        [1657, 22, 0.85, 0.80, 0.82, 0.86, 0.82],
        [1740, 11, 0.03, 0.01, 0.02, 0.03, 0.02],
    ]
)

_CONFIG = """\
# A simulated infrared cohort: {origin}
# No real patient is in it. Survival depends on INFORM's I for reactive stroma; see truth.csv.
# Run it with: tilscape train tissue config.yaml && tilscape run config.yaml

title: a simulated infrared cohort
slides: slides.tsv

imaging:
  stain: infrared
  model: tissue.npz          # written by `tilscape train tissue`
  majority_pixels: 1         # removes stray pixels, which would shorten distances
  training:
    sheet: training.tsv      # labelled cubes, of other patients than the cohort's
    classes: {classes}
    spectra_per_class: 2000

clinical: {{file: clinical.csv, patient: patient, time_unit: years}}
outcomes:
  os: {{time: years, event: status, event_values: [dead], horizon: 10, predict_at: 5}}
covariates: {{age: continuous}}
"""


def _field(scale_um: float, rng: np.random.Generator) -> Floats:
    """Smooth noise with mean 0 and standard deviation 1."""
    field = gaussian_filter(rng.normal(size=(SIDE, SIDE)), scale_um / PIXEL_UM)
    return (field - field.mean()) / field.std()


def simulate_classes(rng: np.random.Generator) -> NDArray[np.uint8]:
    """A round core: tumor nests in stroma, a varying part of which is reactive."""
    tumor = _field(rng.uniform(25, 70), rng) > rng.uniform(-0.3, 0.6)
    reactive = _field(50, rng) > rng.uniform(-1.2, 1.2)
    layers = {
        "mucin": tumor & (_field(25, rng) > 1.5),
        "tumor": tumor,
        "lymphocytes": _field(18, rng) > rng.uniform(1, 1.8),
        "reactive_stroma": reactive,
    }
    codes = np.select(list(layers.values()), [CLASSES[name] for name in layers], CLASSES["stroma"])
    in_core = np.hypot(*(np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2)) < 0.48 * SIDE
    return (codes * in_core).astype(np.uint8)


def _band(place: NDArray | float, width: NDArray | float) -> Floats:
    return np.exp(-0.5 * ((WAVENUMBERS_PER_CM - place) / width) ** 2)


def simulate_spectra(codes: NDArray, seed: int, array: str, patient: str, core: int) -> Floats:
    """(rows, columns, bands) of absorbance.

    Band heights vary by patient and by pixel, and each array has its own residue of paraffin.
    Classes mix at their borders, thickness varies, and scattering tilts the noisy baseline.
    """
    rng = stream(seed, "infrared", "spectra", patient, core)
    own = stream(seed, "infrared", "chemistry", patient).lognormal(0, 0.08, len(_BANDS))
    paraffin = stream(seed, "infrared", "paraffin", array).uniform(0, 0.15)
    shares = np.dstack([gaussian_filter(1.0 * (codes == code), 0.6) for code in CLASSES.values()])
    heights = shares @ _BANDS[:, 2:].T * own * rng.lognormal(0, 0.12, (SIDE, SIDE, len(_BANDS)))
    residue = paraffin * shares.sum(axis=2)[..., None] * (_band(1462, 8) + 0.4 * _band(1376, 6))
    thickness = 0.4 * np.exp(0.25 * _field(60, rng))[..., None]
    tilt = 0.03 * _field(20, rng)[..., None] * (WAVENUMBERS_PER_CM - 1100) / 700
    signal = thickness * (heights @ _band(_BANDS[:, :1], _BANDS[:, 1:2]) + residue)
    return signal + 0.05 + tilt + rng.normal(0, 0.01, signal.shape)


def write_envi(path: Path, absorbance: NDArray, wavenumbers: NDArray, pixel_um: float) -> None:
    """A cube in 16 bits a value, with its header beside it."""
    rows, columns, bands = absorbance.shape
    with aside(path) as partial:
        np.rint(absorbance * _COUNTS_AN_ABSORBANCE).astype("<i2").tofile(partial)
    write_text(
        path.with_suffix(".hdr"),
        f"ENVI\nsamples = {columns}\nlines = {rows}\nbands = {bands}\nheader offset = 0\n"
        "data type = 2\ninterleave = bip\nbyte order = 0\n"
        f"reflectance scale factor = {_COUNTS_AN_ABSORBANCE}\n"
        f"pixel size = {{{pixel_um}, {pixel_um}, units=Micrometers}}\n"
        f"wavelength units = Wavenumber\nwavelength = {{{', '.join(map(str, wavenumbers))}}}\n",
    )


def _write_core(
    folder: Path, seed: int, array: str, patient: str, core: int
) -> tuple[Record, NDArray]:
    """Write a cube and its true classes; return their paths and the classes."""
    codes = simulate_classes(stream(seed, "infrared", "classes", patient, core))
    image, labels = f"cubes/{patient}_{core}.img", f"true_classes/{patient}_{core}.png"
    spectra = simulate_spectra(codes, seed, array, patient, core)
    write_envi(folder / image, spectra, WAVENUMBERS_PER_CM, PIXEL_UM)
    with aside(folder / labels) as partial:
        Image.fromarray(codes).save(partial)
    return {"image": image, "labels": labels}, codes


def _training_rows(folder: Path, seed: int) -> list[Record]:
    rows = []
    for number, core in np.ndindex(ARRAYS * PATIENTS_AN_ARRAY, CORES_A_PATIENT):
        array, patient = f"a{number // PATIENTS_AN_ARRAY + 1}", f"T{number + 1:02d}"
        files, _ = _write_core(folder, seed, array, patient, core + 1)
        rows.append(files | {"patient": patient, "array": array})
    return rows


def _true_interaction_um(codes: NDArray) -> float:
    """Mean distance from tumor to reactive stroma, times its share of the whole core."""
    reactive = codes == CLASSES["reactive_stroma"]
    distance_um = PIXEL_UM * distance_transform_edt(~reactive)[codes == CLASSES["tumor"]]
    return float(distance_um.mean() * reactive.sum() / np.count_nonzero(codes))


def _survival(hazard_ratio: float, rng: np.random.Generator) -> Record:
    death, last_seen = rng.exponential(6 / hazard_ratio), rng.uniform(4, 12)
    status = "dead" if death < last_seen else "alive"
    return {
        "age": int(rng.integers(45, 86)),
        "years": round(min(death, last_seen), 3),
        "status": status,
    }


def write_infrared_cohort(folder: Path, patients: int, seed: int, null: bool = False) -> Path:
    """Write cubes, labels, both sheets, `clinical.csv` and `truth.csv`; return the config.

    The hazard doubles with each doubling of I for reactive stroma or, with `null`, is constant.
    """
    if patients < 1:
        raise InputError(f"A cohort needs at least one patient, not {patients}.")
    origin = f"{patients} patients, seed {seed}{', null' * null} (tilscape {__version__})."
    config = claim(folder, _CONFIG.format(origin=origin, classes=str(CLASSES).replace("'", "")))
    sheet, clinical, truth = [], [], []
    for number in range(1, patients + 1):
        patient = f"P{number:05d}"
        files, codes = _write_core(folder, seed, f"cohort{number // 20}", patient, 1)
        interaction_um = _true_interaction_um(codes)
        doublings = 0 if null else np.log2((interaction_um + 0.1) / TYPICAL_INTERACTION_UM)
        rng, who = stream(seed, "infrared", "survival", patient), Record(patient=patient)
        sheet.append({"slide": patient, **who, "image": files["image"]})
        clinical.append(who | _survival(float(HAZARD_RATIO_A_DOUBLING**doublings), rng))
        truth.append(who | {"reactive_stroma_interaction_um": round(interaction_um, 3)})
    write_tables(folder, {"training.tsv": _training_rows(folder, seed)})
    write_tables(folder, {"slides.tsv": sheet, "clinical.csv": clinical, "truth.csv": truth})
    return config
