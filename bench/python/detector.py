"""hard_voxelize() against spconv's voxel generator for the CPU, which must be installed.

usage: python bench/python/detector.py KITTI_SCAN.bin
"""

from __future__ import annotations

import functools
import statistics
import sys
import time
from typing import Any, Callable

import gpcl
import numpy as np
import torch
from cumm import tensorview
from spconv.utils import Point2VoxelCPU3d

# OpenPCDet's KITTI settings for testing: voxel size, range, points a voxel, and voxels.
SETTINGS = {
    "SECOND": ([0.05, 0.05, 0.1], [0, -40, -3, 70.4, 40, 1], 5, 40000),
    "PointPillars": ([0.16, 0.16, 4], [0, -39.68, -3, 69.12, 39.68, 1], 32, 40000),
}
WARM_UP, CALLS = 20, 100


def microseconds(call: Callable[[], object], on_device: bool) -> float:
    """The median. On the device, each call is timed until the GPU has finished."""
    times = []
    for _ in range(WARM_UP + CALLS):
        start = time.perf_counter()
        call()
        if on_device:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[WARM_UP:]) * 1e6


def with_spconv(generator: Any, scan: Any) -> list[Any]:
    """As OpenPCDet calls it: numpy() copies the results out of the generator's own arrays."""
    return [each.numpy() for each in generator.point_to_voxel(tensorview.from_numpy(scan))]


def measure(
    scan: Any, size: Any, bounds: Any, max_points: int, max_voxels: int
) -> dict[str, float]:
    generator = Point2VoxelCPU3d(size, bounds, scan.shape[1], max_voxels, max_points)
    expected = with_spconv(generator, scan)
    times = {"spconv, one CPU thread": microseconds(lambda: with_spconv(generator, scan), False)}

    def add(name: str, points: Any, **options: Any) -> None:
        gpcl.configure(**options)
        call = functools.partial(gpcl.hard_voxelize, points, size, bounds, max_points, max_voxels)
        for actual, wanted in zip(call(), expected):
            assert np.array_equal(torch.as_tensor(actual).cpu().numpy(), wanted), name
        times[name] = microseconds(call, torch.is_tensor(points))

    add("gpcl, one CPU thread", scan, backend="cpu", threads=1)
    usable = {each.backend for each in gpcl.devices() if each.usable}
    if "opencl" in usable:
        add("gpcl, NumPy through OpenCL", scan, backend="opencl")
    if "cuda" in usable and torch.cuda.is_available():
        tensor = torch.from_numpy(scan).cuda()
        add("gpcl, NumPy through CUDA", scan, backend="cuda")
        add("gpcl, a CUDA tensor", tensor)
    return times


def main() -> None:
    torch.optim.SGD([torch.zeros(1)])  # loads the parts of PyTorch that any training loop has
    scan = np.fromfile(sys.argv[1], np.float32).reshape(-1, 4)
    print(f"{len(scan):,} points, PyTorch {torch.__version__}; median microseconds")
    shuffled = np.random.default_rng(0).permutation(scan)
    for order, points in [("As scanned", scan), ("Shuffled, as for training", shuffled)]:
        columns = [measure(points, *each) for each in SETTINGS.values()]
        print(f"\n| {order} | {' | '.join(SETTINGS)} |\n|---|--:|--:|")
        baseline, *others = columns[0]
        print(f"| {baseline} |" + "".join(f" {each[baseline]:,.0f} |" for each in columns))
        for name in others:
            cells = [f"{each[name]:,.0f} ({each[baseline] / each[name]:.1f}x)" for each in columns]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
