"""`tilscape simulate`."""

from pathlib import Path
from typing import Annotated

import typer


def simulate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    patients: Annotated[
        int | None, typer.Option(min=1, help="How many patients. Default: as in the demo.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same cohort.")] = 0,
    null: Annotated[
        bool, typer.Option("--null", help="Make the outcomes independent of everything.")
    ] = False,
) -> None:
    """Write a simulated cohort with known truth, and its config."""
    from tilscape.simulate.cohort import write_cohort
    from tilscape.simulate.recipe import load_recipe

    typer.echo(write_cohort(folder, patients or load_recipe().demo_patients, seed, null))
