import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import tilscape
from tilscape.base.files import WORKFLOW_ROOT
from tilscape.features.registry import METHODS

SETTINGS = {
    "cells": {"x": "x", "y": "y", "type": "phenotype", "roi": "core", "microns_per_unit": 1},
    "cell_types": {"tumor": ["tumor"], "stroma": "rest", "cd8": ["CD8"]},
    "immune": ["cd8"],
}


@pytest.fixture(scope="module")
def cells():
    return tilscape.example_cells(seed=1)  # a hot tumor, which every method has something to say of


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (WORKFLOW_ROOT / "docs" / "python.md").read_text(), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(example, names)
    assert len(names["tipc"].subtypes) == 30
    assert all(path.read_bytes().startswith(b"%PDF") for path in tmp_path.glob("*.pdf"))
    assert list(tmp_path.glob("*.pdf"))
    assert all(name in page for name in tilscape.__all__)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_values_and_figures_whatever_the_order_of_rows(cells, method):
    measured = tilscape.read(cells, **SETTINGS).measure(method)
    shuffled = tilscape.read(cells.sample(frac=1, random_state=0), **SETTINGS).measure(method)
    pd.testing.assert_frame_equal(measured.features, shuffled.features, check_exact=True)
    assert measured.features.notna().any(axis=None)
    assert (measured.tables["features"].eval("value != value and reason == ''")).sum() == 0
    assert "<svg" in next(iter(measured.figures.values()))._repr_svg_()


def test_a_label_map_needs_no_cells(tmp_path):
    Image.fromarray(np.repeat(np.uint8([[1] * 50 + [2] * 50]), 100, 0)).save(tmp_path / "map.png")
    sample = tilscape.read(
        None,
        slide={"label_map": tmp_path / "map.png"},
        label_map={"microns_per_unit": 3.3, "classes": {"tumor": [1], "stroma": [2]}},
    )
    assert sample.measure("inform").features["local_share"].item() == pytest.approx(0.5)


def test_mistakes_are_named(cells):
    with pytest.raises(tilscape.InputError, match="Did you mean 'CD8'"):
        tilscape.read(cells, **SETTINGS | {"cell_types": {"cd8": ["CD8+"]}})
    sample = tilscape.read(cells, **SETTINGS)
    with pytest.raises(tilscape.InputError, match="Did you mean 'tipc'"):
        sample.measure("tipcs")
    with pytest.raises(tilscape.InputError, match="Did you mean 'max_k'"):
        sample.measure("tipc", maxk=3)


@pytest.mark.parametrize("module", ["tilscape", "tilscape.cli.main", "tilscape.pipeline.launch"])
def test_starting_imports_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pandas", "pyarrow", "numba", "snakemake"}.isdisjoint(loaded)
