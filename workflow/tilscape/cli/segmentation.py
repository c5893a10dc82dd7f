"""`tilscape segmentation boxes` and `tilscape segmentation score`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

segmentation = typer.Typer(
    help="Check detected cells against cells marked by hand in sample boxes.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

ConfigPath = Annotated[Path, typer.Argument(metavar="CONFIG", help="The cohort's config.")]


@segmentation.command()
def boxes(
    config: ConfigPath,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    count: Annotated[int, typer.Option(min=1, max=1000, help="Boxes in each ROI.")] = 20,
    side_um: Annotated[float, typer.Option(min=20, max=2000, help="A box's side in µm.")] = 100,
    slide: Annotated[
        list[str] | None, typer.Option(help="Sample only this slide. May be repeated.")
    ] = None,
    microns_per_pixel: Annotated[
        float | None,
        typer.Option(min=0.01, max=100, help="The images' pixel size, if cells are in µm."),
    ] = None,
) -> None:
    """Draw Latin hypercube sample boxes, to be opened in QuPath and counted by hand."""
    from tilscape.config.load import load_config
    from tilscape.pipeline.counting.boxes import Sampling, write_boxes

    sampling = Sampling(count, side_um, slide or (), microns_per_pixel)
    table = write_boxes(load_config(config), folder, sampling)
    typer.echo(
        f"{len(table)} boxes in {len(table['file'].unique())} ROIs: {folder / 'boxes'}\n"
        "Open each file over its image, and mark every cell of the type in or touching a box.\n"
        f"Save the points in {folder / 'marks'} under the same name, as .tsv or .geojson, then use "
        "`tilscape segmentation score`."
    )


@segmentation.command()
def score(
    config: ConfigPath,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of boxes and marks.")],
    cell_type: Annotated[
        str | None, typer.Option(help="The type that was marked. Default: the one immune type.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(help="The class of points to use, if there are several.")
    ] = None,
    radius_um: Annotated[
        float, typer.Option(min=0.1, max=20, help="How far a detection may be from its mark.")
    ] = 5,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the tables. Default: DIR/score.")
    ] = None,
) -> None:
    """Report recall, precision and Spearman's ρ for the ROIs that have been marked."""
    from tilscape.config.load import load_config
    from tilscape.pipeline.counting.score import Scoring, write_score

    out = out or folder / "score"
    quality = write_score(load_config(config), folder, out, Scoring(radius_um, cell_type, label))
    typer.echo(f"{_summary(quality.iloc[0])}\nBy slide and by box: {out}")


def _shown(value: float, form: str) -> str:
    return "unknown" if math.isnan(value) else format(value, form)


def _summary(row: Mapping[str, Any]) -> str:
    lines = [
        "{cell_type} in {boxes} boxes: {marked} marked, {detected} detected, {matched} matched "
        "within {radius_um:g} µm".format_map(row)
    ]
    for name in ("recall", "precision"):
        rate, se, se_boxes = (_shown(row[name + end], ".1%") for end in ("", "_se", "_se_boxes"))
        lines.append(f"{name.capitalize()} {rate} (standard error {se}; by box {se_boxes})")
    lines.append(f"Spearman's ρ of the boxes' counts {_shown(row['spearman_rho'], '.3f')}")
    return "\n".join(lines + [f"Note: {row['status']}"] * (row["status"] != "ok"))
