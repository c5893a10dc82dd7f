"""`tilscape demo`."""

from pathlib import Path
from typing import Annotated

import typer

from tilscape.cli.run import run_config

PATIENTS, SEED = 120, 1


def demo(
    folder: Annotated[Path, typer.Argument(help="A new folder, or an earlier demo's.")] = Path(
        "demo"
    ),
) -> None:
    """Simulate a cohort, run every method on it, and print the report's path."""
    from tilscape.simulate.cohort import write_cohort

    config = folder / "config.yaml"
    if not (config.exists() and (folder / "truth.csv").exists()):
        typer.echo(f"Simulating {PATIENTS} patients in {folder}.", err=True)
        config = write_cohort(folder, PATIENTS, SEED)
    run_config(config)
