"""Timing for the benchmarks. Each `bench_*.py` has `run(data) -> Iterator[Row]`."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    work: str
    cpu_s: float
    peer: str = ""  # what it is compared with, and on what subset
    peer_cpu_s: float | None = None
    target: str = ""
    peak_mb: float | None = None


def cpu_seconds(work, repeats=3):
    """The least CPU time of `work()`, after one call to warm it."""
    work()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def r_seconds(script, *arguments):
    """Run `r/<script>`, which prints the CPU seconds of its timed part as its last line."""
    command = ["Rscript", Path(__file__).parent / "r" / script, *map(str, arguments)]
    return float(subprocess.check_output(command, text=True).split()[-1])


# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def process_cost(*command, **options):
    """(CPU seconds, MB of the largest process) of a command and all the children it waits for."""
    measured = [sys.executable, "-c", _MEASURE, *map(str, command)]
    done = subprocess.run(measured, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
    return tuple(map(float, done.stdout.split()))
