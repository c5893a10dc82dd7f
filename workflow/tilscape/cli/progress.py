"""A bar on a terminal, and plain lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_display() -> Iterator[Callable[[int, int], None]]:
    """A function to call with the jobs done and the jobs in all."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), "jobs")
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True)
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class _Lines:
    """A line for each tenth of the work."""

    tenths = 0

    def __call__(self, done: int, total: int) -> None:
        if 10 * done // total != self.tenths:
            self.tenths = 10 * done // total
            print(f"{done} of {total} jobs done", file=sys.stderr, flush=True)
