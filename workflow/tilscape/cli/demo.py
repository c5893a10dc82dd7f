"""`tilscape demo`."""

from pathlib import Path
from typing import Annotated

import typer

from tilscape.cli.run import run_config

SEED = 1


def demo(
    folder: Annotated[Path, typer.Argument(help="A new folder, or an earlier demo's.")] = Path(
        "demo"
    ),
) -> None:
    """Simulate a cohort, run every method on it, and print the report's path."""
    from tilscape.simulate.cohort import write_cohort
    from tilscape.simulate.recipe import load_recipe

    config = folder / "config.yaml"
    if not (config.exists() and (folder / "truth.csv").exists()):
        patients = load_recipe().demo_patients
        typer.echo(f"Simulating {patients} patients in {folder}.", err=True)
        config = write_cohort(folder, patients, SEED)
    run_config(config)
