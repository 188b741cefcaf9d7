"""Bad input raises an exception that says what was expected."""

import copy
import re

import gpcl
import numpy as np
import pytest
import support
from support import Kind, cloud, need_torch


class Arrays:
    def __init__(self, kind):
        self.points, self.batch = kind.put(cloud(1, 20, 4)), kind.put(cloud(2, 2, 20, 3))
        self.xyz, self.doubles = self.batch[0], kind.put(cloud(3, 2, 20, 3, dtype="f8"))
        self.sizes, self.indices = kind.put(np.int32([5, 15])), kind.put(np.zeros((2, 4, 3), "i4"))


CASES = [
    (TypeError, "or a PyTorch tensor, not list", lambda a: gpcl.voxel_grid([[0] * 3], 1)),
    (TypeError, "float32 or float64, not int32", lambda a: gpcl.voxel_grid(a.indices[0], 1)),
    (ValueError, "shape (N, 3)", lambda a: gpcl.voxel_grid(a.points[:, :2], 1)),
    (ValueError, "not (2, 20, 3)", lambda a: gpcl.crop_box(a.batch)),
    (ValueError, "leaf", lambda a: gpcl.voxel_grid(a.points, 0)),
    (ValueError, "leaf", lambda a: gpcl.voxel_grid(a.points, np.nan)),
    (ValueError, "leaf must be 3 numbers, not 2", lambda a: gpcl.voxel_grid(a.points, (1, 1))),
    (TypeError, "leaf must be a number, not '1'", lambda a: gpcl.voxel_grid(a.points, "1")),
    (ValueError, "one of 'centroid'", lambda a: gpcl.voxel_grid(a.points, 1, policy="mean")),
    (ValueError, "centroid has no index", lambda a: gpcl.voxel_grid(a.points, 1, as_indices=True)),
    (ValueError, "min_points is -1", lambda a: gpcl.voxel_grid(a.points, 1, min_points=-1)),
    (TypeError, "min must be 3 numbers", lambda a: gpcl.crop_box(a.points, 0, 1)),
    (ValueError, "transposed", lambda a: gpcl.crop_box(a.points, transform=np.ones((4, 4)))),
    (ValueError, "they have x, y, z, intensity", lambda a: gpcl.pass_through(a.points, 4)),
    (ValueError, "radius", lambda a: gpcl.remove_radius_outliers(a.points, -1, 2)),
    (ValueError, "k is 4294967296", lambda a: gpcl.remove_statistical_outliers(a.xyz, 2**32, 1)),
    (ValueError, "k is 0; a mean", lambda a: gpcl.remove_statistical_outliers(a.xyz, 0, 1)),
    (ValueError, "k is -1", lambda a: gpcl.remove_statistical_outliers(a.xyz, -1, 1)),
    (ValueError, "k is 0", lambda a: gpcl.knn(a.points, None, 0)),
    (ValueError, "(2, M, 3)", lambda a: gpcl.knn(a.batch, a.xyz, 1)),
    (ValueError, "neighbours", lambda a: gpcl.radius_search(a.xyz, None, 1, max_neighbours=0)),
    (ValueError, "tolerance", lambda a: gpcl.find_clusters(a.xyz, -1)),
    (ValueError, "min_size is -1", lambda a: gpcl.find_clusters(a.xyz, 1, min_size=-1)),
    (ValueError, "max_size is 0", lambda a: gpcl.find_clusters(a.xyz, 1, max_size=0)),
    (ValueError, "from 5", lambda a: gpcl.find_clusters(a.xyz, 1, min_size=5, max_size=4)),
    (TypeError, "either k or radius", lambda a: gpcl.estimate_normals(a.xyz)),
    (TypeError, "either k or radius", lambda a: gpcl.estimate_normals(a.xyz, 5, radius=1)),
    (TypeError, "k must be an integer", lambda a: gpcl.estimate_normals(a.xyz, 0.5)),
    (ValueError, "radius is 0", lambda a: gpcl.estimate_normals(a.xyz, radius=0)),
    (ValueError, "surface must have", lambda a: gpcl.estimate_normals(a.xyz, 5, surface=a.batch)),
    (ValueError, "threshold is nan", lambda a: gpcl.segment_plane(a.xyz, np.nan)),
    (ValueError, "probability is 99", lambda a: gpcl.segment_plane(a.xyz, 1, probability=99)),
    (ValueError, "one of 'any'", lambda a: gpcl.segment_plane(a.xyz, 1, model="ground")),
    (ValueError, "need each other", lambda a: gpcl.segment_plane(a.xyz, 1, model="parallel")),
    (ValueError, "need each other", lambda a: gpcl.segment_plane(a.xyz, 1, max_angle=0.1)),
    (ValueError, "is -1", lambda a: gpcl.segment_plane(a.xyz, 1, model="parallel", max_angle=-1)),
    (ValueError, "and not zero", lambda a: gpcl.segment_plane(a.xyz, 1, axis=(0, 0, 0))),
    (ValueError, "radius is -1", lambda a: gpcl.ball_query(-1, 4, a.batch, a.batch)),
    (ValueError, "radius is nan", lambda a: gpcl.ball_query(np.nan, 4, a.batch, a.batch)),
    (ValueError, "nsample is -4", lambda a: gpcl.ball_query(1, -4, a.batch, a.batch)),
    (TypeError, "nsample must be an integer", lambda a: gpcl.ball_query(4, 0.2, a.batch, a.batch)),
    (TypeError, "new_xyz must be float32", lambda a: gpcl.ball_query(1, 4, a.batch, a.doubles)),
    (TypeError, "new_xyz must be a NumPy", lambda a: gpcl.ball_query(1, 4, a.batch, None)),
    (ValueError, "(B, N, 3)", lambda a: gpcl.ball_query(1, 4, a.batch.swapaxes(1, 2), a.batch)),
    (ValueError, "(2, M, 3)", lambda a: gpcl.ball_query(1, 4, a.batch, a.batch[:1])),
    (ValueError, "both sizes and", lambda a: gpcl.ball_query(1, 4, a.xyz, a.xyz, sizes=a.sizes)),
    (ValueError, "sizes", lambda a: gpcl.farthest_point_sample(a.xyz, 2, sizes=a.sizes + 1)),
    (ValueError, "the 2 clouds", lambda a: gpcl.farthest_point_sample(a.xyz, [2], sizes=a.sizes)),
    (ValueError, "npoint is -1", lambda a: gpcl.farthest_point_sample(a.xyz, -1)),
    (TypeError, "int32 or int64", lambda a: gpcl.group_points(a.batch, a.batch)),
    (TypeError, "indices must be a NumPy", lambda a: gpcl.gather_points(a.batch, None)),
    (ValueError, "(2, M, S)", lambda a: gpcl.group_points(a.batch, a.indices[:1])),
    (ValueError, "(B, M)", lambda a: gpcl.gather_points(a.batch, a.indices)),
    (ValueError, "depth is 0; it must be from 1 to 21", lambda a: gpcl.Octree(a.xyz, 0)),
    (ValueError, "depth is 22", lambda a: gpcl.Octree(a.xyz, 22)),
    (ValueError, "shape (20, C)", lambda a: gpcl.Octree(a.xyz).means(a.xyz[:5])),
    (ValueError, "one of 'auto'", lambda a: gpcl.configure(backend="gpu")),
    (TypeError, "cannot be pickled", lambda a: copy.deepcopy(gpcl.NeighbourIndex(a.xyz))),
]


