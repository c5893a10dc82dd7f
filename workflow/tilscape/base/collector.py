"""Python's cycle collector, which by default takes a quarter of a short process's time."""

import atexit
import gc


def collect_rarely() -> None:
    """For processes that tilscape owns: look for cycles less often, and not at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
