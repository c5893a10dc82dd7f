"""Outcomes, covariates and how they are tested."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from tilscape.base.errors import listing, suggestion
from tilscape.config.clinical import ClinicalSettings
from tilscape.config.section import Section

Values = Annotated[tuple[str, ...], Field(min_length=1)]

DensityCoding = Literal["spline", "quartiles"]
MissingCovariates = Literal["fill", "drop"]

_FOLLOW_UP = {"horizon", "predict_at"}
_EVENT = {"event", "event_values"}
# The key that marks each form of outcome: the keys that it needs, and those that it allows too.
_FORMS = {
    "time": (_EVENT, _FOLLOW_UP | {"competing_values"}),
    "start": (_EVENT | {"end"}, _FOLLOW_UP | {"competing_values"}),
    "first_of": (set(), _FOLLOW_UP),
    "column": ({"positive"}, {"levels", "also_positive"}),
}


class Outcome(Section):
    """A survival outcome (`time`, or `start` and `end`), a composite of them, or a response."""

    time: str | None = Field(None, description="Column of follow-up, in `clinical.time_unit`.")
    start: str | None = Field(None, description="In place of `time`: column of first dates.")
    end: str | None = Field(None, description="Column of dates of the event or last contact.")
    event: str | None = Field(None, description="Column that says how follow-up ended.")
    event_values: tuple[str, ...] = Field(
        (), description="Values of `event` that are events. Other known values are censored."
    )
    competing_values: tuple[str, ...] = Field(
        (),
        description="Values of `event` that rule the event out, such as death from another cause. "
        "Censored in Cox models, and allowed for in cumulative incidence.",
    )
    first_of: tuple[str, ...] = Field(
        (), description="A composite: the first event of these survival outcomes."
    )
    horizon: float | None = Field(
        None,
        gt=0,
        description="Follow-up is cut here. A composite's default is the shortest of its parts'.",
    )
    predict_at: float | None = Field(
        None, gt=0, description="The time by which risk classifiers predict the event."
    )
    column: str | None = Field(None, description="Column of responses to treatment.")
    levels: tuple[str, ...] = Field(
        (), description="Every value of `column`, from worst to best, for the test of trend."
    )
    positive: tuple[str, ...] = Field((), description="Values of `column` that are responses.")
    also_positive: dict[str, Values] = Field(
        {}, description="Further responders: those who match every one of these columns."
    )

    @property
    def is_survival(self) -> bool:
        return self.column is None

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        given = {key for key, value in self if value}
        form = next((key for key in _FORMS if key in given), None)
        if form is None:
            raise ValueError("An outcome needs `time`, `start` and `end`, `first_of` or `column`.")
        needed, allowed = _FORMS[form]
        if extra := given - needed - allowed - {form}:
            raise ValueError(f"An outcome with `{form}` cannot have {listing(sorted(extra))}.")
        if lacking := needed - given:
            raise ValueError(f"An outcome with `{form}` also needs {listing(sorted(lacking))}.")
        return self

    @model_validator(mode="after")
    def _values_agree(self) -> Self:
        if both := set(self.event_values) & set(self.competing_values):
            raise ValueError(f"{listing(sorted(both))} cannot be both an event and competing.")
        if len(set(self.levels)) < len(self.levels):
            raise ValueError("`levels` has a value twice.")
        if self.levels and (unknown := set(self.positive) - set(self.levels)):
            raise ValueError(f"`positive` has {listing(sorted(unknown))}, not among `levels`.")
        if len(set(self.first_of)) == 1:
            raise ValueError("`first_of` needs at least two outcomes.")
        return self


class Levels(Section):
    """A categorical column whose values are grouped, or whose reference is chosen."""

    levels: dict[str, Values] = Field(
        {}, description="Each level's name and the values in it. Default: each value is a level."
    )
    reference: str | None = Field(
        None, description="The level that others are compared with. Default: the first."
    )

    @model_validator(mode="after")
    def _levels_are_distinct(self) -> Self:
        values = [value for group in self.levels.values() for value in set(group)]
        if twice := sorted({value for value in values if values.count(value) > 1}):
            raise ValueError(f"{listing(twice)} cannot be in two levels.")
        if self.levels and self.reference is not None and self.reference not in self.levels:
            raise ValueError(f"The reference must be one of {listing(self.levels)}.")
        return self


Covariate = Annotated[
    Annotated[Literal["continuous", "categorical"], Tag("kind")] | Annotated[Levels, Tag("groups")],
    Discriminator(lambda value: "groups" if isinstance(value, Mapping | Levels) else "kind"),
]


class PrimaryTest(Section):
    """A test named before the results were seen."""

    outcome: str = Field(description="The outcome's name.")
    feature: str = Field(description="The feature's name in the `tests` table, such as `subtype`.")
    method: str | None = Field(None, description="Default: any method with that feature.")
    cell_type: str | None = Field(None, description="Default: every cell type, a test each.")
    model: Literal["alone", "covariates", "density", "covariates+density", "ranks"] | None = Field(
        None, description="Default: the fully adjusted model. `ranks` is Wilcoxon's test."
    )
    coding: Literal["continuous", "quartiles", "median", "absence"] | None = Field(
        None, description="Default: continuous, or the groups of a categorical feature."
    )


class EvidenceSettings(Section):
    alpha: float = Field(0.05, gt=0, le=0.5, description="A finding needs q at or under this.")
    correction: Literal["benjamini_hochberg", "bonferroni"] = Field(
        "benjamini_hochberg", description="How q is found, within an outcome, model and role."
    )
    primary: tuple[PrimaryTest, ...] = Field(
        (), description="Tests named in advance, which are corrected as a family of their own."
    )
    biomarkers: dict[str, Covariate] = Field(
        {},
        description="Clinical columns to test like features, such as a reader's grade. Written as "
        "covariates are.",
    )
    missing_covariates: MissingCovariates = Field(
        "fill",
        description="`fill` takes the commonest level, or the mean and an indicator. `drop` leaves "
        "the patient out of models with covariates.",
    )
    density: DensityCoding = Field(
        "spline", description="How immune density enters adjusted models."
    )
    lasso: bool = Field(
        True, description="Also adjust for only the covariates that the lasso keeps, as a check."
    )
    lasso_folds: int = Field(5, ge=2, le=20, description="Folds that choose the lasso's penalty.")
    scan_percentiles: tuple[Annotated[float, Field(gt=0, lt=100)], ...] = Field(
        (20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80),
        description="Cut-offs of the Morisita-Horn scan. An empty list skips the scan.",
    )
    power: float = Field(
        0.8, ge=0.5, lt=1, description="The power at which detectable effects are stated."
    )


def outcome_conflicts(
    outcomes: Mapping[str, Outcome],
    covariates: Mapping[str, Covariate],
    evidence: EvidenceSettings,
    clinical: ClinicalSettings | None,
) -> Iterator[str]:
    """What these sections of the config say that cannot all be true."""
    if clinical is None and (outcomes or covariates or evidence.biomarkers):
        yield "Outcomes, covariates and biomarkers need a clinical table: set clinical.file."
    timed = any(outcome.is_survival for outcome in outcomes.values())
    if timed and clinical is not None and clinical.time_unit is None:
        yield "A survival outcome needs clinical.time_unit: days, weeks, months or years."
    for name, outcome in outcomes.items():
        yield from (f"outcomes.{name}: {text}" for text in _timing_conflicts(outcome, outcomes))
        for column in (outcome.time, outcome.event, outcome.column):
            if column in covariates or column in evidence.biomarkers:
                yield f"outcomes.{name}: {column!r} cannot also be a covariate or biomarker."
    for column in evidence.biomarkers:
        if column in covariates:
            yield f"evidence.biomarkers: {column!r} cannot also be a covariate."
    for test in evidence.primary:
        if test.outcome not in outcomes:
            hint = suggestion(test.outcome, outcomes)
            yield f"evidence.primary: {test.outcome!r} is not under outcomes.{hint}"


def _timing_conflicts(outcome: Outcome, outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    simple = [name for name, other in outcomes.items() if other.event]
    if unknown := [part for part in outcome.first_of if part not in simple]:
        hint = suggestion(unknown[0], simple)
        yield f"first_of names {unknown[0]!r}, which is not an outcome with its own `event`.{hint}"
    elif (horizon := horizon_of(outcome, outcomes)) and (outcome.predict_at or 0) > horizon:
        yield f"predict_at is after the horizon of {horizon:g}, where follow-up is cut."


def horizon_of(outcome: Outcome, outcomes: Mapping[str, Outcome]) -> float | None:
    """The outcome's own horizon, or else the shortest of its parts'."""
    inherited = [horizon for part in outcome.first_of if (horizon := outcomes[part].horizon)]
    return outcome.horizon or min(inherited, default=None)
