"""`tilscape init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the drafts.")],
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="Cell tables, annotations, a clinical table, or their folders."
        ),
    ],
) -> None:
    """Draft a config and a sheet from your files. Nothing is overwritten."""
    from tilscape.pipeline.draft import write_draft

    typer.echo(write_draft(folder, files))
