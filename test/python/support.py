"""Clouds, kinds of array, and brute force in NumPy."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import gpcl
import numpy as np
import pytest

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


class Kind:
    """NumPy arrays, or tensors on `device`."""

    def __init__(self, device):
        self.device = device
        self.torch = device and need_torch(device)

    def put(self, array):
        return self.torch.from_numpy(np.array(array)).to(self.device) if self.torch else array

    def get(self, array):
        if not self.torch:
            assert type(array) is np.ndarray
            return array
        assert array.device.type == self.device
        return array.detach().cpu().numpy()

    def check(self, actual, expected, dtype=None):
        actual = self.get(actual)
        assert (actual.shape, actual.dtype) == (expected.shape, dtype or expected.dtype)
        np.testing.assert_array_equal(actual, expected)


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
