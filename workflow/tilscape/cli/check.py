"""`tilscape check`."""

from pathlib import Path
from typing import Annotated

import typer


def check(
    config: Annotated[Path, typer.Argument(help="The config file.")],
    every: Annotated[
        bool, typer.Option("--all", help="Read every slide in full, however long that takes.")
    ] = False,
) -> None:
    """List every problem in a config and its inputs, with no analysis."""
    from tilscape.pipeline.check import check_config

    found = check_config(config, every)
    typer.echo(found.text())
    if found.problems:
        raise typer.Exit(1)
