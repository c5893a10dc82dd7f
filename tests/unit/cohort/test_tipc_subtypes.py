import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.metrics import adjusted_rand_score

from tests.tipc_cohorts import simulated
from tilscape.base.errors import InputError
from tilscape.cohort.subtypes import TABLES, assign_subtypes, find_subtypes
from tilscape.cohort.subtypes.naming import NAMES, name_position
from tilscape.cohort.subtypes.sizes import size_criteria
from tilscape.cohort.subtypes_model import SubtypeModel
from tilscape.features.tipc.categories import CATEGORIES, SHIFTS
from tilscape.simulate.cohort import cohort_config

CONFIG = cohort_config()


@pytest.fixture(scope="module")
def cohort():
    return simulated(120, seed=11)


@pytest.fixture(scope="module")
def found(cohort):
    return find_subtypes(*cohort[:2], CONFIG)


@pytest.fixture(scope="module")
def new_cohort():
    return simulated(60, seed=12)


def only(counts, patients):
    return counts[counts["patient"].isin(patients)]


def made_up(profiles):
    """Counts and densities in which each patient has these 30 counts out of 1,000 hexagons."""
    ids = [f"p{i:03d}" for i in range(len(profiles))]
    counts = pd.DataFrame(np.reshape(profiles, (-1, 6)).round(), columns=list(CATEGORIES))
    counts = counts.assign(patient=np.repeat(ids, 5), shift=list(SHIFTS) * len(ids), hex_um=30.0)
    counts = counts.assign(cell_type="cd8", partner="stroma", occupied=1000, n_tumor=1)
    return counts, pd.DataFrame({"patient": ids, "cell_type": "cd8", "density_per_mm2": 1.0})


def test_the_planted_patterns_are_found_and_named(cohort, found):
    subtypes, choice = found[0]["subtypes"], found[0]["subtype_choices"].iloc[0]
    assert adjusted_rand_score(cohort[2], subtypes["subtype"]) >= 0.8
    assert np.mean(subtypes["name"].to_numpy() == cohort[2].to_numpy()) >= 0.85
    assert choice["supported"]
    assert choice["k"] == choice["k_stable"]


def test_every_solution_has_unique_names_and_the_least_dense_reference(found):
    solutions = found[0]["subtype_profiles"].groupby(["hex_um", "k"])
    assert len(solutions) == 5 * 9
    for (_, k), rows in solutions:
        assert rows["name"].nunique() == len(rows) == k
        assert rows["outlier"].equals(rows["patients"] < 5)
        least = rows.loc[~rows["outlier"], "density_per_mm2"].idxmin()
        assert rows.index[rows["reference"]].tolist() == [least]


def test_row_order_does_not_matter(cohort, found):
    counts, densities = (table.sample(frac=1, random_state=0) for table in cohort[:2])
    for name, table in find_subtypes(counts, densities, CONFIG)[0].items():
        pd.testing.assert_frame_equal(table, found[0][name])


def test_the_config_overrides_size_k_linkage_and_reference(cohort):
    settings = {"hex_um": 30, "k": 6, "linkage": "complete", "reference": "hot and disperse"}
    subtypes = find_subtypes(*cohort[:2], cohort_config(tipc=settings))[0]["subtypes"]
    assert set(zip(subtypes["hex_um"], subtypes["k"], strict=True)) == {(30, 6)}
    assert set(subtypes.loc[subtypes["reference"], "name"]) == {"hot and disperse"}
    choice = find_subtypes(*cohort[:2], cohort_config(tipc={"k": "paper"}))[0]["subtype_choices"]
    assert choice["k"].equals(choice["k_paper"].rename("k"))
    with pytest.raises(InputError, match="Did you mean 'hot and disperse'"):
        find_subtypes(*cohort[:2], cohort_config(tipc={"reference": "hot and dispersed"}))


