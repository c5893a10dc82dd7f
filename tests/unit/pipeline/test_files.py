import os
import random

import pyarrow as pa
import pytest

from tilscape.base.files import aside, safe_name
from tilscape.io.results import write_csv
from tilscape.pipeline import checksums, receipts
from tilscape.pipeline.bundle import concatenate, read_bundle, write_bundle
from tilscape.pipeline.layout import slide_folders


def test_any_two_ids_get_their_own_plain_folders():
    draw = random.Random(0)
    ids = {"".join(draw.choices("aA./\\ ~_-{%é", k=draw.randint(1, 4))) for _ in range(3000)}
    ids |= {"x" * 400, "x" * 401, safe_name("a/b"), "a/b"}
    folders = slide_folders(ids)
    assert len({folder.lower() for folder in folders.values()}) == len(ids)
    for folder in folders.values():
        assert len(folder) <= 100 and folder[0] not in ".-" and set(folder).isdisjoint("/\\ {%")
    assert slide_folders(["S-1.2"]) == {"S-1.2": "S-1.2"}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(OSError, match="full"), aside(tmp_path / "a") as partial:
        partial.write_text("ha")
        raise OSError("full")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_csv_text_cannot_be_a_formula_and_numbers_are_untouched(tmp_path):
    write_csv(
        pa.table({"id": ["=1+1", "CD8+", "@a", None], "n": [-1, 2, 3, 4]}), tmp_path / "t.csv"
    )
    rows = ['"id","n"', '"\'=1+1",-1', '"CD8+",2', '"\'@a",3', ",4"]
    assert (tmp_path / "t.csv").read_text().splitlines() == rows


def test_a_checksum_is_remembered_until_the_file_changes(tmp_path, monkeypatch):
    path, cache = tmp_path / "cells.csv", tmp_path / "cache.json"
    path.write_text("one")
    monkeypatch.setattr(checksums, "_SETTLED_NS", -(10**9))
    first = checksums.Checksums([path], cache).sha256(path)
    with monkeypatch.context() as patch:
        patch.setattr(checksums, "_sha256", lambda path: pytest.fail("the file was read again"))
        assert checksums.Checksums([path], cache).sha256(path) == first
    before = path.stat()
    (tmp_path / "new").write_text("two")
    os.utime(tmp_path / "new", ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "new").replace(path)
    assert checksums.Checksums([path], cache).sha256(path) != first


def test_bundles_keep_their_tables_even_empty_ones(tmp_path):
    table = pa.table({"name": ["a", "NA"], "value": [1.5, None]})
    for name, rows in {"one": {"t": table}, "two": {"t": table[:0]}, "none": {}}.items():
        write_bundle(tmp_path / name, rows)
    assert read_bundle(tmp_path / "two")["t"].schema == table.schema
    assert concatenate(sorted(tmp_path.iterdir()), ["t", "absent"]) == {"t": table}


def test_a_step_removes_its_own_outdated_files_and_no_others(tmp_path):
    def run(key, *names):
        with receipts.replacing(tmp_path / "work" / f"step.{key}.json") as written:
            for name in names:
                (tmp_path / name).write_text(key)
                written.append(tmp_path / name)

    (tmp_path / "notes").write_text("the user's")
    run("a", "kept", "outdated")
    run("b", "kept")
    files = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"kept", "notes", "step.b.json"}
