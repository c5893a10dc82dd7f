import json

import numpy as np
import pytest
import spectral
from PIL import Image
from scipy.stats import f as f_distribution

from tilscape.base.errors import InputError
from tilscape.base.seeds import stream
from tilscape.cli.train import Target, train
from tilscape.config.imaging import SpectrumSettings, check_tissue_classes, image_files
from tilscape.config.label_map import LabelMapSettings
from tilscape.config.load import load_config
from tilscape.imaging.infrared import cubes
from tilscape.imaging.infrared.anova import nested_anova
from tilscape.imaging.infrared.classify import majority
from tilscape.imaging.infrared.examples import assign_roles
from tilscape.imaging.infrared.metrics import spectral_metrics
from tilscape.imaging.infrared.mnf import fit_mnf, neighbour_pairs
from tilscape.imaging.infrared.spectra import corrected, preprocessor
from tilscape.imaging.labels import LabelledImage
from tilscape.imaging.segment import segment_image
from tilscape.simulate import infrared as simulated

AXIS = np.arange(900.0, 3701, 2)
CODES = simulated.simulate_classes(stream(0, "test"))
SPECTRA = simulated.simulate_spectra(CODES, 0, "array", "patient", 1)


def whole(cube):
    values = np.empty((*cube.shape, len(cube.wavenumbers_per_cm)))
    for place, block in cube.blocks():
        values[place] = block
    return values


def save_cube(path, values, axis=simulated.WAVENUMBERS_PER_CM, **options):
    spectral.envi.save_image(str(path), values, metadata={"wavelength": list(axis)}, **options)
    return path


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = simulated.write_infrared_cohort(tmp_path_factory.mktemp("cubes"), 2, seed=5)
    quick = "spectra_per_class: 600\n    leaf_sizes: [5, 500]\n    split_metrics: [7]"
    path.write_text(path.read_text().replace("spectra_per_class: 2000", quick))
    train(Target.TISSUE, path)
    return load_config(path)


def classes_of(path, config, folder):
    return segment_image(path, config.imaging, 10, folder).label_map.codes


@pytest.mark.parametrize("interleave", ["bsq", "bil", "bip"])
def test_envi_is_read_in_blocks(tmp_path, monkeypatch, interleave):
    values = np.arange(7 * 5 * 3, dtype=np.float32).reshape(7, 5, 3)
    header = save_cube(
        tmp_path / "a [1].hdr", values, [1, 2, 3], interleave=interleave, byteorder=1
    )
    monkeypatch.setattr(cubes, "BLOCK_VALUES", 30)
    for path in (header, header.with_suffix(".img")):
        cube = cubes.open_cube(path)
        assert len(list(cube.blocks())) == 4
        np.testing.assert_array_equal(whole(cube), values)


def test_mnf_removes_noise_that_principal_components_would_keep():
    rng = np.random.default_rng(0)
    clean = np.sin(np.arange(60) / 9)[:, None, None] * np.ones((60, 60, 1)) * np.linspace(1, 2, 20)
    noisy = clean + rng.normal(size=clean.shape) * np.where(np.arange(20) == 3, 30, 0.2)
    mnf = fit_mnf(neighbour_pairs([noisy], 3600), 1)
    error = mnf.mean + (noisy - mnf.mean) @ mnf.forward @ mnf.back - clean
    assert np.delete(error, 3, axis=2).std() < 0.06
    assert error[..., 3].std() < 3


def test_correction_removes_a_sloping_baseline_and_keeps_a_band():
    band = np.exp(-0.5 * ((AXIS - 1650) / 20) ** 2)
    left = corrected(band + 0.3 + AXIS / 5000, AXIS, SpectrumSettings())
    np.testing.assert_allclose(left, band, atol=1e-3)


