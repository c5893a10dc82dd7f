"""What a method adds to the covariates and density, and TIPC beside each baseline."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from tilscape.base.arrays import Floats
from tilscape.cohort.data import Cohort
from tilscape.cohort.design import indicators, quartile_cuts
from tilscape.cohort.evidence.models import Model, Models
from tilscape.cohort.frozen import FrozenRisk
from tilscape.cohort.ledger import MIN_EVENTS_PER_TERM, REVERSED, Test
from tilscape.cohort.outcomes import KnownOutcome
from tilscape.cohort.risk.regression import DECIMALS, Design, Regression
from tilscape.cohort.risk.subjects import Inputs, Subject, subtype_of
from tilscape.cohort.risk.terms import NoModelError, Subtypes
from tilscape.config.root import Config
from tilscape.stats.regression import OK

ADDED_VALUE, JOINT = "added value", "joint"


def _row(outcome: KnownOutcome, subject: Subject) -> Test:
    """Added value is a family of its own in the ledger, with one chance for each set of terms."""
    names = {"outcome": outcome.name, **subject.ledger_keys, "test": outcome.regression}
    return Test(**names, model=ADDED_VALUE, role="exploratory", decisive=True)


def _joint_test(row: Test, model: Model, terms: Floats) -> Test:
    rows = model.complete & ~np.isnan(terms).any(axis=1)
    extended = model.add(rows, terms[rows])
    if not extended.fit.usable:
        return extended.whole(row, extended.fit.status)
    test = extended.whole(row, OK)
    return test if test.df > 0 else replace(test, status="collinear with the other terms")


def test_terms(subject: Subject, inputs: Inputs, models: Models, config: Config) -> Test:
    """The likelihood-ratio test of subtypes or components, which no outcome helped to choose."""
    row, inputs = _row(models.outcome, subject), inputs.among(models.outcome.patients)
    try:
        design = Design.fit(subject, inputs, config)
    except NoModelError as error:
        return replace(row, status=str(error))
    return _joint_test(row, models.by_name[models.full], design.apply(inputs)[:, -design.added :])


def test_frozen_terms(risk: FrozenRisk, inputs: Inputs, models: Models) -> Test:
    """In a new cohort, the test of the frozen score's spatial part, per standard deviation.

    The adjustment is estimated afresh, so that a different effect of density is not credited to
    the method. An effect in the wrong direction is no finding.
    """
    row, fit = _row(models.outcome, risk.subject), risk.fit
    if not isinstance(fit, Regression) or fit.design.spatial is None:
        return replace(row, status=f"not fitted: {risk.status}")
    terms = fit.design.spatial.apply(inputs.among(models.outcome.patients).values)
    part = (terms @ fit.weights[-fit.design.added :]).round(DECIMALS)
    test = estimate_of(row, (part / (part.std() or 1.0)).to_numpy(), models.by_name[models.full])
    return replace(test, note=REVERSED) if test.estimate < 1 else test


def estimate_of(row: Test, values: Floats, model: Model) -> Test:
    """The ratio for one more term, among the model's patients who have a value of it."""
    rows = model.complete & ~np.isnan(values)
    return model.add(rows, values[rows, None]).estimate(row)


def test_with_baselines(cohort: Cohort, outcome: KnownOutcome, subject: Subject) -> Iterator[Test]:
    """Subtypes and one baseline's quartiles in one model: each is tested given the other."""
    subtype = subtype_of(cohort, subject).to_frame().loc[outcome.patients]
    if subtype["subtype"].nunique() < 2 or outcome.limiting_events < MIN_EVENTS_PER_TERM:
        return
    subtypes = Subtypes.fit(subtype).apply(subtype)
    for name, values in _baselines(cohort, subject.cell_type).loc[outcome.patients].items():
        quartiles = _quartiles(values)
        row = Test(outcome=outcome.name, **subject.ledger_keys, test="", model=JOINT)
        row = replace(row, coding=f"with {name}")
        yield _joint_test(row, Model.of(outcome, quartiles), subtypes.to_numpy())
        yield from _contrasts(row, Model.of(outcome, quartiles), subtypes)
        row = replace(row, method="baselines", feature=str(name), coding="with subtypes")
        yield _joint_test(row, Model.of(outcome, subtypes), quartiles.to_numpy())


def _contrasts(row: Test, model: Model, subtypes: pd.DataFrame) -> Iterator[Test]:
    rows = model.complete & subtypes.notna().all(axis=1).to_numpy()
    extended = model.add(rows, subtypes.to_numpy()[rows])
    for term, name in zip(extended.added, subtypes.columns, strict=True):
        yield extended.contrast(replace(row, term=name), term, extended.fit.term_status[term])


def _baselines(cohort: Cohort, cell_type: str) -> pd.DataFrame:
    """The baselines' features, or density alone if that method did not run."""
    for family in cohort.families:
        if (family.cell_type, family.method) == (cell_type, "baselines"):
            return cohort.matrix(family)
    return pd.DataFrame(
        {"density_per_mm2": cohort.density(cell_type)}, cohort.patients, dtype=float
    )


def _quartiles(values: pd.Series) -> pd.DataFrame:
    cuts = quartile_cuts(values.dropna().to_numpy()) if values.notna().any() else np.zeros(1)
    x = indicators(np.searchsorted(cuts, values), len(cuts) + 1)
    x[values.isna()] = np.nan
    return pd.DataFrame(x, values.index, [f"quartile {j + 2}" for j in range(len(cuts))])
