"""Clouds, kinds of array, and brute force in NumPy."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import gpcl
import numpy as np
import pytest
from gpcl._binding.contexts import Context

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "data"


@functools.lru_cache(None)
def first_cuda_device():
    return next(each for each in gpcl.devices() if each.backend == "cuda")


def need_cuda():
    if not first_cuda_device().usable:
        pytest.skip("no CUDA device")


def need_torch(device="cpu"):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    if device == "cuda":
        need_cuda()
        if not torch.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA")
    return torch


def need_jax(device):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # others share the GPU
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    if device == "cuda" and jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    return jax


class Kind:
    """NumPy arrays; or with a `device`, the arrays of the library `name` there."""

    def __init__(self, device, name="torch"):
        self.device, self.name = device, name if device else "numpy"
        if device == "cuda":
            need_cuda()
        needs = {"torch": need_torch, "jax": need_jax}
        self.library = needs.get(self.name, lambda _: pytest.importorskip(self.name))(device)

    def put(self, array):
        if self.name == "torch":
            return self.library.from_numpy(np.array(array)).to(self.device)
        if self.name == "jax":
            with self.library.enable_x64(True):
                return self.library.device_put(np.array(array), self._jax_device())
        if self.name == "toy_arrays":
            return self.library.Array(np.array(array))
        return self.library.asarray(array)

    def get(self, array):
        if self.name == "torch":
            assert array.device.type == self.device
            return array.detach().cpu().numpy()
        if self.name == "jax":
            assert isinstance(array, self.library.Array) and array.device == self._jax_device()
            return np.asarray(array)
        if self.name == "toy_arrays":
            return array.values
        assert type(array) is self.library.ndarray
        return array.get() if self.name == "cupy" else array

    def address(self, array):
        if self.name == "torch":
            return array.data_ptr()
        if self.name == "jax":
            return array.unsafe_buffer_pointer()
        return array.data.ptr if self.name == "cupy" else self.get(array).ctypes.data

    def place(self):
        """What decode() takes as its device."""
        if self.name == "toy_arrays":
            return self.put(np.zeros(1))
        return self.put(np.zeros(1)).device if self.device else None

    def _jax_device(self):
        return self.library.devices(self.device)[0]

    def check(self, actual, expected, dtype=None):
        actual = self.get(actual)
        assert (actual.shape, actual.dtype) == (expected.shape, dtype or expected.dtype)
        np.testing.assert_array_equal(actual, expected)


class Bare:
    """An array of no library: it has only DLPack's two methods, as they were before version 1.0."""

    def __init__(self, array):
        self._array = array

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self._array.__dlpack__(stream=stream)


def record_addresses(monkeypatch):
    """Gives a set, which gets the `data` of each cloud, batch and output that C is given."""
    addresses, call = set(), Context.call

    def recording(context, function, *arguments):
        addresses.update(getattr(each, "data", None) for each in arguments)
        call(context, function, *arguments)

    monkeypatch.setattr(Context, "call", recording)
    return addresses


