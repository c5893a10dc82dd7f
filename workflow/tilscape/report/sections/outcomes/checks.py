"""An outcome's size and power, and the checks on its models."""

from collections.abc import Iterator

import pandas as pd

from tilscape.base.errors import listing
from tilscape.report.blocks import Block, Paragraph, Table
from tilscape.report.sections.outcomes.study import Study, matching


def size_and_power(study: Study) -> Paragraph:
    row, unit = study.summary, study.time_unit
    text = f"{row.n:,} patients, {study.events}"
    text += f", {row.competing_events:,} competing events." if row.competing_events else "."
    if pd.notna(row.horizon):
        text += f" Follow-up is cut at {row.horizon:g} {unit}."
    if pd.notna(row.median_follow_up):
        text += f" Median follow-up is {row.median_follow_up:,.4g} {unit}."
    if pd.notna(row.detectable_per_sd):
        text += (
            f" The smallest {row.measure} detectable with "
            f"{study.results.config.evidence.power:.0%} power is {row.detectable_per_sd:.2f} per "
            f"standard deviation in one test at α = {study.alpha:g}"
        )
        among = f", and {row.detectable_per_sd_corrected:.2f} as one among {row.tests} tests."
        text += among if row.tests > 1 else "."
    if pd.notna(row.detectable_between_halves):
        text += (
            f" Between two equal groups it is {row.detectable_between_halves:.2f}, and the power "
            f"to detect a doubled hazard is {row.power_for_doubled_hazard:.0%}."
        )
    return Paragraph(text)


def model_blocks(study: Study) -> Iterator[Block]:
    checks = study.table("model_checks")
    if len(checks):
        titles = {"cell_type": "Cell type", "model": "Model", "n": "Patients", "events": "Events"}
        titles |= {"terms": "Terms", "events_per_term": "Events a term", "status": "Status"}
        titles |= {"ph_p": "Proportional hazards p"} if study.is_survival else {}
        titles |= {"note": "Terms with no estimate"} if checks["note"].any() else {}
        yield Table(
            checks[[*titles]].rename(columns=titles),
            "The models that each feature is added to. Each feature's own patients, events, status "
            f"and checks are in the tests table.{_failures(study)}",
            "model_checks",
        )
    covariates = matching(study.table("tests"), method="covariates")
    if covariates["estimate"].notna().any():
        titles = {"feature": "Term", "estimate": study.summary.measure.capitalize()}
        titles |= {"lower": "Lower", "upper": "Upper", "p": "p", "status": "Status"}
        titles |= {"ph_p": "Proportional hazards p"} if study.is_survival else {}
        yield Table(
            covariates[[*titles]].rename(columns=titles),
            "The covariates in one model, per unit or against their first level, with 95% "
            f"intervals.{_lasso(study)}",
            "tests",
        )


def _failures(study: Study) -> str:
    counts = study.decisive["status"][study.decisive["status"] != "ok"].value_counts()
    reasons = "; ".join(f"{status} ({n})" for status, n in counts.items())
    return f" Features with no fully adjusted result: {reasons}." if reasons else ""


def _lasso(study: Study) -> str:
    terms = matching(study.table("lasso_covariates"), status="ok")
    if terms.empty:
        return ""
    kept = listing(terms.loc[terms["coefficient"] != 0, "covariate"].unique()) or "none of them"
    text = f" The lasso keeps {kept} (λ = {terms['penalty'].iloc[0]:.2g})."
    keys = ["cell_type", "method", "feature", "variant", "coding", "term"]
    found = study.decisive.loc[study.decisive["finding"], keys]
    again = found.merge(matching(study.tests, model="lasso"))
    if len(again):
        held = (again["q"] <= study.alpha).sum()
        text += f" With that choice, {held} of {len(again)} findings keep q ≤ {study.alpha:g}."
    return text