def test_the_single_product_equals_the_steps_in_turn(tmp_path):
    cube = cubes.open_cube(save_cube(tmp_path / "a.hdr", SPECTRA, dtype=np.float32))
    axis, settings = cube.wavenumbers_per_cm, SpectrumSettings()
    _, is_tissue, found = preprocessor(cube, axis, settings, np.eye(len(axis)))(whole(cube))
    mnf = fit_mnf(neighbour_pairs([SPECTRA], CODES.size), 25)
    steps = corrected(mnf.mean + (SPECTRA - mnf.mean) @ mnf.forward @ mnf.back, axis, settings)
    np.testing.assert_allclose(
        found, steps[is_tissue] / steps[is_tissue][:, axis == 1650], atol=1e-3
    )
    assert is_tissue[CODES > 0].all() and not is_tissue[0, 0]


def test_metrics_of_triangular_bands():
    spectrum = np.interp(AXIS, [1070, 1080, 1102, 1644, 1650, 1656], [0, 0.5, 0, 0, 1, 0])
    metrics = spectral_metrics(AXIS)
    values = dict(
        zip(metrics.names, metrics.values(spectrum[None] @ metrics.readout)[0], strict=True)
    )
    assert len(values) == 506 and np.isfinite(list(values.values())).all()
    assert values["height 1080 / height 1650"] == pytest.approx(0.5)
    assert values["area 1080 / area 1650"] == pytest.approx(8 / 6)
    assert values["area 1080 / height 1080"] == pytest.approx(16)
    assert values["centroid 1080"] == pytest.approx((1070 + 1080 + 1102) / 3)


def test_nested_anova_equals_the_balanced_formulas():
    y = np.random.default_rng(0).normal(size=(3, 4, 2, 5))  # arrays, patients, cores, classes
    array, patient, core, label = np.indices(y.shape).reshape(4, -1)
    means = [y.mean(axis=tuple(range(i, 4)), keepdims=True) for i in range(4)]
    parts = [*(means[i + 1] - means[i] for i in range(3))]
    parts.append(y - means[3] - y.mean(axis=(0, 1, 2)) + y.mean())
    df = np.array([2, 9, 12, 92])
    squares = np.array([(part**2).mean() for part in parts]) / df
    expected = f_distribution.sf(squares[:3] / squares[1:], df[:3], df[1:])
    levels = [array, 4 * array + patient, 8 * array + 2 * patient + core]
    p = nested_anova((y + 9 * np.arange(5)).reshape(-1, 1), label, levels)
    np.testing.assert_allclose(p[:, 0], expected)


def test_a_level_with_one_member_is_passed_over():
    patient, label = np.indices((6, 3)).reshape(2, -1)
    noise = np.random.default_rng(0).normal(0, 0.1, (18, 2))
    p = nested_anova(
        noise + np.column_stack([patient, label]), label, [0 * patient, patient, patient]
    )
    assert p[1, 0] < 1e-6 and p[1, 1] > 0.05 and (p[[0, 2]] == 1).all()


def sheet(*rows):
    fields = ("patient", "array", "role")
    return [
        LabelledImage(image="i", labels="l", **dict(zip(fields, r, strict=False))) for r in rows
    ]


def test_no_patient_or_array_has_two_roles():
    roles = assign_roles(sheet(*((f"p{i}", f"a{i // 3}") for i in range(24))), 0)
    assert roles[::3] == roles[1::3] == roles[2::3]
    assert (roles.count("train"), roles.count("test")) == (12, 6)
    roles = assign_roles(sheet(*((f"p{i // 2}", f"a{i % 4}") for i in range(16))), 0)
    assert roles[::2] == roles[1::2]
    with pytest.raises(InputError, match="more than one role"):
        assign_roles(sheet(("p", "a", "train"), ("p", "b", "test"), ("q", "c", "calibration")), 0)
    with pytest.raises(InputError, match="three patients"):
        assign_roles(sheet(("p", "a"), ("q", "a")), 0)


