"""The tutorial's own commands, edits and code, in order."""

import re
import shlex
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from tests.projects import Project, tilscape

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"


def edit(block):
    """A block names its file, then the lines to remove and those to put there."""
    name, *lines = block.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    path = Path(name.strip("# \n"))
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")


def follow(page):
    names = {}
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        if kind == "sh":
            for program, *arguments in map(shlex.split, block.splitlines()):
                assert program == "tilscape"
                tilscape(*arguments)
        elif kind == "diff":
            edit(block)
        elif kind == "python":
            exec(block, names)
        else:
            assert block in Path("study/config.yaml").read_text(encoding="utf-8")


def test_the_tutorial_ends_in_an_external_validation(tmp_path, monkeypatch):
    (folder := tmp_path / "50% run").mkdir()
    monkeypatch.chdir(folder)
    follow(PAGE.read_text(encoding="utf-8"))
    study, external = Project(folder / "study"), Project(folder / "external")
    assert study.table("tests").query("role == 'primary'")["finding"].tolist() == [True]
    assert len({(own.results / "model.json").read_text() for own in (study, external)}) == 1

    validation = external.table("validation").set_index(["method", "model"])
    assert set(validation["scheme"]) == {"external"}
    reference = validation.loc[("density", "reference"), "concordance"]
    for model in ("subtypes", "components"):
        row = validation.loc[("tipc", model)]
        assert row["n"] == 80 and row["lower"] > 0.5 and row["concordance"] > reference
    added = external.table("added_value").set_index(["method", "model"])
    assert added.loc[("tipc", "components"), "p"] < 0.05

    both = external.table("subtypes").merge(pd.read_csv(folder / "lab2/truth.csv"))
    assert adjusted_rand_score(both["pattern"], both["name"]) > 0.7
