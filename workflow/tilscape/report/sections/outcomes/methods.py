"""The manuscript's sentences on outcomes, from the settings that were used."""

from collections.abc import Iterator, Sequence

from tilscape.base.errors import listing
from tilscape.config.outcomes import PrimaryTest
from tilscape.report.results import Results
from tilscape.report.sections.outcomes.study import ADJUSTED, Study

HAZARDS = (
    "Grambsch P, Therneau T. Proportional hazards tests and diagnostics based on weighted "
    "residuals. Biometrika 1994;81:515-26."
)
FIRTH = "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27-38."
FALSE_DISCOVERY = (
    "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful "
    "approach to multiple testing. J R Stat Soc B 1995;57:289-300."
)


def methods(results: Results, studies: Sequence[Study]) -> tuple[str, list[str]]:
    """The sentences, and the references that they cite."""
    sentences = *_models(studies), *_tests(studies), *_adjustment(results, studies[0])
    text = " ".join([*sentences, _correction(results)])
    cited = {"Grambsch": HAZARDS, "Firth 1993": FIRTH, "Benjamini": FALSE_DISCOVERY}
    return text, [reference for author, reference in cited.items() if author in text]


def _models(studies: Sequence[Study]) -> Iterator[str]:
    if timed := [study for study in studies if study.is_survival]:
        names = map(_definition, timed)
        yield (
            f"Time to event ({'; '.join(names)}) was analysed by Kaplan-Meier curves, log-rank "
            "tests and Cox regression with Efron's method for ties. Proportional hazards were "
            "checked by a score test against ranked time (Grambsch and Therneau 1994)."
        )
    if any(study.summary.competing_events for study in timed):
        yield (
            "Competing events were censored in Cox models, and allowed for in Aalen-Johansen "
            "estimates of cumulative incidence."
        )
    if responses := [study.name for study in studies if not study.is_survival]:
        yield (
            f"Response ({listing(responses)}) was analysed by penalised logistic regression (Firth "
            "1993) and by rank tests (Wilcoxon; Jonckheere and Kruskal-Wallis for ordered levels)."
        )


def _definition(study: Study) -> str:
    parts, horizon = study.results.config.outcomes[study.name].first_of, study.summary.horizon
    first = f", the first event of {' and '.join(parts)}" if parts else ""
    cut = f", censored at {horizon:g} {study.time_unit}" if horizon > 0 else ""
    return f"{study.name}{first}{cut}"


def _tests(studies: Sequence[Study]) -> Iterator[str]:
    yield (
        "Exploratory inference rested on one likelihood-ratio test for each feature and outcome, "
        f"{studies[0].adjusted}, among the patients who had the feature. Numeric features entered "
        "per standard deviation, after values more than three interquartile ranges beyond a "
        "quartile were set to that limit; categorical ones entered as groups. Other models, "
        "quartiles, median splits, a feature's absence and scans over settings were descriptive."
    )
    if studies[0].summary.full_model != "alone" and any(study.is_survival for study in studies):
        yield (
            "As a small-sample correction, the likelihood-ratio statistic of a Cox model with k "
            "adjustment terms and n patients was divided by 1 + 2k/n."
        )


def _adjustment(results: Results, study: Study) -> Iterator[str]:
    config, model = results.config, study.summary.full_model
    if config.covariates:
        filled = "were given the commonest level, or the mean with an indicator"
        missing = filled if config.evidence.missing_covariates == "fill" else "led to exclusion"
        yield f"The covariates were {listing(config.covariates, 100)}; missing values {missing}."
    if (
        results.has("lasso_covariates")
        and (results.tables["lasso_covariates"].status == "ok").any()
    ):
        yield (
            "As a check, covariates were also selected by the lasso, with "
            f"{config.evidence.lasso_folds}-fold cross-validation."
        )
    if "density" in model:
        spline = "a restricted cubic spline of its logarithm"
        coding = spline if config.evidence.density == "spline" else "quartiles"
        yield f"Density entered as {coding}."


def _primary(test: PrimaryTest) -> str:
    how = [test.coding, test.model and ADJUSTED[test.model], "by rank" * (test.model == "ranks")]
    name = f"{test.cell_type or ''} {test.feature} against {test.outcome}".lstrip()
    return ", ".join([name, *filter(None, how)])


def _correction(results: Results) -> str:
    settings = results.config.evidence
    rate = "for the false discovery rate (Benjamini and Hochberg 1995)"
    how = "by Bonferroni's method" if settings.correction == "bonferroni" else rate
    named = "; ".join(map(_primary, settings.primary))
    primary = f"Primary tests ({named}) were corrected apart from all others, which"
    return (
        f"P-values were two-sided and corrected within each outcome and model {how}. Findings "
        f"needed q ≤ {settings.alpha:g} and at least five events for each term of the model. "
        f"{primary if named else 'All tests'} were exploratory."
    )
