"""Cluster shapes against alphahull, and the real slide from its cells onward."""

import pandas as pd
import pytest

from tests.layouts import roi_of
from tilscape.config.clusters import ClusterSettings
from tilscape.features.clusters import measure
from tilscape.features.clusters.shapes import describe


def shapes_beside_r(data):
    members = pd.read_parquet(data / "expected/shapes/members.parquet").groupby("cluster")
    expected = pd.read_csv(data / "expected/shapes/shapes.csv").drop(columns=["cluster", "n"])
    ours = [describe(g[["x_um", "y_um"]].to_numpy(), ClusterSettings())[0] for _, g in members]
    return pd.DataFrame(ours)[expected.columns], expected


def test_shapes_match_alphahull(data):
    ours, expected = shapes_beside_r(data)
    same = ours["alpha_um"] == expected["alpha_um"]
    assert same.mean() >= 0.99
    assert ours[same].to_numpy() == pytest.approx(expected[same].to_numpy(), rel=1e-6)


def test_the_slide_has_the_reference_clusters_and_medians(data):
    cells = pd.read_parquet(data / "slides/tnbc_cd8/cells.parquet")[["x_um", "y_um"]]
    measured = measure(roi_of(cd8=cells), "cd8", ClusterSettings(), None)
    clusters = pd.DataFrame(measured.tables["clusters"])
    assert len(clusters) == pytest.approx(660, rel=0.02)  # ties fall by row order
    medians = clusters[["convexity", "circularity", "eccentricity"]].median()
    assert medians.tolist() == pytest.approx([0.62, 0.33, 0.85], abs=0.01)
