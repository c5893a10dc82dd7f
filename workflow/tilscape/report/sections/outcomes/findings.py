"""What an outcome shows, in sentences that rest on q, and what to distrust."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tilscape.base.errors import listing
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM
from tilscape.report.sections.outcomes.study import ADJUSTED, Study, interval, label, matching
from tilscape.report.style import p_text


def findings(study: Study) -> list[str]:
    """The primary tests' results, then the exploratory ones'."""
    primary = study.decisive[study.decisive["role"] == "primary"]
    sentences = [f"{study.name}, primary: {_primary(study, row)}" for row in primary.itertuples()]
    return [*sentences, f"{study.name}: {_exploratory(study)}"]


def _primary(study: Study, row: Any) -> str:
    if pd.isna(row.q):
        return f"{label(row)} could not be tested ({row.status})."
    verdict = "is associated" if row.finding else "shows no association"
    if row.events_per_term < MIN_EVENTS_PER_TERM:
        verdict = f"has under {MIN_EVENTS_PER_TERM} events a term, so gives no finding"
    return f"{label(row)} {verdict}, {ADJUSTED[row.model]} ({_evidence(study, row)})."


def _exploratory(study: Study) -> str:
    rows = study.decisive[study.decisive["role"] == "exploratory"]
    tested, found = rows[rows["q"].notna()], rows[rows["finding"]]
    if len(found):
        strongest = [f"{label(row)} ({_evidence(study, row)})" for row in found[:2].itertuples()]
        return (
            f"{len(found)} of {len(tested)} features {'is' if len(found) == 1 else 'are'} "
            f"associated at q ≤ {study.alpha:g}, {study.adjusted} (exploratory). Strongest: "
            f"{'; '.join(strongest)}."
        )
    size = f"{study.summary.events} {'events' if study.is_survival else 'responses'}"
    size += f" in {study.summary.n} patients"
    if tested.empty:
        why = rows["status"].mode().iloc[0] if len(rows) else "no further features"
        return f"no feature could be tested {study.adjusted} ({why}; {size})."
    if (tested["events_per_term"] < MIN_EVENTS_PER_TERM).all():
        return (
            f"no finding is possible: {size} are under {MIN_EVENTS_PER_TERM} for each term of a "
            f"model {study.adjusted}."
        )
    return (
        f"nothing is associated, {study.adjusted}: none of {len(tested)} features is a finding "
        f"(smallest {p_text(tested['q'].min(), 'q')}). With {size}, {study.summary.measure}s under "
        f"{study.summary.detectable_per_sd_corrected:.2f} per SD could well be missed."
    )


def _evidence(study: Study, row: Any) -> str:
    q = p_text(row.q, "q")
    if pd.notna(row.lower):
        unit = " per SD" if row.coding == "continuous" and row.model != "ranks" else ""
        return f"{row.measure}{unit} {interval(row)}; {q}"
    keys = ("cell_type", "method", "feature", "variant", "coding", "model")
    own = matching(study.tests, **{key: getattr(row, key) for key in keys})
    contrasts = own[(own["term"] != "") & own["p"].notna()]
    if contrasts.empty:
        return q
    best = contrasts.loc[contrasts["p"].idxmin()]
    return f"{q}; {best.term} against {best.reference}: {best.measure} {interval(best)}"


def cautions(study: Study) -> Iterator[str]:
    rows = study.decisive
    withheld = rows[(rows["q"] <= study.alpha) & ~rows["finding"]]
    if len(withheld):
        yield (
            f"{study.name}: {len(withheld)} test(s) with q ≤ {study.alpha:g} are no findings, "
            f"since their models have under {MIN_EVENTS_PER_TERM} events a term."
        )
    full = matching(study.table("model_checks"), model=study.summary.full_model)
    for check in full[:1].itertuples():
        if check.status != "ok":
            yield (
                f"{study.name}: the model {study.adjusted} has no fit ({check.status}: "
                f"{check.terms} terms, {check.events} events), so no feature has an adjusted result."
            )
        elif check.note:
            yield f"{study.name}: adjusted models have no estimate for {check.note}."
    drifting = rows[rows["finding"] & (rows["ph_p"] < study.alpha)]
    if len(drifting):
        yield (
            f"{study.name}: hazards may not be proportional (p < {study.alpha:g}) for "
            f"{listing(map(label, drifting.itertuples()), 3)}; read their ratios as averages over "
            "follow-up."
        )
