"""Failed jobs: a few lines for the user, and the traceback in a log."""

import shutil
import textwrap
import traceback
from contextlib import suppress
from pathlib import Path

from tilscape.base.errors import InputError
from tilscape.base.files import write_text
from tilscape.pipeline.jobs import Job, SlideJob

_FOLDER = "logs/failed"
_RULE = "\n\n" + "-" * 80 + "\n"


class JobFailed(Exception):
    """A failure that has been logged. Its message names the slide or step, and the cause."""


def _cause(error: BaseException) -> str:
    if isinstance(error, InputError | JobFailed):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "Out of memory."
    return f"{type(error).__name__}: {error}"


def record(job: Job, error: BaseException) -> JobFailed:
    """Log the error, and return the exception to raise in its place."""
    if isinstance(job, SlideJob):
        subject, name = (
            f"Slide {job.row.slide} ({job.rule})",
            f"{job.output.parent.name}.{job.rule}",
        )
    else:
        subject, name = f"Step {job.rule}", job.rule
    message = f"{subject}: {_cause(error)}"
    ending = ".input.log" if isinstance(error, InputError) else ".log"
    with suppress(OSError):  # the disk may be full
        details = "".join(traceback.format_exception(error))
        write_text(job.config.results_dir / _FOLDER / f"{name}{ending}", message + _RULE + details)
    return JobFailed(message)


def forget(results: Path) -> None:
    """Clear the failures of earlier runs."""
    shutil.rmtree(results / _FOLDER, ignore_errors=True)


def refused(results: Path) -> set[str]:
    """The slide folders and steps whose input was refused, which no retry can mend."""
    return {log.name.rsplit(".", 3)[0] for log in (results / _FOLDER).glob("*.input.log")}


def _state(results: Path) -> str:
    earlier = " The report is still that of an earlier run." * (results / "report.html").exists()
    return f"Finished work is kept, and the same command carries on from it.{earlier}"


def summary(results: Path) -> str:
    """One message with every failure of this run; empty if none was logged."""
    logs = sorted((results / _FOLDER).glob("*.log"))
    if not logs:
        return ""
    causes = (log.read_text(encoding="utf-8").split(_RULE)[0] for log in logs)
    lines = "\n".join("- " + textwrap.indent(cause, "  ").lstrip() for cause in causes)
    return f"The run stopped:\n{lines}\n{_state(results)}\nDetails: {results / _FOLDER}"


def unexplained(results: Path) -> str:
    """The message for a run that stopped before any job could say why."""
    full = shutil.disk_usage(results).free < 10**7
    cause = "the disk is full" if full else "a job was killed or cancelled, or Snakemake failed"
    return f"The run stopped: {cause}.\n{_state(results)}\nDetails: {results / 'logs'}"
