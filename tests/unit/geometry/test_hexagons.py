import numpy as np
import pytest
import shapely

from tilscape.geometry.hexagons import HexGrid, outline_um


@pytest.mark.parametrize("side_um", [7.5, 30.0])
def test_a_point_gets_the_nearest_centre(side_um):
    x, y = np.random.default_rng(0).uniform([[-90], [960]], [[110], [1040]], (2, 2000))
    grid = HexGrid.around(10.0, 1000.0, side_um, 100.0, 40.0)
    numbers = grid.locate(x, y)

    i, j = np.mgrid[-9:10, -9:10].reshape(2, -1)
    first = np.column_stack([10 + 3 * side_um * i, 1000 + np.sqrt(3) * side_um * j])
    centres = np.vstack([first, first + side_um * np.array([1.5, np.sqrt(3) / 2])])
    nearest = np.hypot(x[:, None] - centres[:, 0], y[:, None] - centres[:, 1]).argmin(axis=1)
    assert grid.centres_um(numbers) == pytest.approx(centres[nearest])
    assert numbers.min() >= 0
    assert numbers.max() < grid.hexagons


def test_the_outline_has_a_vertex_along_x():
    assert outline_um(2)[0] == pytest.approx([2, 0])
    assert shapely.Polygon(outline_um(2)).area == pytest.approx(6 * np.sqrt(3))
