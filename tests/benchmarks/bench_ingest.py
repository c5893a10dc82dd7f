"""Reading files.

The export is a simulated inForm table.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tests.benchmarks.harness import Row, cpu_seconds
from tests.cell_files import cells_of, config_of
from tilscape.config.load import load_config
from tilscape.config.sheet import read_sheet
from tilscape.io.ingest import read_slide
from tilscape.simulate.cohort import write_cohort

COLUMNS, BLOCK_ROWS, BLOCKS = 200, 10_000, 160
USED = ["Sample Name", "Phenotype", "Cell X Position", "Cell Y Position", "Nucleus Area (pixels)"]
# The kernel's own count: a child's ru_maxrss starts at its parent's.
PEAK = """
import re, sys
from pathlib import Path
from tests.cell_files import slide_of
slide_of(Path(sys.argv[1]))
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def write_export(path):
    """One image of 1.6 million cells, in squares that repeat the same measurements."""
    rng = np.random.default_rng(0)
    markers = [f"Marker {i} Mean (Normalized Counts)" for i in range(COLUMNS - len(USED))]
    values = rng.uniform(0, 20, (BLOCK_ROWS, len(markers)))
    rest = ["\t".join(f"{value:.3f}" for value in row) for row in values]
    with path.open("w") as file:
        file.write("\t".join(USED + markers) + "\n")
        for block in range(BLOCKS):
            xy = 1000 * (rng.random((BLOCK_ROWS, 2)) + divmod(block, 13))
            labels = rng.choice(["tumor", "CD8+", "other"], BLOCK_ROWS).tolist()
            rows = zip(labels, xy.tolist(), rest, strict=True)
            file.writelines(f"a.im3\t{k}\t{x:.1f}\t{y:.1f}\t120\t{r}\n" for k, (x, y), r in rows)


def wide_export(folder):
    write_export(path := folder / "cell_seg_data.txt")
    options = {
        "parse_options": pyarrow.csv.ParseOptions(delimiter="\t"),
        "convert_options": pyarrow.csv.ConvertOptions(include_columns=USED),
        "read_options": pyarrow.csv.ReadOptions(use_threads=False),
    }
    peak_kb = subprocess.check_output(
        [sys.executable, "-c", PEAK, path], cwd=Path(__file__).parents[2]
    )
    return Row(
        f"Read and type a {path.stat().st_size / 1e9:.1f} GB export of {COLUMNS} columns",
        cpu_seconds(lambda: cells_of(path, config_of()), repeats=2),
        "pyarrow reading the same five columns",
        cpu_seconds(lambda: pa.csv.read_csv(path, **options), repeats=2),
        "at most 1.5 times pyarrow's time; under 2 GB with the tissue window",
        int(peak_kb) / 1024,
    )


def small_files(folder):
    config = load_config(write_cohort(folder / "cohort", 50, seed=1))
    rows = read_sheet(config)
    work = "50 simulated slides of about 5,500 cells"
    yield Row(
        f"Read and type {work}", cpu_seconds(lambda: [cells_of(r.cells, config) for r in rows])
    )
    whole = cpu_seconds(lambda: [read_slide(row, config) for row in rows])
    yield Row(f"Ingest {work}, with annotations and tissue windows", whole)
    lines = "".join(f"s{i}\tp{i}\tcells/s{i}.csv\n" for i in range(10_000))
    config.slides.write_text("slide\tpatient\tcells\n" + lines)
    yield Row("Read a sheet of 10,000 slides", cpu_seconds(lambda: read_sheet(config)))


def run(data):
    with tempfile.TemporaryDirectory() as folder:
        yield wide_export(Path(folder))
        yield from small_files(Path(folder))
