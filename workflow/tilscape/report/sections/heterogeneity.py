"""The table of variation within and between patients, for windows and for clusters."""

from collections.abc import Mapping

from tilscape.report.blocks import Table
from tilscape.report.results import Results

TITLES = {
    "cell_type": "Cell type",
    "metric": "Measure",
    "patients": "Patients",
    "median": "Median",
    "within_min": "Within: lowest",
    "within_median": "Within: median",
    "within_max": "Within: highest",
    "between": "Between patients",
}


def heterogeneity_table(
    results: Results, method: str, names: Mapping[str, str], note: str = ""
) -> Table:
    """A method's `heterogeneity` table, with `names` for its metrics."""
    source = f"{method}_heterogeneity"
    table = results.tables[source]
    return Table(
        table.assign(metric=table["metric"].map(names))[list(TITLES)].rename(columns=TITLES),
        f"Quartile coefficient of dispersion (0: no variation) of the {method} within a patient, "
        f"and of the patients' medians. Each needs four values. {note}".strip(),
        source,
    )
