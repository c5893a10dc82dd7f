"""Starting, and the demo."""

import os
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import Row, process_cost
from tests.projects import TILSCAPE


def start_rows(folder):
    for work, command in {
        "`import tilscape`": [sys.executable, "-c", "import tilscape"],
        "`tilscape --help`": [*TILSCAPE, "--help"],
    }.items():
        yield Row(f"{work}, with Python's own start", process_cost(*command)[0], target="0.3 s")
    for state in ("cold", "warm"):
        start, cache = time.perf_counter(), {"NUMBA_CACHE_DIR": str(folder / "kernels")}
        demo = folder / f"demo_{state}"
        cpu_s, mb = process_cost(*TILSCAPE, "demo", demo, env=os.environ | cache)
        work = f"`tilscape demo`, {state} ({time.perf_counter() - start:.0f} s elapsed)"
        yield Row(work, cpu_s, target="120 s elapsed", peak_mb=mb)


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        yield from start_rows(Path(folder))
