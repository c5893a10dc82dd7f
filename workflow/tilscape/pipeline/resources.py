"""Memory and time to ask of a cluster: a floor plus a share of the input, doubled on each retry."""

import math

from tilscape.pipeline.slide_plan import PlannedSlide

# Packed cell tables hold the most cells a byte, about 100,000 a MB, so they set these rates.
_MB_PER_MB, _MINUTES_PER_MB = 40, 0.2
_MOST_MB = 8000  # larger files have more columns or pixels, which are not all held at once


def slide_mb(slide: PlannedSlide, attempt: int) -> int:
    floor = 3000 if "segment" in slide.keys or slide.row.label_map else 1000
    return _raised(min(floor + _MB_PER_MB * slide.size_bytes / 1e6, _MOST_MB), attempt)


def slide_minutes(slide: PlannedSlide) -> float:
    """A generous estimate of all of a slide's work."""
    return 0.02 + _MINUTES_PER_MB * slide.size_bytes / 1e6


def job_minutes(work_minutes: float, attempt: int) -> int:
    return _raised(10 + work_minutes, attempt)


def cohort_mb(size_bytes: int, attempt: int) -> int:
    return _raised(min(3000 + 4 * size_bytes / 1e6, 2 * _MOST_MB), attempt)


def cohort_minutes(size_bytes: int, attempt: int) -> int:
    return job_minutes(min(20 + 0.1 * size_bytes / 1e6, 470), attempt)


def _raised(amount: float, attempt: int) -> int:
    return math.ceil(amount * 2 ** (attempt - 1))
