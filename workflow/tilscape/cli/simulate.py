"""`tilscape simulate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tilscape.base.errors import InputError


class Kind(StrEnum):
    CORES = "cores"
    EXPORTS = "exports"
    WHOLE_SLIDES = "whole-slides"
    INFRARED = "infrared"


def _write(kind: Kind, folder: Path, patients: int, seed: int, null: bool) -> Path:
    if kind is Kind.CORES:
        from tilscape.simulate.cohort import write_cohort

        return write_cohort(folder, patients, seed, null)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use, and nothing is overwritten. Give a new folder.")
    if kind is Kind.EXPORTS:
        from tilscape.simulate.exports import write_exports

        return write_exports(folder, patients, seed, null)
    if kind is Kind.WHOLE_SLIDES:
        from tilscape.simulate.whole_slides import write_whole_slides

        return write_whole_slides(folder, patients, seed, null)
    from tilscape.simulate.infrared import write_infrared_cohort

    return write_infrared_cohort(folder, patients, seed, null)


def simulate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    patients: Annotated[
        int | None, typer.Option(min=1, help="How many patients. Default: as in the demo.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same cohort.")] = 0,
    null: Annotated[
        bool, typer.Option("--null", help="Make the outcomes independent of everything.")
    ] = False,
    kind: Annotated[
        Kind,
        typer.Option(
            help="Tissue microarray cores; the same as inForm exports with no config; whole "
            "slides; or infrared cubes."
        ),
    ] = Kind.CORES,
) -> None:
    """Write a simulated cohort with known truth, and print the path of its config or folder."""
    from tilscape.simulate.recipe import load_recipe

    typer.echo(_write(kind, folder, patients or load_recipe().demo_patients, seed, null))
