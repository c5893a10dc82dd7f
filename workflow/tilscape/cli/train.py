"""`tilscape train nuclei` and `tilscape train tissue`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tilscape.base.errors import InputError
from tilscape.base.files import aside, write_text

if TYPE_CHECKING:
    from tilscape.config.root import Config
    from tilscape.imaging.validation import Trained


class Target(StrEnum):
    NUCLEI = "nuclei"
    TISSUE = "tissue"


def train(
    what: Annotated[Target, typer.Argument(help="nuclei in H&E, or tissue in infrared cubes.")],
    config: Annotated[Path, typer.Argument(help="A config with imaging.training and .model.")],
) -> None:
    """Learn classes from labelled images, and save the model that a run will apply."""
    from tilscape.config.load import load_config
    from tilscape.imaging.models import save_model

    loaded = load_config(config)
    stain, path = {"nuclei": "he", "tissue": "infrared"}[what], loaded.imaging.model
    if loaded.imaging.stain != stain or path is None:
        raise InputError(
            f"{config}: to train {what}, set imaging.stain to {stain} and imaging.model to the "
            f"file to write, such as {what}.npz."
        )
    trained = _fit(what, loaded)
    save_model(path, trained.model, trained.classifier)
    summary, figure = (path.with_name(f"{path.stem}_training.{end}") for end in ("json", "png"))
    write_text(summary, json.dumps(_summary(trained), indent=1, ensure_ascii=False) + "\n")
    _save_figure(figure, trained)
    _print_results(trained)
    typer.echo(f"\nModel: {path}\nDetails: {summary}")
    if trained.results:
        typer.echo(f"Figure: {figure}")


def _fit(what: Target, config: "Config") -> "Trained":
    from tilscape.imaging.errors import imaging_extra

    with imaging_extra():
        if what == Target.NUCLEI:
            from tilscape.imaging.brightfield.train import train_nuclei as fit
        else:
            from tilscape.imaging.infrared.train import train_tissue as fit
    return fit(config.imaging, config.folder, config.seed)


def _summary(trained: "Trained") -> dict:
    classes = {
        r.name: {
            "n": int(r.is_member.sum()),
            "auc": r.auc,
            "recall": r.recall,
            "precision": r.precision,
        }
        for r in trained.results
    }
    results = {"held_out": trained.held_out, "mean_auc": trained.mean_auc, "classes": classes}
    return results | trained.details | {"features": trained.model.features}


def _save_figure(path: Path, trained: "Trained") -> None:
    from tilscape.report.figures.training import roc_by_class, spectra_and_roc
    from tilscape.report.style import styled

    if not trained.results:
        path.unlink(missing_ok=True)  # an earlier model's
        return
    scores = {r.name: (r.score, r.is_member) for r in trained.results if r.auc is not None}
    axis, spectra = trained.wavenumbers_per_cm, trained.mean_spectra
    with styled(), aside(path) as partial:
        if axis is None or spectra is None:
            roc_by_class(scores, trained.held_out).savefig(partial)
        else:
            spectra_and_roc(axis, spectra, scores, trained.held_out).savefig(partial)


def _shown(value: float | str | None) -> str:
    return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _print_results(trained: "Trained") -> None:
    summary = _summary(trained)
    for key, value in summary.items():
        if not isinstance(value, dict | list | tuple):
            typer.echo(f"{key.replace('_', ' ')}: {_shown(value)}")
    if trained.results:
        width = max(map(len, ["class", *summary["classes"]]))
        rows = {"class": ["held out", "AUC", "recall", "precision"]}.items()
        typer.echo()
        for name, values in [*rows, *((k, v.values()) for k, v in summary["classes"].items())]:
            typer.echo(name.ljust(width) + "".join(_shown(value).rjust(11) for value in values))
