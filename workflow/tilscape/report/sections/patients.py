"""Who was analysed and who was not, how outcomes were read, and the baseline table."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tilscape.base.errors import listing
from tilscape.report.blocks import Block, Section, Table
from tilscape.report.results import Results

WORRYING_SHARE = 0.1  # of patients lost at one step, or of a covariate missing


def build(results: Results) -> Section | None:
    if not results.has("patient_flow"):
        return None
    return Section("patients", "Patients", [*_blocks(results)], cautions=[*_cautions(results)])


def _blocks(results: Results) -> Iterator[Block]:
    yield Table(
        _flow(results.tables["patient_flow"]),
        "Patient flow. Each patient of the slides or the clinical table is counted once on entry, "
        "and each who entered once more for each outcome.",
        "patient_flow",
    )
    if results.has("outcome_values"):
        yield Table(
            results.tables["outcome_values"].rename(columns=str.capitalize),
            "How each value in the outcomes' columns was read, before follow-up is cut at any "
            "horizon. Check that the events are the ones you meant. A patient with no time or no "
            "value is missing, and not censored.",
            "outcome_values",
        )
    if results.has("baseline_table"):
        yield Table(
            _baseline(results.tables["baseline_table"]),
            "Baseline characteristics: the median (quartiles) of a number, and the patients (share "
            "of those with a value) at each level. Any who were left out are in the clinical table "
            "but have no measurement; if they differ, the results may not carry over to them.",
            "baseline_table",
        )


def _flow(flow: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {
            "Step": outcome or "Entry",
            "Result": "in" if status == "ok" else f"out: {status}",
            "Note": note,
            "Patients": len(patients),
            "Who": "" if (status, note) == ("ok", "") else listing(patients, 8),
        }
        for outcome, step in flow.groupby("outcome", sort=False)
        for (status, note), patients in sorted(
            step.groupby(["status", "note"])["patient"], key=lambda group: group[0][0] != "ok"
        )
    ]
    return pd.DataFrame(rows)


def _baseline(table: pd.DataFrame) -> pd.DataFrame:
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for _, variable in table.groupby("variable", sort=False):
        for row in variable.itertuples():
            rows.setdefault((row.variable, row.level), {})[row.group.capitalize()] = _summary(row)
        if variable["missing"].any():
            missing = {row.group.capitalize(): f"{row.missing:,}" for row in variable.itertuples()}
            rows[variable["variable"].iloc[0], "(no value)"] = missing
    return pd.DataFrame(
        {"Variable": name, "Level": level, **by} for (name, level), by in rows.items()
    )


def _summary(row: Any) -> str:
    if row.level:
        return f"{row.patients:,} ({row.share:.0%})" if pd.notna(row.share) else ""
    median, q1, q3 = (
        f"{v:.3g}" if abs(v) < 100 else f"{v:.0f}" for v in (row.median, row.q1, row.q3)
    )
    return f"{median} ({q1} to {q3})" if row.patients else ""


def _cautions(results: Results) -> Iterator[str]:
    for outcome, step in results.tables["patient_flow"].groupby("outcome", sort=False):
        lost = step["status"][step["status"] != "ok"].value_counts()
        if lost.sum() > WORRYING_SHARE * len(step):
            reasons = "; ".join(f"{status}: {n:,}" for status, n in lost.items())
            where = f"out of {outcome}" if outcome else "out"
            yield f"{lost.sum():,} of {len(step):,} patients are left {where} ({reasons})."
    table = results.tables["baseline_table"].query("group == 'analysed'")
    sizes = table.groupby("variable").agg(known=("patients", "sum"), missing=("missing", "first"))
    share = (sizes["missing"] / sizes.sum(axis=1)).filter(items=list(results.config.covariates))
    if len(often := share[share > WORRYING_SHARE]):
        yield (
            f"Covariates are often missing ({listing(f'{c} {s:.0%}' for c, s in often.items())}), "
            "so adjustment for them is incomplete."
        )
