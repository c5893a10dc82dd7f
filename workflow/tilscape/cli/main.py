"""The `tilscape` command."""

import sys
from typing import Annotated

import typer

from tilscape import __version__
from tilscape.base.collector import collect_rarely
from tilscape.base.errors import InputError
from tilscape.cli.check import check
from tilscape.cli.demo import demo
from tilscape.cli.init import init
from tilscape.cli.run import run
from tilscape.cli.segmentation import segmentation
from tilscape.cli.simulate import simulate
from tilscape.cli.train import train

# Plain help: formatting it with rich would triple the time to start.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (init, check, run, demo, simulate, train):
    app.command()(command)
app.add_typer(segmentation, name="segmentation")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"tilscape {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Spatial immune biomarkers from segmented tumor slides, tested against outcomes."""


def main() -> None:
    collect_rarely()
    try:
        app(prog_name="tilscape")
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))