def test_held_out_patients_have_no_say_in_their_fold(cohort, found):
    folds = found[0]["subtype_folds"]
    assert (folds.groupby("patient")["held_out"].sum() == 1).all()
    first = folds[folds["fold"] == 0]
    changed = first.loc[first["held_out"], "patient"].iloc[1:]
    counts = cohort[0].copy()
    rows = counts["patient"].isin(changed)
    counts.loc[rows, list(CATEGORIES)] = np.random.default_rng(0).integers(900, size=(sum(rows), 6))
    again = find_subtypes(counts, cohort[1], CONFIG)[0]["subtype_folds"].loc[first.index]
    kept = ~first["patient"].isin(changed)
    pd.testing.assert_frame_equal(again[kept], first[kept])
    assert not again.equals(first)


def test_past_the_limit_a_sample_is_clustered_and_the_rest_vote(cohort):
    tables, (model,) = find_subtypes(*cohort[:2], cohort_config(tipc={"max_clustered": 100}))
    subtypes = tables["subtypes"]
    assert subtypes["vote_share"].notna().sum() == 20
    assert sum(len(subtype.profiles) for subtype in model.subtypes) == 100
    assert adjusted_rand_score(cohort[2], subtypes["subtype"]) >= 0.8


def test_eight_patients_cap_k_and_keep_single_members(cohort):
    counts = only(cohort[0], cohort[2].index[:8])
    tables, _ = find_subtypes(counts, cohort[1], cohort_config(tipc={"max_k": 12, "k": 12}))
    choice = tables["subtype_choices"].iloc[0]
    assert (choice["k"], choice["max_k"], choice["supported"]) == (5, 5, False)
    assert len(tables["subtypes"]) == 8
    assert tables["subtypes"]["subtype"].value_counts().min() == 1


@pytest.mark.parametrize(
    ("profiles", "status"),
    [
        (np.arange(30)[None], "too few patients"),
        (np.arange(90).reshape(3, 30), "too few patients"),
        (np.ones((20, 30)), "the patients' fractions are alike"),
    ],
)
def test_cohorts_that_cannot_be_clustered_keep_their_fractions(profiles, status):
    tables, models = find_subtypes(*made_up(profiles), CONFIG)
    assert tables["subtype_choices"][["hex_um", "status"]].values.tolist() == [[30, status]]
    assert {name: tuple(table) for name, table in tables.items()} == TABLES
    assert (len(tables["subtypes"]), models) == (0, ())
    assert tables["tipc_fractions"][list(CATEGORIES)].values.ravel() == pytest.approx(
        profiles.ravel() / 1000
    )


def test_patients_without_tumor_cells_get_no_subtype(cohort):
    counts = only(cohort[0], cohort[2].index[:3]).assign(n_tumor=0)
    tables, _ = find_subtypes(counts, cohort[1], CONFIG)
    assert tables["subtype_choices"]["status"].tolist() == ["no tumor cells"]


def test_one_blob_is_no_evidence_of_subtypes():
    rng = np.random.default_rng(0)
    blob = np.tile(rng.normal(300, 40, (80, 6)), 5) + rng.normal(0, 8, (80, 30))
    assert not find_subtypes(*made_up(blob), CONFIG)[0]["subtype_choices"]["supported"].any()


def test_one_outlier_is_listed_beside_the_subtypes():
    centres = np.repeat(100 + 400 * np.eye(6)[[0, 1, 3]], [20, 20, 1], axis=0)
    profiles = np.tile(centres, 5) + np.random.default_rng(0).normal(0, 3, (41, 30))
    profiles[:, [2, 4, 5] + 6 * np.arange(5)[:, None]] = 100  # constant, and so dropped
    tables, (model,) = find_subtypes(*made_up(profiles), cohort_config(tipc={"k": 3}))
    sizes = tables["subtypes"]["name"].value_counts().to_dict()
    assert sizes == {"cold, tumor-rich": 20, "hot and disperse": 20, "outlier 1": 1}
    assert len(model.subtypes[0].profiles[0]) == 15


