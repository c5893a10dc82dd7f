"""The page on outputs, and the check of primary tests, against what the demo writes."""

import re
from pathlib import Path

from tilscape.base.files import safe_name
from tilscape.config.load import load_config
from tilscape.features.registry import METHODS
from tilscape.pipeline.check_primary import possible_tests

PAGE = (Path(__file__).parents[2] / "docs" / "outputs.md").read_text(encoding="utf-8")


def listed(text):
    """The names in the first column of the page's tables."""
    cells = re.findall(r"^\| (`.*?) \|", text, re.M)
    return [name for cell in cells for name in re.findall("`(.*?)`", cell)]


def test_every_table_is_listed_once_and_no_other(demo):
    written = [path.stem for path in (demo.results / "tables").glob("*.parquet")]
    assert sorted(listed(PAGE.partition("\n## Tables")[2])) == sorted(written)


def test_every_entry_of_the_folder_is_listed(demo):
    names = {name.split("/")[0] for name in listed(PAGE.partition("\n## ")[0])}
    assert names == {path.name for path in demo.results.iterdir()}
    assert f"`a/b` becomes `{safe_name('a/b')}`" in PAGE


def test_check_accepts_as_primary_every_test_that_a_run_would(demo):
    config = load_config(demo.config)
    tests = demo.table("tests")
    rows = tests[tests["decisive"] & tests["outcome"].isin(config.outcomes)]
    run = set(rows[["method", "cell_type", "feature"]].itertuples(index=False, name=None))
    possible = set(possible_tests(config, list(METHODS.values())))
    assert run <= possible
    assert {test.method for test in possible - run} <= {"tipc", "density"}  # sizes not chosen
