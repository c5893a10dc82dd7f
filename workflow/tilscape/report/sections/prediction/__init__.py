"""Added value, risk classifiers and their validation."""

from collections.abc import Iterator

from tilscape.report.blocks import Block, Heading, Paragraph, Section
from tilscape.report.results import Results
from tilscape.report.sections.prediction import plots, tables, text
from tilscape.report.sections.prediction.models import OutcomeModels

MOST_DRAWN = 3  # outcomes with figures; every outcome has its tables


def build(results: Results) -> Section | None:
    if not results.has("validation"):
        return None
    names = results.tables["validation"]["outcome"].unique()
    outcomes = [OutcomeModels(results, name) for name in names]
    return Section(
        "prediction",
        "Added value and risk models",
        [block for i, one in enumerate(outcomes) for block in _blocks(one, i < MOST_DRAWN)],
        [sentence for one in outcomes for sentence in text.findings(one)],
        [caution for one in outcomes for caution in text.cautions(one)],
        *text.methods(results, outcomes),
    )


def _blocks(models: OutcomeModels, drawn: bool) -> Iterator[Block]:
    yield Heading(models.name)
    yield from map(Paragraph, text.findings(models))
    if models.is_validated:
        yield from tables.added_value(models)
        yield from plots.added_value(models) if drawn else ()
        yield from tables.joint_models(models)
        yield tables.performance(models)
        yield from tables.classifiers(models)
        if drawn:
            yield from (*plots.roc(models), *plots.calibration(models), *plots.groups(models))
    if models.is_external:
        yield from tables.scores(models)
