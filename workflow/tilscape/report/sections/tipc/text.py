"""What the report says about TIPC in words."""

from collections.abc import Iterator, Sequence

from tilscape.base.errors import listing
from tilscape.cohort.subtypes.support import MOST_PATIENTS, NULL_COHORTS
from tilscape.config.tipc import TipcSettings
from tilscape.features.tipc.categories import CATEGORIES, category_titles
from tilscape.report.sections.tipc.analysis import Analysis

INTRODUCTION = (
    "TIPC lays hexagons over each ROI and sorts them by whether they hold immune cells, and "
    "whether at a higher or lower ratio to tumor and partner cells than the ROI as a whole. "
    "Patients with similar shares of the six categories form subtypes. Names such as hot and cold "
    "compare a subtype with the rest of its own cohort."
)
REFERENCES = (
    "Lau MC, Borowsky J, Väyrynen JP, et al. Tumor-immune partitioning and clustering algorithm "
    "for identifying tumor-immune cell spatial interaction signatures within the tumor "
    "microenvironment. PLoS Comput Biol. 2025;21(2):e1012707. doi:10.1371/journal.pcbi.1012707",
    "Monti S, Tamayo P, Mesirov J, Golub T. Consensus clustering: a resampling-based method for "
    "class discovery and visualization of gene expression microarray data. Mach Learn. "
    "2003;52:91-118.",
)


def _patients(count: int) -> str:
    return f"{count:,} patient{'' if count == 1 else 's'}"


def _six_numbers(analysis: Analysis) -> str:
    row = analysis.rows("tipc_fractions", shift="center").iloc[0]
    pairs = zip(category_titles(analysis.partner), CATEGORIES, strict=True)
    shares = ", ".join(f"{title} {row[category]:.0%}" for title, category in pairs)
    return f"at {analysis.hex_um:g} µm, {shares}"


def _subtype_list(analysis: Analysis) -> str:
    rows = analysis.profiles(analysis.choice["k"])
    kept = rows[~rows["outlier"] & (rows["patients"] > 0)]
    items = [f"{row.name} ({row.patients:,})" for row in kept.itertuples()]
    outliers = rows.loc[rows["outlier"], "patients"].sum()
    return "; ".join(items + ([f"{_patients(outliers)} in outlier groups"] if outliers else []))


def finding(analysis: Analysis) -> str:
    choice, start = analysis.choice, f"TIPC, {analysis.title}:"
    cohort, assigned = _patients(choice["patients"]), choice["status"] == "ok"
    if choice["patients"] == 1 and analysis.rows("tipc_fractions").size:
        named = f" The frozen model assigns: {_subtype_list(analysis)}." if assigned else ""
        return f"{start} {_six_numbers(analysis)}.{named}"
    if not assigned:
        return f"{start} no subtypes ({choice['status']})."
    if choice["frozen"]:
        return f"{start} the frozen model assigns {cohort} to {_subtype_list(analysis)}."
    setting = f"{analysis.hex_um:g} µm, k = {choice['k']}"
    if not choice["supported"]:
        return f"{start} no evidence of distinct subtypes among {cohort} ({setting})."
    return f"{start} {cohort} fall into subtypes ({setting}): {_subtype_list(analysis)}."


def evidence(analysis: Analysis) -> str:
    """The test of whether there are subtypes at all."""
    choice = analysis.choice
    sample = f" in a sample of {MOST_PATIENTS}" if choice["patients"] > MOST_PATIENTS else ""
    verdict = (
        "The subtypes are clearer than noise gives."
        if choice["supported"]
        else "Noise gives groups as clear, so the groups below may be cuts through a continuum."
    )
    return (
        f"{choice['ambiguous']:.1%} of pairs of patients{sample} were ambiguous (together in "
        f"between 10% and 90% of resamples). The lowest share in {NULL_COHORTS} simulated Gaussian "
        f"cohorts with the same covariance and no groups was {choice['ambiguous_null']:.1%}. "
        f"{verdict}"
    )


