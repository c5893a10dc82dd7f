import numpy as np
import pytest
import shapely
from scipy.spatial import Delaunay

from tilscape.geometry.closing import closing
from tilscape.geometry.delaunay import triangulate


def lattice(columns, rows, step):
    return step * np.mgrid[:columns, :rows].reshape(2, -1).T.astype(float)


def test_triangles_within_reach_are_those_of_qhull():
    xy = np.random.default_rng(0).uniform(0, 1000, (2000, 2))
    mesh, theirs = triangulate(xy, 100), Delaunay(xy).simplices
    sides = np.linalg.norm(xy[theirs] - xy[np.roll(theirs, 1, axis=1)], axis=2)
    radii = sides.prod(axis=1) / (4 * shapely.area(shapely.polygons(xy[theirs])))
    ours = mesh.corners.reshape(-1, 3)[mesh.radii <= 100]
    assert set(map(frozenset, ours.tolist())) == set(map(frozenset, theirs[radii <= 100].tolist()))


def test_a_gap_is_a_hole_only_if_the_disc_fits():
    xy = lattice(31, 31, 10)
    for half_width, holes in ((35, 0), (45, 1)):  # gaps of 80 and 100 between cells
        tissue, loose = closing(xy[np.abs(xy - 150).max(axis=1) > half_width], 42)
        assert (len(tissue.geoms), len(tissue.geoms[0].interiors), loose) == (1, holes, 0)
        assert (tissue.area == pytest.approx(300**2)) == (not holes)


def test_a_long_side_loses_the_area_of_its_arc():
    tissue, _ = closing(lattice(5, 5, 40), 40)
    arc = 40**2 * (np.pi / 3 - np.sin(np.pi / 3)) / 2
    assert tissue.area == pytest.approx(160**2 - 16 * arc)


def test_area_is_close_to_that_of_dilation_then_erosion():
    xy = np.random.default_rng(1).uniform(0, 600, (900, 2))
    grown = shapely.union_all(shapely.buffer(shapely.points(xy), 40, quad_segs=16))
    assert closing(xy, 40)[0].area == pytest.approx(grown.buffer(-40).area, rel=0.01)


@pytest.mark.parametrize("pixel", [1e-6, 0.5, 10, 40])
@pytest.mark.parametrize("n", [150, 400, 1500])
def test_valid_and_loses_no_point_with_ties_of_every_kind(n, pixel):
    for seed in range(8):
        xy = np.random.default_rng(seed).uniform(0, 900, (n, 2)) // pixel * pixel + 30_000
        tissue, _ = closing(xy, 40, island=4)
        assert tissue.is_valid
        assert shapely.intersects_xy(tissue, xy).all()


def test_area_is_unchanged_by_shift_rotation_and_order():
    rng = np.random.default_rng(2)
    xy = rng.uniform(0, 900, (600, 2))
    moved = rng.permutation(xy) @ np.array([[0.6, 0.8], [-0.8, 0.6]]) + 54_321.5
    areas = [closing(points, 40, island=4)[0].area for points in (xy, moved)]
    assert areas[0] == pytest.approx(areas[1], rel=1e-9)


def test_pieces_a_metre_apart():
    xy = lattice(11, 11, 10)
    assert closing(np.concatenate((xy, xy + 1e6)), 40)[0].area == pytest.approx(2 * 100**2)