def every_operation(put):
    """The results of a call of each function and method, on arrays that `put` makes."""
    values = cloud(1, 200, 5)
    points, xyz, few = put(values), put(values[:, :3]), put(values[:20, :3].copy())
    batch, sizes = put(cloud(2, 2, 50, 3)), put(np.int64([150, 50]))
    index, octree = gpcl.NeighbourIndex(points), gpcl.Octree(points, 3)
    samples, frame = gpcl.farthest_point_sample(xyz, 9), gpcl.encode(points, 0.01)
    aligned = gpcl.align(points, gpcl.AlignmentTarget(xyz), "icp")
    grid, three = ((0.5, 0.5, 1), (-1, -1, -1, 1, 1, 1)), gpcl.three_nn(xyz, few)
    like = {} if type(xyz) is np.ndarray else {"device": xyz}
    return {
        "voxelize": gpcl.voxelize(points, 0.5),
        "voxel_grid": [gpcl.voxel_grid(points, 0.5, policy="first")],
        "crop_box": [gpcl.crop_box(points, max=(0, 1, 1)), gpcl.crop_box(points, max=(-9, 1, 1))],
        "pass_through": [gpcl.pass_through(points, 4, 0, keep_organized=True)],
        "outliers": [gpcl.remove_radius_outliers(points, 0.3, 2, as_indices=True),
                     gpcl.remove_statistical_outliers(points, 4, 1)],
        "knn": [*gpcl.knn(points, few, 3), *gpcl.knn(batch, None, 2), *index.knn(None, 2)],
        "radius_search": [*gpcl.radius_search(points, few, 0.3), *index.radius_search(few, 0.3)],
        "octree": [octree.keys(3), octree.neighbours(2), octree.counts(), octree.means(points),
                   octree.find_leaf(few), octree.find_point(few),
                   *octree.box_search(put(np.float32([[0, 0, 0, 1, 1, 1]])))],
        "segment_plane": gpcl.segment_plane(points, 0.2),
        "find_clusters": gpcl.find_clusters(points, 0.2),
        "estimate_normals": gpcl.estimate_normals(few, 6, surface=points, return_covariances=True),
        "align": [aligned.information, aligned.pivot,
                  gpcl.align(few, points, "none", guess=put(np.eye(4))).pose],
        "sampling": [samples, gpcl.farthest_point_sample(xyz, [3, 4], sizes=sizes)],
        "ball_query": gpcl.ball_query(0.4, 4, batch, batch, return_counts=True),
        "grouping": [gpcl.gather_points(points, samples),
                     gpcl.group_points(points, put(np.int64([[1, 199], [0, 0]])))],
        "detector": [*gpcl.hard_voxelize(points, *grid, 2, 9, sizes=[150, 50]),
                     *gpcl.dynamic_voxelize(batch, *grid, return_voxels=True)],
        "propagation": [*three, gpcl.three_interpolate(few, three[1], three[0]),
                        *gpcl.knn(points, None, 2, sizes=sizes)],
        "codec": [gpcl.decode(frame, "xyz", **like), gpcl.decode(frame, ["z"], **like)],
    }


def run_python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=ROOT,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def cloud(seed, *shape, dtype=np.float32):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(dtype)


def lattice(seed, *shape):
    """Points at multiples of 0.25, which gives duplicates and ties in distance; and one NaN."""
    points = np.round(cloud(seed, *shape) * 4) / 4
    points[..., 1:2, 0] = np.nan
    return points


def squared_distances(queries, points):
    d = queries[:, None, :3] - points[None, :, :3]
    return (d[..., 0] * d[..., 0] + d[..., 1] * d[..., 1]) + d[..., 2] * d[..., 2]


def ball_query(radius, nsample, xyz, centres):
    indices = np.zeros((len(centres), nsample), np.int32)
    counts = np.zeros(len(centres), np.int32)
    for row, inside in enumerate(squared_distances(centres, xyz) < np.float32(radius) ** 2):
        hits = np.flatnonzero(inside)[:nsample]
        if len(hits):
            indices[row] = hits[0]
            indices[row, : len(hits)], counts[row] = hits, len(hits)
    return indices, counts


def farthest(xyz, npoint):
    nearest = np.where(np.isfinite(xyz).all(1), np.float32(np.inf), np.float32(-1))
    samples = np.zeros(npoint, np.int32)
    for step in range(npoint):
        samples[step] = nearest.argmax()
        nearest = np.fmin(nearest, squared_distances(xyz[samples[step]][None], xyz)[0])
    return samples


def knn(points, queries, k):
    distances = squared_distances(queries, points)
    distances[np.isnan(distances)] = np.inf
    distances = np.pad(distances, ((0, 0), (0, k)), constant_values=np.inf)
    order = distances.argsort(1, kind="stable")[:, :k]
    nearest = np.take_along_axis(distances, order, 1)
    return np.where(np.isinf(nearest), -1, order).astype(np.int32), nearest


def voxels(points, leaf, origin=0):
    """(cells, inverse, counts) of finite points, in PCL's order."""
    real = points.dtype.type
    cells = np.floor(
        (points[:, :3] - np.asarray(origin, real)) * (real(1) / np.asarray(leaf, real))
    )
    cells, inverse, counts = np.unique(
        cells[:, ::-1].astype(np.int64), axis=0, return_inverse=True, return_counts=True
    )
    return cells[:, ::-1], inverse.ravel(), counts


def means(points, inverse, counts):
    sums = np.zeros((len(counts), points.shape[1]), np.longdouble)
    np.add.at(sums, inverse, points)
    return (sums / counts[:, None]).astype(points.dtype)