@pytest.mark.parametrize("device", [None, "cpu"], ids=["numpy", "tensor"])
@pytest.mark.parametrize(("error", "text", "call"), CASES, ids=[case[1] for case in CASES])
def test_bad_argument_is_named(device, error, text, call):
    with pytest.raises(error, match=re.escape(text)):
        call(Arrays(Kind(device)))


@pytest.mark.parametrize(
    ("dtype", "error", "text"),
    [
        ([("x", "f4"), ("y", "f4")], ValueError, 'no field "z"'),
        ([("x", "f4"), ("y", "f4"), ("z", ">f4")], TypeError, "'z' must hold"),
        ([("x", "f4"), ("y", "f4"), ("z", "f4"), ("note", "O")], TypeError, "'note' must hold"),
        ((">f4", 3), TypeError, "not >f4"),
    ],
)
def test_dtype_that_c_cannot_read_is_refused(dtype, error, text):
    with pytest.raises(error, match=text):
        gpcl.voxel_grid(np.zeros(2, dtype), 1)


def test_channels_first_is_a_warning(kind):
    batch = kind.put(cloud(6, 2, 3, 64))
    with pytest.warns(UserWarning, match="points are taken as 3 points of 64 columns"):
        assert gpcl.knn(batch, None, 2)[0].shape == (2, 3, 2)
    with pytest.warns(UserWarning, match="queries are taken as 3 points"):
        gpcl.knn(batch.swapaxes(1, 2), batch, 2)
    with pytest.warns(UserWarning, match="swap the last two axes"):
        gpcl.voxel_grid(batch[0], 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(3, 9), (4, 64), (64, 3)])
def test_few_or_wide_points_are_no_warning(shape):
    assert gpcl.knn(cloud(7, *shape), None, 1)[0].ravel().tolist() == list(range(shape[0]))


def test_arrays_and_tensors_do_not_mix():
    xyz = cloud(4, 9, 3)
    tensor = need_torch().from_numpy(xyz)
    for pair in [(xyz, tensor), (tensor, xyz)]:
        with pytest.raises(TypeError, match="xyz and new_xyz must both be of one library"):
            gpcl.ball_query(1, 4, *pair)
        with pytest.raises(TypeError, match="as the index's points were"):
            gpcl.NeighbourIndex(pair[0]).knn(pair[1], 1)


def test_absent_device_is_an_error_only_when_asked_for():
    points = cloud(5, 50_000, 3)
    gpcl.configure(backend="cuda", device=63)
    with pytest.raises(gpcl.BackendError, match="CUDA"):
        gpcl.voxel_grid(points, 1)
    gpcl.configure(backend="auto", device=63)
    assert len(gpcl.voxel_grid(points, 1)) == 8
    assert gpcl.last_backend() == "cpu"
    assert "CUDA" in gpcl.last_fallback()


def test_bad_environment_is_named():
    code = "import gpcl\ntry: gpcl.warm_up()\nexcept ValueError as error: print(error)"
    assert "GPCL_BACKEND" in support.run_python(code, GPCL_BACKEND="fastest")
