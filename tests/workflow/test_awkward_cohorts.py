"""Whole runs on slides that lack something: each gap has its true reason, and only it."""

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image

from tests.projects import Project
from tilscape.features.seam import NO_AREA

TYPES = {"tumor": ["tumor"], "stroma": "rest", "cd8": ["cd8"], "cd3": ["cd8", "cd4"]}


def core(seed, labels=("tumor", "other", "cd8", "cd4")):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(0, 400, (2, 1200))
    label = rng.choice(labels, 1200, p=rng.dirichlet(np.full(len(labels), 8)))
    return pd.DataFrame({"x": x, "y": y, "label": label})


def project(folder, slides, further_rows=(), **settings):
    """A patient for each slide, under the same name."""
    for name, cells in slides.items():
        cells.to_csv(folder / f"{name}.csv", index=False)
    rows = [*({"slide": name, "cells": f"{name}.csv"} for name in slides), *further_rows]
    made = Project(folder)
    made.write_sheet(pd.DataFrame(rows).assign(patient=lambda sheet: sheet["slide"]))
    cells = {"x": "x", "y": "y", "type": "label", "microns_per_unit": 1}
    made.config.write_text(yaml.safe_dump({"cells": cells, **settings}))
    return made


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    Image.fromarray(np.repeat([[1, 2]], 50, axis=1).repeat(80, axis=0).astype("u1")).save(
        folder / "map.png"
    )
    slides = {f"sound{i}": core(i) for i in range(4)} | {
        "header": core(0).head(0),
        "untyped": core(4).assign(label=""),
        "cold": core(5, ["tumor", "other"]),
        "benign": core(6, ["other", "cd8"]),
        "line": core(7).assign(y=5.0, x=lambda cells: 20 * cells["x"]),
        "twice": pd.concat([core(8)] * 2),
        "single": core(9).head(1).assign(label="cd8"),
    }
    made = project(
        folder,
        slides,
        [{"slide": "map", "label_map": "map.png"}, {"slide": "folded", "exclude": "a fold"}],
        cell_types=TYPES,
        immune=["cd8", "cd3"],
        label_map={"classes": {"tumor": [1], "stroma": [2]}, "microns_per_unit": 3.3},
        inform={"components": ["stroma", "cd8"]},
        tipc={"partners": ["stroma", "cd3"], "hex_sizes_um": [30], "max_k": 12},
    )
    made.run()
    return made


def answers(run, patient, method, cell_type="cd8"):
    """Each feature's value, or its reason where it is missing."""
    rows = run.table("features").query(
        "patient == @patient and method == @method and cell_type == @cell_type"
    )
    return {row.feature: row.reason or row.value for row in rows.itertuples()}


def test_every_gap_has_a_reason_and_slides_left_out_have_no_features(mixed):
    features = mixed.table("features")
    assert features["method"].nunique() == 6
    assert (features["value"].isna() == (features["reason"] != "")).all()
    assert "not a finite number" not in set(features["reason"])
    qc = mixed.table("slide_qc").set_index("slide")["status"]
    assert qc[qc != "ok"].to_dict() == {
        "folded": "excluded: a fold",
        "header": "no cells",
        "untyped": "no typed cells",
    }
    assert set(features["patient"]) == set(qc.index[qc == "ok"])


def test_no_immune_cells_is_zero_where_that_is_true(mixed):
    for method, zero, gap, reason in (
        ("baselines", "g_cross_auc", "nearest_tumor_um", "no immune cells"),
        ("windows", "median_density_per_mm2", "median_mu", "no window with 10 cells"),
        ("clusters", "clusters_per_mm2", "median_cells", "no clusters"),
        ("spatil", "immune_cluster_area_share", "immune_cluster_cells_mean", "no immune cluster"),
        ("inform", "local_share", "distance_um", "none of the component"),
    ):
        found = answers(mixed, "cold", method)
        assert (found[zero], found[gap]) == (0, reason)
    assert answers(mixed, "cold", "tipc")["it_high_stroma_30um"] == 0


def test_what_is_unknown_is_never_zero(mixed):
    features = mixed.table("features")
    known = features[features["value"].notna()].groupby("patient")["method"].unique()
    assert (list(known["map"]), list(known["line"])) == (["inform"], ["tipc"])
    assert "single" not in known
    assert set(answers(mixed, "map", "baselines").values()) == {NO_AREA.reason}
    assert set(answers(mixed, "line", "clusters").values()) == {NO_AREA.reason}
    assert set(answers(mixed, "benign", "tipc").values()) == {"no tumor cells"}
    densities = mixed.table("densities").dropna()
    assert {"map", "line", "single"}.isdisjoint(densities["patient"])


def test_a_cell_of_two_types_has_one_role_in_each_analysis(mixed):
    n = core(0)["label"].value_counts()
    counts = mixed.table("tipc_counts").query("patient == 'sound0' and shift == 'center'")
    roles = counts.set_index(["cell_type", "partner"])[["n_immune", "n_partner"]]
    assert roles.T.to_dict("list") == {
        ("cd8", "stroma"): [n["cd8"], n["cd4"] + n["other"]],
        ("cd8", "cd3"): [n["cd8"], n["cd4"]],
        ("cd3", "stroma"): [n["cd8"] + n["cd4"], n["other"]],
    }
    own_partner = answers(mixed, "sound0", "tipc", "cd3")["is_high_cd3_30um"]
    assert own_partner == "the partner is the cell type itself"
    assert (mixed.table("subtype_choices")["max_k"] < 8).all()


def test_one_slide_with_one_cell_reaches_a_report(tmp_path):
    slides = {"only": core(0).head(1).assign(label="tumor")}
    run = project(tmp_path, slides, cell_types=TYPES, immune=["cd8"])
    absent = {"may_be_absent": ["cd8", "cd4"]}
    run.configure(cells=yaml.safe_load(run.config.read_text())["cells"] | absent)
    run.run()
    assert run.table("features").dropna()["method"].unique().tolist() == ["tipc"]
    assert "only 1 cell" in (run.results / "report.html").read_text()


def test_tipc_does_not_take_undefined_stroma_for_none(tmp_path):
    types = {"tumor": ["tumor"], "cd8": ["cd8"]}
    run = project(tmp_path, {"only": core(0)}, cell_types=types, immune=["cd8"])
    run.run()
    methods = set(run.table("features")["method"])
    assert methods == {"windows", "clusters", "spatil", "inform", "baselines"}
    page = (run.results / "report.html").read_text()
    assert page.index("cd8 density is") < page.index("TIPC needs cells, with tumor, stroma")
    run.configure(analyses=["tipc"])
    assert "tipc needs `cell_types.stroma`" in run.fail()
