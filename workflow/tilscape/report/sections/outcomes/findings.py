"""What an outcome shows, in sentences that rest on q, and what to distrust."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from tilscape.base.errors import listing
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM, is_thin
from tilscape.report.sections.outcomes.study import (
    FEATURE,
    Study,
    interval,
    is_density,
    label,
    matching,
)
from tilscape.report.style import p_text

_UNITS = {"continuous": " per SD", "median": " above the median"}


def primary_findings(study: Study) -> list[str]:
    rows = matching(study.decisive, role="primary").itertuples()
    return [f"{study.name}, primary: {_single(study, row, label(row))}" for row in rows]


def exploratory_findings(study: Study) -> list[str]:
    """With density kept apart from the spatial features."""
    others = study.decisive[study.decisive["role"] == "exploratory"]
    density = others[is_density(others) & others["finding"]].drop_duplicates("cell_type")
    return [
        f"{study.name}: {_exploratory(study, others[~is_density(others)])}",
        *(
            f"{study.name}: {_single(study, row, f'{row.cell_type} density itself')}"
            for row in density.itertuples()
        ),
    ]


def _single(study: Study, row: Any, name: str) -> str:
    if pd.isna(row.q):
        return f"{name} could not be tested ({row.status})."
    verdict = "is associated" if row.finding else "is not shown to be associated"
    if is_thin(row):
        verdict = "has too few events for a finding"
    return f"{name} {verdict}, {study.adjustment_of(row)} ({_evidence(study, row)})."


def _exploratory(study: Study, rows: pd.DataFrame) -> str:
    tested, found = rows[rows["q"].notna()], rows[rows["finding"]]
    size = f"{study.events} in {study.summary.n:,} patients"
    if tested.empty:
        why = rows["status"].mode().iloc[0] if len(rows) else "there are no others"
        return f"no feature could be tested once {study.adjusted} ({why}; {size}).{_need(study)}"
    if len(found):
        first = next(found.itertuples())
        return (
            f"{len(found)} of {len(tested)} features {'is' if len(found) == 1 else 'are'} "
            f"associated at q ≤ {study.alpha:g}, {study.adjusted} (exploratory). The strongest "
            f"is {label(first)} ({_evidence(study, first)}).{_meaning(study, first)}"
        )
    eligible = tested[~is_thin(tested)]
    if eligible.empty:
        return f"{size} are too few to judge any feature once {study.adjusted}.{_need(study)}"
    thin = len(tested) - len(eligible)
    return (
        f"none of {len(eligible)} features is shown to be associated, {study.adjusted} (smallest "
        f"{p_text(eligible['q'].min(), 'q')}{f'; {thin} more had too few events' * bool(thin)}). "
        f"With {size}, {study.summary.measure}s under "
        f"{study.summary.detectable_per_sd_corrected:.2f} per SD could well be missed."
    )


def _meaning(study: Study, row: Any) -> str:
    dictionary = study.results.tables["feature_dictionary"]
    found = matching(dictionary, method=row.method, feature=row.feature)["meaning"]
    return "".join(f" What it measures: {text.rstrip('.')}." for text in found if text)


def _need(study: Study) -> str:
    """The events that one feature's fully adjusted test needs, where covariates are part of it."""
    full = matching(study.table("model_checks"), model=study.summary.full_model)
    if full.empty or not study.results.config.covariates:
        return ""
    terms = full["terms"].iloc[0] + 1
    what = "events" if study.is_survival else "responders and as many non-responders"
    return (
        f" The model has {terms} terms, so a finding needs {MIN_EVENTS_PER_TERM * terms} {what}. "
        "Fewer covariates would need fewer."
    )


def _direction(study: Study, row: Any) -> str:
    """Which way a finding points, in words."""
    if not row.finding:
        return ""
    more = row.estimate > (0 if row.model == "ranks" else 1)
    effect = (
        ("lower risk", "higher risk") if study.is_survival else ("less response", "more response")
    )
    cause = "its absence goes" if row.coding == "absence" else "higher values go"
    return f"{cause} with {effect[bool(more)]}: "


def _evidence(study: Study, row: Any) -> str:
    q = p_text(row.q, "q")
    if pd.notna(row.lower):
        unit = "" if row.model == "ranks" else _UNITS.get(row.coding, "")
        return f"{_direction(study, row)}{row.measure}{unit} {interval(row)}; {q}"
    keys = ("cell_type", "method", "feature", "variant", "coding", "model")
    own = matching(study.tests, **{key: getattr(row, key) for key in keys})
    contrasts = own[(own["term"] != "") & (own["p"] <= study.alpha)]
    if contrasts.empty:
        return q
    best = contrasts.loc[contrasts["p"].idxmin()]
    return f"{q}; {best.term} against {best.reference}: {best.measure} {interval(best)}"


def too_few_events(names: Iterable[str], alpha: float) -> str:
    return (
        f"q ≤ {alpha:g} is no finding for {listing(names, 3)}: with under {MIN_EVENTS_PER_TERM} "
        "events for each term of a model, small p-values are unreliable."
    )


def cautions(study: Study) -> Iterator[str]:
    rows = study.decisive
    withheld = rows[(rows["q"] <= study.alpha) & ~rows["finding"]]
    if len(withheld):
        yield (f"{study.name}: {too_few_events(map(label, withheld.itertuples()), study.alpha)}")
    full = matching(study.table("model_checks"), model=study.summary.full_model)
    for check in full[:1].itertuples():
        if check.status != "ok":
            yield (
                f"{study.name}: the model {study.adjusted} has no fit ({check.status}: "
                f"{check.terms} terms before any feature, {check.events} events), so no result is "
                "fully adjusted."
            )
        elif check.note:
            yield f"{study.name}: adjusted models have no estimate for {check.note}."
    alone = study.regressions("alone", "continuous")[[*FEATURE, "estimate"]]
    pairs = matching(rows, finding=True, coding="continuous").merge(alone, on=FEATURE)
    flipped = pairs[(pairs["estimate_x"] > 1) != (pairs["estimate_y"] > 1)].query(
        "model != 'ranks'"
    )
    if len(flipped):
        yield (
            f"{study.name}: adjustment reverses the direction of "
            f"{listing(map(label, flipped.itertuples()), 3)}. This is usual for a feature that "
            "mostly restates density or a covariate; do not read its ratio alone."
        )
    vague = rows[rows["finding"] & (rows["wald_p"] > 0.05)]
    if len(vague):
        yield (
            f"{study.name}: the 95% interval covers 1 for "
            f"{listing(map(label, vague.itertuples()), 3)}, so the finding may rest on a few "
            "patients. Look at the tests of its quartiles."
        )
    drifting = rows[rows["finding"] & (rows["ph_p"] < study.alpha)]
    if len(drifting):
        yield (
            f"{study.name}: hazards may not be proportional (p < {study.alpha:g}) for "
            f"{listing(map(label, drifting.itertuples()), 3)}; read their ratios as averages over "
            "follow-up."
        )
