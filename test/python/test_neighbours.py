import gpcl
import numpy as np
import pytest
import support
from support import cloud, lattice


def within(points, queries, radius, max_neighbours=None, strict=False):
    indices, distances = support.knn(points, queries, max_neighbours or len(points))
    found = distances < radius**2 if strict else distances <= radius**2
    return indices[found], distances[found], found.sum(1).astype("int32")


def check_all(kind, actual, expected):
    assert len(actual) == len(expected)
    for pair in zip(actual, expected):
        kind.check(*pair)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("count", "asked"), [(400, 50), (3, 5), (0, 5), (5, 0)])
def test_knn_matches_brute_force(kind, dtype, count, asked):
    points, queries = lattice(1, count, 4).astype(dtype), lattice(2, asked, 3).astype(dtype)
    found = gpcl.knn(kind.put(points), kind.put(queries), 7)
    check_all(kind, found, support.knn(points, queries, 7))
    check_all(kind, gpcl.knn(kind.put(points), None, 7), support.knn(points, points, 7))


def test_knn_takes_a_batch(kind):
    points, queries = cloud(3, 3, 90, 3), cloud(4, 3, 20, 4)
    for asked, given in [(queries, kind.put(queries)), (points, None)]:
        expected = [np.stack(part) for part in zip(*map(support.knn, points, asked, [5] * 3))]
        check_all(kind, gpcl.knn(kind.put(points), given, 5), expected)


@pytest.mark.parametrize("options", [{}, {"strict": True}, {"max_neighbours": 4}])
@pytest.mark.parametrize("radius", [0, 0.5])
def test_radius_search_matches_brute_force(kind, options, radius):
    points, queries = lattice(5, 400, 3), lattice(6, 50, 3)
    found = gpcl.radius_search(kind.put(points), kind.put(queries), radius, **options)
    check_all(kind, found, within(points, queries, radius, **options))


@pytest.mark.parametrize("tree", [gpcl.NeighbourIndex, gpcl.Octree])
def test_tree_outlives_its_points_and_other_work(kind, tree):
    points, queries = lattice(7, 400, 3), lattice(8, 50, 3)
    given = kind.put(points.copy())
    index = tree(given)
    given *= 0
    gpcl.knn(given, None, 2), tree(given), gpcl.trim(), gpcl.configure()
    assert len(index) == 400
    check_all(kind, index.knn(kind.put(queries), 3), support.knn(points, queries, 3))
    check_all(kind, index.knn(None, 3), support.knn(points, points, 3))
    check_all(kind, index.radius_search(kind.put(queries), 0.5), within(points, queries, 0.5))


def test_structured_points_can_be_searched():
    points = gpcl.read_cloud(support.DATA / "driver.pcd")
    xyz = gpcl.read_cloud(support.DATA / "driver.pcd", "xyz")
    check_all(support.Kind(None), gpcl.knn(points, xyz[::50], 4), support.knn(xyz, xyz[::50], 4))
