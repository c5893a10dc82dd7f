import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import normalized_mutual_info_score, silhouette_score

from tilscape.stats.consensus.choice import mean_silhouette, normalised_mutual_information, paper_k
from tilscape.stats.consensus.clustering import consensus_cluster, draw_resamples
from tilscape.stats.consensus.linkage import cut_at_every_k
from tilscape.stats.consensus.neighbours import nearest_rows, vote


@pytest.mark.parametrize("method", ["average", "complete"])
@pytest.mark.parametrize("seed", range(4))
def test_linkage_agrees_with_scipy_where_nothing_is_tied(method, seed):
    distances = pdist(np.random.default_rng(seed).normal(size=(60, 3)))
    expected = cut_tree(linkage(distances, method), range(2, 60)).T
    assert (cut_at_every_k(squareform(distances), 59, method == "complete") == expected).all()


def test_tied_pairs_merge_from_the_lowest():
    assert cut_at_every_k(np.ones((4, 4)), 3).tolist() == [[0, 0, 0, 1], [0, 0, 1, 2]]


def test_consensus_agrees_with_a_plain_count():
    rng = np.random.default_rng(1)
    profiles, resamples = rng.normal(size=(25, 8)), draw_resamples(25, 15, 12, rng)
    together, drawn = np.zeros((2, 25, 25))
    for items in resamples:
        labels = cut_tree(linkage(profiles[items], "average", "correlation"), 3)
        together[np.ix_(items, items)] += labels == labels.T
        drawn[np.ix_(items, items)] += 1
    expected = together / np.maximum(drawn, 1) * (1 - np.eye(25))
    pairs = squareform(expected)

    found = consensus_cluster(profiles, resamples, 4)
    assert found.matrix(3) == pytest.approx(expected)
    assert found.cdf[1] == pytest.approx([np.mean(pairs <= i / 100) for i in range(1, 101)])
    assert found.ambiguous[1] == pytest.approx(np.mean((pairs > 0.1) & (pairs < 0.9)))
    mates = np.flatnonzero(found.labels[1] == found.labels[1, 0])[1:]
    assert found.item_consensus(3)[0, 0] == pytest.approx(expected[0, mates].mean())


def test_silhouette_and_mutual_information_agree_with_scikit_learn():
    rng = np.random.default_rng(2)
    profiles, first, second = rng.normal(size=(40, 6)), *rng.integers(3, size=(2, 40))
    first[0] = 3  # a lone member
    silhouette = silhouette_score(profiles, first, metric="correlation")
    information = normalized_mutual_info_score(first, second, average_method="geometric")
    assert mean_silhouette(profiles, first) == pytest.approx(silhouette)
    assert normalised_mutual_information(first, second) == pytest.approx(information)


@pytest.mark.parametrize(("delta", "k"), [([0.5], 2), ([0.5, 0.4, 0.1], 4), ([0.5, 0.1, 0.05], 3)])
def test_the_papers_rule_takes_the_shoulder_when_few_k_follow(delta, k):
    labels = np.array([np.arange(12) % groups for groups in range(2, len(delta) + 2)])
    assert paper_k(np.array(delta), labels) == k


def test_nearest_rows_are_in_order_and_no_more_than_exist():
    new, known = np.random.default_rng(3).normal(size=(2, 30, 4))
    rows, distances = nearest_rows(new, known, 5)
    assert (rows == cdist(new, known).argsort(axis=1)[:, :5]).all()
    assert distances == pytest.approx(np.sort(cdist(new, known))[:, :5])
    assert nearest_rows(new, known[:3], 10)[0].shape == (30, 3)


def test_a_tied_vote_goes_to_the_nearest_of_those_tied():
    winners, shares = vote(np.array([[0, 2, 1, 1, 2], [0, 1, 1, 1, 2]]))
    assert (winners.tolist(), shares.tolist()) == ([2, 1], [0.4, 0.6])