def test_a_simulated_cohort_goes_from_cubes_to_label_maps(config, tmp_path):
    summary = json.loads((config.folder / "tissue_training.json").read_text())
    assert summary["held_out"] == "4 patients on 2 arrays" and summary["mean_auc"] > 0.9
    assert summary["leaf_size"] == 5
    found = segment_image(config.folder / "cubes/P00001_1.img", config.imaging, None, tmp_path)
    truth = np.asarray(Image.open(config.folder / "true_classes/P00001_1.png"))
    assert (found.label_map.codes == truth)[truth > 0].mean() > 0.65
    assert found.label_map.classes == {k: (v,) for k, v in config.imaging.training.classes.items()}
    assert found.microns_per_pixel == 10
    np.testing.assert_array_equal(Image.open(tmp_path / "label_map.png"), found.label_map.codes)


def test_band_order_and_block_size_do_not_matter(config, tmp_path, monkeypatch):
    plain = classes_of(save_cube(tmp_path / "a.hdr", SPECTRA), config, tmp_path)
    monkeypatch.setattr(cubes, "BLOCK_VALUES", 100_000)
    path = save_cube(tmp_path / "b.hdr", SPECTRA[..., ::-1], simulated.WAVENUMBERS_PER_CM[::-1])
    assert (classes_of(path, config, tmp_path) == plain).mean() > 0.999  # rounding differs


def test_dead_pixels_are_background(config, tmp_path):
    spectra = SPECTRA.copy()
    spectra[30, 30, 5], spectra[31, 30] = np.nan, np.inf
    codes = classes_of(save_cube(tmp_path / "a.hdr", spectra), config, tmp_path)
    assert np.argwhere((codes == 0) & (CODES > 0)).tolist() == [[30, 30], [31, 30]]


def test_a_blank_cube_is_all_background(config, tmp_path):
    assert not classes_of(save_cube(tmp_path / "a.hdr", 0 * SPECTRA), config, tmp_path).any()


def test_unfit_cubes_are_refused(config, tmp_path):
    axis = simulated.WAVENUMBERS_PER_CM
    narrow = save_cube(tmp_path / "narrow.hdr", SPECTRA[..., 40:], axis[40:])
    cut = save_cube(tmp_path / "cut.hdr", SPECTRA).with_suffix(".img")
    cut.write_bytes(cut.read_bytes()[:-8])
    (tmp_path / "alone.img").write_bytes(b"1234")
    for path, message in [
        (narrow, "900 to 1800"),
        (cut, "shorter"),
        (tmp_path / "alone.img", "hdr"),
    ]:
        with pytest.raises(InputError, match=message):
            classes_of(path, config, tmp_path)
    with pytest.raises(InputError, match="pixel size"):
        segment_image(narrow, config.imaging, None, tmp_path)


def test_every_file_of_an_image_is_listed(config, tmp_path):
    names = ["m.dmt", "M_0000_0000.dmd", "M_0000_0001.dmd", "M2_0000_0000.dmd", "e.img", "e.hdr"]
    for name in names:
        (tmp_path / name).touch()
    for image, files in {"m.dmt": names[:3], "e.img": names[4:], "e.hdr": names[:3:-1]}.items():
        found = image_files(tmp_path / image, config.imaging)
        assert [path.name for path in found] == [*files, "tissue.npz"]


def test_label_map_classes_cannot_regroup_the_trained_ones(config):
    with pytest.raises(InputError, match="'stroma' must have"):
        grouped = LabelMapSettings(classes={"tumor": 1, "stroma": [2, 3]})
        check_tissue_classes(config.imaging, grouped)


def test_the_majority_removes_a_stray_pixel_and_leaves_background_and_ties():
    codes = np.array([[1, 1, 1, 0, 3], [1, 2, 1, 0, 2], [1, 1, 0, 0, 0]], np.uint8)
    np.testing.assert_array_equal(majority(codes, 0), codes)
    assert majority(codes, 1).tolist() == [[1, 1, 1, 0, 3], [1, 1, 1, 0, 2], [1, 1, 0, 0, 0]]
