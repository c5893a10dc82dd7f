"""Subtypes and features against clinical variables; agreement among cores and readers."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tilscape.base.errors import listing
from tilscape.cohort.associations import rows as names
from tilscape.report.blocks import Block, Heading, Paragraph, Plot, Section, Table
from tilscape.report.figures import associations as figures
from tilscape.report.results import Results
from tilscape.report.sections.outcomes.study import label, matching, notes
from tilscape.report.style import p_text

MOST_PANELS, MOST_DRAWN, MOST_LISTED, MOST_LEVELS = 4, 2, 10, 40
_TESTS = {
    "cochran_armitage": "extended Cochran-Armitage",
    "chi_square": "Pearson's χ²",
    "kruskal_wallis": "Kruskal-Wallis",
    "jonckheere": "Jonckheere-Terpstra",
    "mann_whitney": "Mann-Whitney",
    "welch_t": "Welch's t",
}
_FEATURE = {"cell_type": "Cell type", "method": "Method", "feature": "Feature", "n": "Patients"}
_ESTIMATE = {"estimate": "Estimate", "lower": "From", "upper": "To"}


@dataclass(frozen=True)
class _Part:
    title: str
    blocks: list[Block]
    methods: str


def build(results: Results) -> Section | None:
    if not results.has("tests"):
        return None
    parts = [part for make in (_subtypes, _stages, _readers, _cores) for part in make(results)]
    if not parts:
        return None
    return Section(
        "associations",
        "Associations and agreement",
        [b for p in parts for b in (Heading(p.title), *p.blocks)],
        methods=" ".join(dict.fromkeys(part.methods for part in parts)),
    )


def _tests(results: Results, model: str) -> pd.DataFrame:
    """The ledger's rows of one kind, the strongest first, with the clinical column's name."""
    rows = matching(results.tables["tests"], model=model).sort_values("p", kind="stable")
    rows = rows.assign(variable=rows["outcome"].str.removeprefix(names.CLINICAL))
    return rows.assign(test=rows["test"].replace(_TESTS), status=rows["status"].replace("ok", ""))


def _titled(rows: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    return rows[list(titles)].rename(columns=titles)


def _grid(rows: pd.DataFrame, index: str, columns: str, values: str) -> pd.DataFrame:
    """A pivot that keeps the rows' order."""
    grid = rows.pivot(index=index, columns=columns, values=values)
    return grid.reindex(index=rows[index].unique(), columns=rows[columns].unique())


def _subtypes(results: Results) -> Iterator[_Part]:
    if not results.has("subtype_associations"):
        return
    tests = _tests(results, names.SUBTYPES).assign(variable=lambda rows: rows["coding"])
    titles = {
        "cell_type": "Cell type",
        "variant": "Partner",
        "variable": "Variable",
        "n": "Patients",
    }
    titles |= {"test": "Test", "statistic": "Statistic", "p": "p", "q": "q", "status": "Remark"}
    caption = "Whether each clinical variable differs between subtypes. q is over all these tests."
    blocks: list[Block] = [Table(_titled(tests, titles), caption, "tests")]
    analyses = results.tables["subtype_associations"].groupby(["cell_type", "partner"], sort=False)
    for (cell_type, partner), counts in list(analyses)[:MOST_DRAWN]:
        own = matching(tests, cell_type=cell_type, variant=partner)
        blocks += _subtype_plots(f"{cell_type} with {partner}", counts, own[own["p"].notna()])
    methods = (
        "Subtypes were compared with ordered and binary clinical variables by the extended "
        "Cochran-Armitage test, with unordered ones by Pearson's χ² (both by permutation where an "
        "expected count was under 5), and with continuous ones by the Kruskal-Wallis test."
    )
    yield _Part("Subtypes and clinical variables", blocks, methods)


def _subtype_plots(name: str, counts: pd.DataFrame, tests: pd.DataFrame) -> Iterator[Plot]:
    subtypes = counts["subtype"].unique()
    q = dict(zip(tests["variable"], notes(tests, "q"), strict=True))
    parts = {variable: matching(counts, variable=variable) for variable in q}
    shares = {
        f"{textwrap.fill(variable, 24)}\n{q[variable]}": _grid(rows, "subtype", "level", "share")
        for variable, rows in list(parts.items())[:MOST_PANELS]
    }
    bars = figures.stacked_bars(
        {title: t.reindex(subtypes).fillna(0) for title, t in shares.items()}
    )
    caption = (
        f"The share of each subtype's patients ({name}) at each level, for up to {MOST_PANELS} "
        "variables of least p. Bars that differ show an association. "
        "Numbers with over four values are cut at quartiles."
    )
    yield Plot(f"bars {name}", bars, caption)
    grids = {
        variable: _grid(rows, "level", "subtype", "residual") for variable, rows in parts.items()
    }
    residuals = pd.concat(grids).reindex(columns=subtypes).head(MOST_LEVELS)
    residuals.index = [f"{variable}: {level}" for variable, level in residuals.index]
    caption = (
        f"Where a subtype ({name}) has more patients at a level than chance would give (red), or "
        "fewer (blue). Beyond about ±2 is unusual for a single square. Variables are in order of p."
    )
    yield Plot(f"heat map {name}", figures.residual_map(residuals), caption)


