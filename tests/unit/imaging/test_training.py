import json
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from tests.unit.imaging.drawn import LYMPHOCYTE, PIXEL_UM, draw, mixed_cells
from tilscape.base.errors import InputError
from tilscape.cli.train import Target, train
from tilscape.config.imaging import NucleusSettings
from tilscape.config.load import load_config
from tilscape.geometry.matching import match_points
from tilscape.imaging.forest import fit_forest
from tilscape.imaging.linear import fit_linear
from tilscape.imaging.models import NucleusModel, TissueModel, load_model, save_model
from tilscape.imaging.segment import segment_image

SMALL, LARGE = "_small $x$", "010"
MASK_CLASSES = f"classes: {{{SMALL}: 7, {LARGE}: 9}}"
X = np.random.default_rng(0).normal([0, 50, 0], [1, 20, 0.1], (300, 3))
LABELS = np.digitize(X[:, 0] + 10 * X[:, 2], [-0.5, 1])
MODEL = NucleusModel(classes=[*"abc"], features=[*"xyz"], nuclei=NucleusSettings(), smoothing_um=0)


def names_of(cells):
    return np.where(cells[:, 2] == LYMPHOCYTE[0], SMALL, LARGE)


def configure(folder, training="", sheet="0.png,0.tsv,p0\n1.png,1.tsv,p1"):
    (folder / "labels.csv").write_text(f"image,labels,patient\n{sheet}")
    (folder / "config.yaml").write_text(
        f"imaging: {{stain: he, microns_per_unit: {PIXEL_UM}, model: m.npz, "
        f"training: {{sheet: labels.csv, {training}}}}}"
    )
    return folder / "config.yaml"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    for i in range(3):
        cells = mixed_cells(i)
        draw(cells).save(folder / f"{i}.png")
        x, y = cells[:, :2].T / PIXEL_UM
        points = pd.DataFrame({"x": x, "y": y, "class": names_of(cells), "color": -1})
        points.to_csv(folder / f"{i}.tsv", sep="\t", index=False)
        mask = Image.new("L", (400, 400))
        for left, top, name in zip(
            x.astype(int) - 3, y.astype(int) - 3, names_of(cells), strict=True
        ):
            mask.paste(7 if name == SMALL else 9, (left, top, left + 7, top + 7))
        mask.save(folder / f"{i}_mask.png")
    return folder


@pytest.mark.parametrize(
    "how",
    [
        {},
        {
            "training": f"classifier: forest, smoothing_um: 25, {MASK_CLASSES}",
            "sheet": "0.png,0_mask.png,p0\n1.png,1_mask.png,p1",
        },
    ],
)
def test_a_model_names_the_nuclei_of_a_new_slide(folder, tmp_path, how):
    config = configure(folder, **how)
    train(Target.NUCLEI, config)
    summary = json.loads((folder / "m_training.json").read_text())
    assert summary["labelled_nuclei"] == {SMALL: 96, LARGE: 192}
    assert summary["mean_auc"] == 1 and (folder / "m_training.png").exists()
    found = segment_image(folder / "2.png", load_config(config).imaging, None, tmp_path)
    cells, truth = pd.read_parquet(found.cells), mixed_cells(2)
    rows = match_points(truth[:, :2], cells[["x_um", "y_um"]].to_numpy(), 1)[1]
    assert list(cells.type[rows]) == list(names_of(truth))
    assert ("min_grey_smoothed" in cells) == bool(how)


def test_validation_holds_out_whole_patients(folder):
    swapped = pd.read_csv(folder / "1.tsv", sep="\t", dtype={"class": str})
    swapped["class"] = np.where(swapped["class"] == SMALL, LARGE, SMALL)
    swapped.to_csv(folder / "swapped.csv", index=False)
    train(Target.NUCLEI, configure(folder, sheet="0.png,0.tsv,p0\n1.png,swapped.csv,p1"))
    assert json.loads((folder / "m_training.json").read_text())["mean_auc"] == 0


def test_one_patient_gives_a_model_and_no_claim(folder, tmp_path):
    config = configure(folder, sheet="0.png,0.tsv,p0")
    train(Target.NUCLEI, config)
    assert json.loads((folder / "m_training.json").read_text())["mean_auc"] is None
    changed = load_config(config, overrides={"imaging": {"nuclei": {"min_contrast": 0.4}}})
    with pytest.raises(InputError, match="other settings"):
        segment_image(folder / "2.png", changed.imaging, None, tmp_path)


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"sheet": "0.png,0_mask.png,p"}, "imaging.training.classes"),
        ({"sheet": "0.png,0_mask.png,p", "training": "classes: {a: 7, b: 3}"}, "b: 0"),
        ({"sheet": "0.png,1.png,p", "training": "classes: {a: 7, b: 9}"}, "one channel"),
        ({"sheet": "0.png,0.tsv,p\n0.png,1.tsv,q"}, "twice"),
        ({"sheet": "0.png,0.tsv,"}, "line 2, patient"),
        ({"sheet": "0.png,far.csv,p"}, "outside"),
        ({"sheet": "0.png,none.csv,p"}, "does not exist"),
    ],
)
def test_bad_labels_are_refused(folder, how, message):
    (folder / "far.csv").write_text("x;y;class\n900,5;3;a")
    with pytest.raises(InputError, match=message):
        train(Target.NUCLEI, configure(folder, **how))


def test_a_saved_forest_votes_as_scikit_learn_does(tmp_path):
    save_model(tmp_path / "m", MODEL, fit_forest(X, LABELS, 10, 3, 2, seed=4))
    model, forest = load_model(tmp_path / "m", NucleusModel)
    peer = RandomForestClassifier(10, min_samples_leaf=3, max_features=2, random_state=4)
    assert model == MODEL
    np.testing.assert_allclose(forest.probabilities(X), peer.fit(X, LABELS).predict_proba(X))


@pytest.mark.parametrize("labels", [LABELS, LABELS.clip(0, 1)])
def test_the_linear_classifier_votes_as_scikit_learn_does(labels):
    z = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = LogisticRegression().fit(z, labels).predict_proba(z)
    np.testing.assert_allclose(fit_linear(X, labels).probabilities(X), expected, atol=1e-9)


def test_other_files_are_not_loaded_as_models(tmp_path, monkeypatch):
    forest = fit_forest(X, LABELS, 2, 3, 2, seed=4)
    save_model(tmp_path / "nuclei", MODEL, forest)
    save_model(tmp_path / "loop", MODEL, forest._replace(children=np.zeros_like(forest.children)))
    (tmp_path / "pickle").write_bytes(pickle.dumps(forest))
    np.savez(tmp_path / "objects.npz", header=np.array({"kind": "nuclei"}))
    for name in ("loop", "pickle", "objects.npz", "absent"):
        with pytest.raises(InputError, match="tilscape train nuclei"):
            load_model(tmp_path / name, NucleusModel)
    with pytest.raises(InputError, match="it is for nuclei"):
        load_model(tmp_path / "nuclei", TissueModel)
    monkeypatch.setattr("tilscape.imaging.models.FORMAT_VERSION", 2)
    with pytest.raises(InputError, match="in format 1"):
        load_model(tmp_path / "nuclei", NucleusModel)
