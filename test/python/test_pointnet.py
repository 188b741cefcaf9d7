import gpcl
import numpy as np
import pytest
import support
from support import cloud, lattice

SIZES, NEW_SIZES = np.int32([70, 0, 200, 3]), np.int64([9, 2, 0, 5])


def split(rows, sizes):
    return np.split(rows, np.cumsum(sizes)[:-1])


@pytest.mark.parametrize(
    ("clouds", "count", "centres"), [(3, 500, 40), (2, 5, 9), (2, 0, 3), (2, 9, 0), (0, 9, 3)]
)
def test_ball_query_matches_brute_force(kind, clouds, count, centres):
    xyz, new_xyz = lattice(1, clouds, count, 3), lattice(2, clouds, centres, 3)
    indices, counts = np.zeros((clouds, centres, 16), "i4"), np.zeros((clouds, centres), "i4")
    for b in range(clouds):
        indices[b], counts[b] = support.ball_query(0.5, 16, xyz[b], new_xyz[b])
    kind.check(gpcl.ball_query(0.5, 16, kind.put(xyz), kind.put(new_xyz)), indices)
    found = gpcl.ball_query(0.5, 16, kind.put(xyz), kind.put(new_xyz), return_counts=True)
    kind.check(found[0], indices)
    kind.check(found[1], counts)


def test_ball_query_takes_columns_of_a_real_scan(kind):
    scan = gpcl.read_cloud(support.DATA / "street.pcd", ["x", "y", "z", "intensity"])
    given = kind.put(scan)
    expected, _ = support.ball_query(0.4, 32, scan[:, :3], scan[::4000, :3])
    kind.check(
        gpcl.ball_query(np.float32(0.4), np.int64(32), given[:, :3], given[::4000, :3]), expected
    )


def test_stacked_ball_query_counts_from_each_cloud(kind):
    xyz, new_xyz = lattice(3, SIZES.sum(), 3), lattice(4, NEW_SIZES.sum(), 3)
    pairs = zip(split(xyz, SIZES), split(new_xyz, NEW_SIZES))
    expected = np.concatenate([support.ball_query(0.5, 8, *pair)[0] for pair in pairs])
    stack = {"sizes": kind.put(SIZES), "new_sizes": kind.put(NEW_SIZES)}
    kind.check(gpcl.ball_query(0.5, 8, kind.put(xyz), kind.put(new_xyz), **stack), expected)


def test_sampling_matches_brute_force(kind):
    xyz = lattice(5, 3, 300, 3)
    expected = np.stack([support.farthest(each, 40) for each in xyz])
    kind.check(gpcl.farthest_point_sample(kind.put(xyz), 40), expected)
    kind.check(gpcl.farthest_point_sample(kind.put(xyz)[1], 40), expected[1])
    kind.check(gpcl.farthest_point_sample(kind.put(xyz), 0), expected[:, :0])


def test_sampling_can_skip_the_origin(kind):
    xyz = kind.put(np.float32([[5, 0, 0], [0, 0, 0], [4, 0, 0]]))
    assert kind.get(gpcl.farthest_point_sample(xyz, 2)).tolist() == [0, 1]
    assert kind.get(gpcl.farthest_point_sample(xyz, 2, skip_near_origin=True)).tolist() == [0, 2]


@pytest.mark.parametrize("npoint", [6, [4, 0, 11]])
def test_stacked_sampling_indexes_the_whole_stack(kind, npoint):
    sizes, xyz = np.int32([50, 20, 30]), cloud(6, 100, 3)
    parts = zip(split(xyz, sizes), np.broadcast_to(npoint, 3), (0, 50, 70))
    expected = np.concatenate([support.farthest(part, n) + first for part, n, first in parts])
    kind.check(gpcl.farthest_point_sample(kind.put(xyz), npoint, sizes=kind.put(sizes)), expected)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_grouping_copies_each_slots_features(kind, dtype):
    features = cloud(7, 2, 5, 60)
    indices = np.random.default_rng(8).integers(0, 60, (2, 9, 4)).astype(dtype)
    expected = np.stack([each[:, slots] for each, slots in zip(features, indices)])
    kind.check(gpcl.group_points(kind.put(features), kind.put(indices)), expected)
    kind.check(gpcl.gather_points(kind.put(features), kind.put(indices)[..., 1]), expected[..., 1])
    rows = kind.put(features)[0].T
    kind.check(gpcl.group_points(rows, kind.put(indices[0])), expected[0].transpose(1, 0, 2))
    kind.check(gpcl.gather_points(rows, kind.put(indices[0, :, 1])), expected[0, :, :, 1].T)


def test_stacked_grouping_counts_from_each_cloud(kind):
    sizes, new_sizes, features = np.int32([4, 6]), np.int32([1, 2]), cloud(9, 10, 3)
    indices = np.int32([[3, 0], [5, 0], [1, 1]])
    stack = {"sizes": kind.put(sizes), "new_sizes": kind.put(new_sizes)}
    expected = features[indices + [[0], [4], [4]]].transpose(0, 2, 1)
    kind.check(gpcl.group_points(kind.put(features), kind.put(indices), **stack), expected)


@pytest.mark.parametrize("index", [-1, 4, 2**32])
def test_index_out_of_range_is_an_error_or_on_a_device_nan(kind, index):
    arrays = kind.put(cloud(10, 4, 2)), kind.put(np.int64([index]))
    if kind.device == "cuda":
        assert np.isnan(kind.get(gpcl.gather_points(*arrays))).all()
    else:
        with pytest.raises(ValueError, match="ind"):
            gpcl.gather_points(*arrays)
