"""What an outcome shows, in sentences that rest on q, and what to distrust."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tilscape.base.errors import listing
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM
from tilscape.report.sections.outcomes.study import (
    FEATURE,
    Study,
    interval,
    is_density,
    label,
    matching,
)
from tilscape.report.style import p_text


def findings(study: Study) -> list[str]:
    """The primary tests' results, then the exploratory ones', with density kept apart."""
    primary = study.decisive[study.decisive["role"] == "primary"]
    others = study.decisive[study.decisive["role"] == "exploratory"]
    density = others[is_density(others) & others["finding"]].drop_duplicates("cell_type")
    return [
        *(f"{study.name}, primary: {_single(study, r, label(r))}" for r in primary.itertuples()),
        f"{study.name}: {_exploratory(study, others[~is_density(others)])}",
        *(
            f"{study.name}: {_single(study, row, f'{row.cell_type} density itself')}"
            for row in density.itertuples()
        ),
    ]


def _single(study: Study, row: Any, name: str) -> str:
    if pd.isna(row.q):
        return f"{name} could not be tested ({row.status})."
    verdict = "is associated" if row.finding else "shows no association"
    if row.events_per_term < MIN_EVENTS_PER_TERM:
        verdict = f"has under {MIN_EVENTS_PER_TERM} events a term, so gives no finding"
    return f"{name} {verdict}, {study.adjustment_of(row)} ({_evidence(study, row)})."


def _exploratory(study: Study, rows: pd.DataFrame) -> str:
    tested, found = rows[rows["q"].notna()], rows[rows["finding"]]
    size = f"{study.summary.events:,} {'events' if study.is_survival else 'responses'}"
    size += f" in {study.summary.n:,} patients"
    if tested.empty:
        why = rows["status"].mode().iloc[0] if len(rows) else "there are no others"
        return f"no feature could be tested once {study.adjusted} ({why}; {size})."
    if len(found):
        strongest = [f"{label(row)} ({_evidence(study, row)})" for row in found[:2].itertuples()]
        return (
            f"{len(found)} of {len(tested)} features {'is' if len(found) == 1 else 'are'} "
            f"associated at q ≤ {study.alpha:g}, {study.adjusted} (exploratory). Strongest: "
            f"{'; '.join(strongest)}."
        )
    eligible = tested[tested["events_per_term"] >= MIN_EVENTS_PER_TERM]
    if eligible.empty:
        return (
            f"no feature can be a finding: with {size}, every model {study.adjusted} has under "
            f"{MIN_EVENTS_PER_TERM} events a term."
        )
    thin = f" of {len(tested)} that have enough events" if len(eligible) < len(tested) else ""
    return (
        f"no feature is associated, {study.adjusted} (smallest {p_text(eligible['q'].min(), 'q')} "
        f"among {len(eligible)}{thin}). With {size}, {study.summary.measure}s under "
        f"{study.summary.detectable_per_sd_corrected:.2f} per SD could well be missed."
    )


def _evidence(study: Study, row: Any) -> str:
    q = p_text(row.q, "q")
    if pd.notna(row.lower):
        unit = " per SD" if row.coding == "continuous" and row.model != "ranks" else ""
        return f"{row.measure}{unit} {interval(row)}; {q}"
    keys = ("cell_type", "method", "feature", "variant", "coding", "model")
    own = matching(study.tests, **{key: getattr(row, key) for key in keys})
    contrasts = own[(own["term"] != "") & (own["p"] <= study.alpha)]
    if contrasts.empty:
        return q
    best = contrasts.loc[contrasts["p"].idxmin()]
    return f"{q}; {best.term} against {best.reference}: {best.measure} {interval(best)}"


def cautions(study: Study) -> Iterator[str]:
    rows = study.decisive
    withheld = rows[(rows["q"] <= study.alpha) & ~rows["finding"]]
    if len(withheld):
        yield (
            f"{study.name}: q ≤ {study.alpha:g} is no finding for "
            f"{listing(map(label, withheld.itertuples()), 3)}, with under "
            f"{MIN_EVENTS_PER_TERM} events a term."
        )
    full = matching(study.table("model_checks"), model=study.summary.full_model)
    for check in full[:1].itertuples():
        if check.status != "ok":
            yield (
                f"{study.name}: the model {study.adjusted} has no fit ({check.status}: "
                f"{check.terms} terms, {check.events} events), so no result is fully adjusted."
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
            "extreme values. Look at the tests of its quartiles."
        )
    drifting = rows[rows["finding"] & (rows["ph_p"] < study.alpha)]
    if len(drifting):
        yield (
            f"{study.name}: hazards may not be proportional (p < {study.alpha:g}) for "
            f"{listing(map(label, drifting.itertuples()), 3)}; read their ratios as averages over "
            "follow-up."
        )