@pytest.mark.parametrize(
    ("z", "name"),
    [
        ([1, 0, 0, 0.5, 0, 0], "cold, tumor-rich"),
        ([0, 0, 0, 1, 0, 0.9], "cold, {}-rich"),
        ([-1, 0, 1, -1, 1.2, 1], "hot and disperse"),
        ([0, 0, 1, 0, 0, 0.4], "hot, tumor-centric clustering"),
        ([0, 0, -1, 0.9, 0, 1], "hot, {}-centric clustering"),
        ([0.4, 0, 1, 0, 0, 0.6], "hot and clustered"),
        ([0.6, 0, 1, 0, 0, 0.6], "hot and clustered, tumor-rich"),
        ([0, 0, 1, 0.6, 0, 0.6], "hot and clustered, {}-rich"),
    ],
)
def test_names_follow_the_leading_category(z, name):
    assert NAMES[name_position(np.array(z))] == name


def test_names_use_the_partners_name(cohort):
    tables, _ = find_subtypes(cohort[0].assign(partner="{x}"), cohort[1], CONFIG)
    assert "cold, {x}-rich" in set(tables["subtypes"]["name"])


def test_size_criteria_of_a_worked_example():
    steady_but_uneven = np.tile([0, 10, 20, 30, 40, 50], (5, 1))
    even_but_unsteady = np.repeat([[18], [18], [20], [22], [22]], 6, axis=1)
    between = (steady_but_uneven + even_but_unsteady) / 2
    criteria = size_criteria(np.array([steady_but_uneven, even_but_unsteady, between]))
    assert np.array(criteria) == pytest.approx(np.array([[25, 0, 12.5], [0, 2, 1], [1, 1, 1]]))


def test_a_model_read_from_json_names_another_cohorts_patterns(found, new_cohort):
    text = found[1][0].model_dump_json()
    tables = assign_subtypes(*new_cohort[:2], [SubtypeModel.model_validate_json(text)], CONFIG)
    subtypes = tables["subtypes"]
    assert np.mean(subtypes["name"].to_numpy() == new_cohort[2].to_numpy()) >= 0.85
    assert subtypes["far"].mean() < 0.1
    assert {name: table.dtypes.to_dict() for name, table in tables.items()} == {
        name: table.dtypes.to_dict() for name, table in found[0].items()
    }


def test_a_model_gives_away_neither_ids_nor_their_order(found):
    (model,) = found[1]
    assert "P000" not in model.model_dump_json()
    assert all(list(subtype.profiles) == sorted(subtype.profiles) for subtype in model.subtypes)


def test_a_new_patient_does_not_depend_on_the_others(found, new_cohort):
    counts, densities, _ = new_cohort
    together = assign_subtypes(counts, densities, found[1], CONFIG)["subtypes"]
    alone = assign_subtypes(only(counts, ["P00007"]), densities, found[1], CONFIG)["subtypes"]
    pd.testing.assert_frame_equal(alone, together[6:7].reset_index(drop=True), check_exact=True)


def test_a_patient_unlike_all_training_patients_is_flagged(found, new_cohort):
    counts = only(new_cohort[0], ["P00001"])
    strange = counts.assign(**dict.fromkeys(CATEGORIES, 0) | {"is_high": counts["occupied"]})
    assert assign_subtypes(strange, new_cohort[1], found[1], CONFIG)["subtypes"]["far"].all()


def test_a_model_that_does_not_fit_says_so(found, new_cohort):
    counts, densities, _ = new_cohort
    (model,) = found[1]
    choices = assign_subtypes(counts, densities, [], CONFIG)["subtype_choices"]
    assert choices["status"].tolist() == ["the model has no subtypes"]
    with pytest.raises(InputError, match="were not counted"):
        assign_subtypes(counts[counts["hex_um"] != model.hex_um], densities, [model], CONFIG)
    with pytest.raises(ValidationError, match="each profile needs 29"):
        SubtypeModel.model_validate(model.model_dump() | {"deviations": [0] + [1] * 29})


def test_reading_a_model_imports_nothing_heavy():
    code = "import sys, tilscape.cohort.subtypes_model; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pandas"} & set(modules)