def _cohort_cautions(analysis: Analysis) -> Iterator[str]:
    choice, settings = analysis.choice, analysis.results.config.tipc
    if not choice["supported"]:
        whose = "the frozen model's training cohort" if choice["frozen"] else "this cohort"
        yield (
            f"the groups in {whose} are no clearer than in simulated data without groups. Read "
            "them as a description, not as distinct kinds of tumor."
        )
    if choice["frozen"]:
        if far := analysis.rows("subtypes")["far"].sum():
            yield f"{_patients(far)} flagged as far from every training patient; doubt the subtype."
        return
    if choice["max_k"] < settings.max_k:
        yield f"k was capped at {choice['max_k']}, since there are few distinct patients."
    if (~analysis.profiles(choice["k"])["outlier"]).sum() < 2:
        yield "fewer than two subtypes are large enough to compare."


def cautions(analysis: Analysis) -> list[str]:
    notes = list(_cohort_cautions(analysis)) if analysis.choice["status"] == "ok" else []
    counts = analysis.rows("tipc_counts", shift="center")
    if lacking := counts["patient"].nunique() - analysis.choice["patients"]:
        notes.append(f"{_patients(lacking)} without tumor cells got no fractions or subtype.")
    if not counts["n_partner"].any():
        notes.append(
            f"no ROI has {analysis.partner} cells, so two categories are empty and the third "
            "counts hexagons of immune cells alone. Check cell_types."
        )
    return [f"TIPC, {analysis.title}: {note}" for note in notes]


def _choices(analyses: Sequence[Analysis]) -> str:
    done = [a for a in analyses if a.choice["status"] == "ok"]
    return "; ".join(f"{a.title}, {a.hex_um:g} µm and k = {a.choice['k']}" for a in done)


def _clustering_methods(analyses: Sequence[Analysis], settings: TipcSettings) -> str:
    size = (
        "chosen for even categories and agreement between grids"
        if settings.hex_um == "auto"
        else "set in the configuration"
    )
    rules = {
        "stable": "chosen by the highest mean silhouette",
        "paper": "chosen from the delta area and normalised mutual information",
    }
    k = rules.get(str(settings.k), "set in the configuration")
    sampled = (
        f" A random {settings.max_clustered:,} patients were clustered, and the rest took the vote "
        f"of their {settings.neighbours} nearest neighbours."
        if any(a.choice["patients"] > settings.max_clustered for a in analyses)
        else ""
    )
    return (
        " Patients' 30 z-scored fractions were grouped by consensus clustering (Monti et al. 2003) "
        f"with Pearson distance: {settings.resamples} resamples of {settings.resample_share:.0%} "
        f"of patients under average linkage, then {settings.linkage} linkage on the consensus, for "
        f"k up to {settings.max_k}.{sampled} The size was {size}, and k was {k} "
        f"({_choices(analyses)}). Subtypes with under {settings.min_subtype_patients} patients or "
        f"{100 * settings.min_subtype_share:g}% of the cohort were left out of models. Subtypes "
        "were called supported if their share of ambiguous pairs was below that of all "
        f"{NULL_COHORTS} Gaussian cohorts with the same covariance."
    )


def methods(analyses: Sequence[Analysis], settings: TipcSettings) -> str:
    sizes = listing(f"{size:g}" for size in settings.hex_sizes_um)
    text = (
        f"For TIPC (Lau et al. 2025), each ROI was divided into hexagons of side {sizes} µm, on a "
        "centred grid and four grids shifted by one side. Hexagons were counted in six categories "
        f"by their ratios of immune to tumor and to {' or '.join(settings.partners)} cells "
        "relative to the ROI's, and counts were pooled over each patient's ROIs."
    )
    if not _choices(analyses):
        return text
    if analyses[0].choice["frozen"]:
        return text + (
            " Fractions were scaled as in the training cohort, and each patient took the commonest "
            f"subtype of the {settings.neighbours} nearest training patients "
            f"({_choices(analyses)})."
        )
    return text + _clustering_methods(analyses, settings)