def _stages(results: Results) -> Iterator[_Part]:
    methods = (
        "Features were compared across stages by one rank test each (Mann-Whitney for two levels, "
        "Jonckheere-Terpstra for more in order, and otherwise Kruskal-Wallis), and between pairs "
        "of stages by Welch's t and Mann-Whitney tests."
    )
    by_variable = _tests(results, names.STAGES).dropna(subset="p").groupby("variable")
    for i, (variable, tests) in enumerate(by_variable):
        summary = (
            f"{tests['finding'].sum()} of {len(tests)} features differ by {variable} at q ≤ "
            f"{results.config.evidence.alpha:g}, with no adjustment for density."
        )
        titles = _FEATURE | {"test": "Test", "estimate": "Effect", "p": "p", "q": "q"}
        caption = (
            "The features of least p. The effect runs from −1 to 1, and is positive where the "
            "feature is higher at later levels."
        )
        table = Table(_titled(tests.head(MOST_LISTED), titles), caption, "tests")
        blocks: list[Block] = [Paragraph(summary), table, _stage_pairs(results, tests.iloc[0])]
        blocks += [_stage_plot(results, variable, tests)] if i < MOST_DRAWN else []
        yield _Part(f"Features by {variable}", blocks, methods)


def _stage_pairs(results: Results, first: Any) -> Table:
    key = first[["variable", "cell_type", "method", "feature"]].to_dict()
    rows = matching(_tests(results, names.STAGE_PAIRS), **key).sort_index()
    titles = {"coding": "Levels", "test": "Test", "n": "Patients", "measure": "Measure"}
    caption = f"Pairs of levels for the first of these, {label(first)}, with 95% intervals."
    return Table(_titled(rows, titles | _ESTIMATE | {"p": "p"}), caption, "tests")


def _stage_plot(results: Results, variable: str, tests: pd.DataFrame) -> Plot:
    summaries = matching(results.tables["stage_features"], variable=variable)
    panels = {
        f"{textwrap.fill(label(row).replace('_', ' '), 32)}\n{p_text(row.q, 'q')}": matching(
            summaries, cell_type=row.cell_type, method=row.method, feature=row.feature
        )
        for row in tests.drop_duplicates("method").head(MOST_PANELS).itertuples()
    }
    caption = (
        f"Each method's feature of least p, by {variable}, with the number of patients. Boxes "
        "show the median and quartiles, and whiskers the 5th and 95th percentiles."
    )
    return Plot(f"stages {variable}", figures.stage_boxes(panels), caption)


def _readers(results: Results) -> Iterator[_Part]:
    between, against = (_tests(results, m) for m in (names.BETWEEN_READERS, names.WITH_FEATURES))
    blocks: list[Block] = []
    if len(between):
        titles = {"feature": "Reader", "variant": "Other reader", "n": "Patients"}
        titles |= {"measure": "Measure", **_ESTIMATE, "p": "p", "status": "Remark"}
        caption = "Agreement between readers, with 95% intervals: 0 is chance and 1 is perfect."
        blocks += [
            Table(_titled(between.sort_index(), titles), caption, "tests"),
            *_grades(results),
        ]
    if len(against):
        blocks.append(_closest_features(against))
    methods = (
        "Readers' grades were compared with each other and with features by Spearman's ρ and "
        "Cohen's κ, plain and with quadratic weights."
    )
    if blocks:
        yield _Part("Readers", blocks, methods)


def _grades(results: Results) -> Iterator[Plot]:
    pairs = results.tables["reader_grades"].groupby(["reader", "other_reader"], sort=False)
    for pair, rows in list(pairs)[:MOST_DRAWN]:
        figure = figures.grade_table(_grid(rows, "grade", "other_grade", "patients"), *pair)
        caption = "Patients by the two readers' grades. The readers agree on the diagonal."
        yield Plot(f"grades {listing(pair)}", figure, caption)


def _closest_features(tests: pd.DataFrame) -> Table:
    key = ["variant", "cell_type", "method", "feature"]
    kappa = matching(tests, test="weighted_kappa")[[*key, "estimate"]]
    rho = matching(tests, test="spearman").dropna(subset="p")
    rho = rho.iloc[(-rho["estimate"].abs()).argsort(kind="stable")]
    rows = (
        rho.groupby("variant").head(MOST_LISTED // 2).merge(kappa, on=key, suffixes=("", "_kappa"))
    )
    titles = {"variant": "Reader", **_FEATURE, **_ESTIMATE, "estimate": "Spearman's ρ", "q": "q"}
    caption = (
        "The features closest to each reader's grade. For κ, a feature is cut so that "
        "each grade is as common as the reader made it."
    )
    rows = rows.sort_values("variant", kind="stable")
    return Table(_titled(rows, titles | {"estimate_kappa": "Weighted κ"}), caption, "tests")


def _cores(results: Results) -> Iterator[_Part]:
    if not results.has("core_agreement"):
        return
    rows = results.tables["core_agreement"].dropna(subset="estimate")
    is_subtype = rows["variant"] != ""
    blocks: list[Block] = [
        Paragraph(
            f"Given a subtype one at a time, the ROIs of {row.patients} patients agree with κ = "
            f"{row.estimate:.2f} (95% CI {row.lower:.2f} to {row.upper:.2f}; {row.cell_type} with "
            f"{row.variant}), where 0 is chance and 1 is perfect."
        )
        for row in rows[is_subtype].itertuples()
    ]
    features = rows[~is_subtype].groupby(["method", "cell_type"], sort=False)["estimate"]
    if features.ngroups:
        figure = figures.core_agreement({listing(key): values for key, values in features})
        caption = (
            f"A dot a feature, from up to {rows['patients'].max()} patients with several ROIs, and "
            "a bar at the median. Near 1, one ROI speaks for the patient. Under 0.5, ROIs differ "
            "more than patients do, and effects on outcomes will look weaker than they are. The "
            "core_agreement table names each feature."
        )
        blocks.append(Plot("cores", figure, caption))
    methods = "Agreement among a patient's ROIs was the one-way intraclass correlation"
    methods += ", and Fleiss's κ for subtypes." if is_subtype.any() else "."
    if blocks:
        yield _Part("Agreement among a patient's cores", blocks, methods)
