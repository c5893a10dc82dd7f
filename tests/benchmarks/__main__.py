"""Run the benchmarks and checks, and write their pages: `python -m tests.benchmarks [NAME...]`.

With names, such as `bench_tipc`, only those run, and the others' figures are the last run's.
"""

import ast
import importlib
import json
import os
import platform
import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from scripts.write_reference import ROOT, table
from tests.benchmarks.harness import Row
from tilscape.pipeline.workers import ONE_THREAD

KEPT = ROOT / "build" / "benchmarks"
NOTE = "<!-- Written by `make benchmark`. Edit tests/benchmarks, not this file. -->"
FIRST = ["bench_workflow", "bench_start", "bench_scale", "bench_reruns", "bench_interfaces"]
FIRST += ["bench_tipc", "check_tipc"]
FOUND = sorted(path.stem for path in Path(__file__).parent.glob("[bc]*_*.py"))
NAMES = list(dict.fromkeys(FIRST + FOUND))
PERFORMANCE = """\
# Performance

Times are CPU seconds, summed over all of a run's processes, and warm unless they say cold: the
kernels are compiled and the files cached. Memory is the peak of the largest process. Each peer was
timed in the same run. The machine is shared, and repeats can differ by a third or more.

Machine: {machine}.

```sh
TILSCAPE_DATA=path/to/data make benchmark
```

That takes about two hours. It needs the [public data](agreement.md), and R with spatstat,
ConsensusClusterPlus, survival, vegan and alphahull.
"""
ACCURACY = """\
# Accuracy

Error rates and recovery of known truth, from `make benchmark`. Cohorts are simulated unless they
are named. Comparisons with R are under [Agreement](agreement.md).
"""


def measure(name):
    module = importlib.import_module(f"tests.benchmarks.{name}")
    rows = []
    for row in module.run(Path(os.environ["TILSCAPE_DATA"]).resolve()):
        print(row, flush=True)
        rows.append(asdict(row) if isinstance(row, Row) else row)
    KEPT.mkdir(parents=True, exist_ok=True)
    (KEPT / f"{name}.json").write_text(json.dumps(rows))


def figure(value):
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def timing_table(rows):
    def cells(row):
        peer = row.peer_cpu_s
        return {
            "Work": row.work,
            "CPU s": figure(row.cpu_s),
            "Peak MB": figure(row.peak_mb),
            "Peer": row.peer,
            "Peer's CPU s": figure(peer),
            "Peer ÷ ours": f"{figure(peer / row.cpu_s)}×" if peer else "",
            "Target": row.target,
        }

    rows = [cells(Row(**row)) for row in rows]
    used = [title for title in rows[0] if any(row[title] for row in rows)]
    return table(used, ([row[title] for title in used] for row in rows))


def section(name):
    kept = json.loads((KEPT / f"{name}.json").read_text())
    source = Path(__file__).with_name(f"{name}.py").read_text()
    title, _, about = ast.get_docstring(ast.parse(source)).partition("\n")
    if name.startswith("check"):
        rows = table(["Check", "Measured", "Target"], kept)
    else:  # timings, or a table of the benchmark's own with its header first
        first, *rest = kept
        rows = timing_table(kept) if isinstance(first, dict) else table(first, rest)
    return "\n\n".join(filter(None, [f"## {title.rstrip('.')}", about.strip(), rows]))


def write_pages():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{os.cpu_count()} cores of {processor[1] if processor else platform.machine()}"
    machine += f", Linux, Python {platform.python_version()}"
    for page, kind, intro in (
        ("performance", "bench", PERFORMANCE),
        ("accuracy", "check", ACCURACY),
    ):
        done = [n for n in NAMES if n.startswith(kind) and (KEPT / f"{n}.json").exists()]
        text = "\n".join([NOTE, intro.format(machine=machine), *map(section, done)])
        (ROOT / "docs" / f"{page}.md").write_text(text)


def main(chosen):
    for name in chosen or NAMES:  # a process each, so that none warms or swells another
        code = f"from tests.benchmarks.__main__ import measure; measure({name!r})"
        subprocess.run([sys.executable, "-c", code], env=os.environ | ONE_THREAD, check=True)
    write_pages()


if __name__ == "__main__":
    main(sys.argv[1:])
