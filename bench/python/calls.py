"""What a call from Python costs beyond the C function's own time. Needs PyTorch and a CUDA device.

CuPy and JAX are measured too if they are installed.

usage: python bench/python/calls.py [CLOUD]
"""

from __future__ import annotations

import importlib.util
import statistics
import sys
import time
from typing import Any, Callable

import gpcl
import torch
from gpcl._binding.contexts import Context

ROUNDS, CALLS = 15, 20


def microseconds(call: Callable[[], object], wait: bool) -> float:
    """The median, with a wait for the device after each call or only between rounds."""
    rounds = []
    for _ in range(ROUNDS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
            if wait:
                torch.cuda.synchronize()
        rounds.append((time.perf_counter() - start) / CALLS * 1e6)
    return statistics.median(rounds)


def inside_c(call: Callable[[], object]) -> float:
    """The median time that one call spends in the library, ctypes' conversions included."""
    plain, spent = Context.call, [0.0]

    def timed(context: Context, *arguments: Any) -> None:
        start = time.perf_counter()
        plain(context, *arguments)
        spent[-1] += time.perf_counter() - start

    Context.call = timed  # type: ignore[assignment]
    try:
        for _ in range(ROUNDS * CALLS):
            torch.cuda.synchronize()
            spent.append(0.0)
            call()
    finally:
        Context.call = plain  # type: ignore[method-assign]
    return statistics.median(spent) * 1e6


def cases(path: str) -> list[tuple[str, Callable[[], object]]]:
    host = gpcl.read_cloud(path, ["x", "y", "z", "intensity"])
    scan = torch.from_numpy(host).cuda()
    small, large = scan[None, :1024, :3].contiguous(), scan[None, :, :3].contiguous()
    few, many = small[:, ::2].contiguous(), large[:, ::29][:, :4096].contiguous()
    indices = gpcl.ball_query(0.4, 32, small, few)
    features = torch.rand(1, 16, 1024, device="cuda")
    one = host[:1]
    return [
        ("PyTorch's own x + 1", lambda: features + 1),
        ("ball_query, N 1024, M 512", lambda: gpcl.ball_query(0.4, 32, small, few)),
        ("ball_query, the scan, M 4096", lambda: gpcl.ball_query(0.4, 32, large, many)),
        ("farthest_point_sample, 32 of 1024", lambda: gpcl.farthest_point_sample(small, 32)),
        ("group_points, 16 x 512 x 32", lambda: gpcl.group_points(features, indices)),
        ("voxel_grid, the scan", lambda: gpcl.voxel_grid(scan, 0.2)),
        ("crop_box, the scan", lambda: gpcl.crop_box(scan, (-20, -10, -2), (20, 10, 3))),
        ("voxel_grid, the scan in NumPy", lambda: gpcl.voxel_grid(host, 0.2)),
        ("voxel_grid, one point in NumPy", lambda: gpcl.voxel_grid(one, 0.2)),
    ]


def dlpack_cases(path: str, name: str, module: str) -> list[tuple[str, Callable[[], object]]]:
    if not importlib.util.find_spec(module.partition(".")[0]):
        return []
    on_gpu = importlib.import_module(module).asarray
    host = gpcl.read_cloud(path, ["x", "y", "z", "intensity"])
    scan, small, few = (on_gpu(each.copy()) for each in (host, host[:1024, :3], host[:1024:2, :3]))
    return [
        (f"ball_query, N 1024, M 512 in {name}", lambda: gpcl.ball_query(0.4, 32, small, few)),
        (f"voxel_grid, the scan in {name}", lambda: gpcl.voxel_grid(scan, 0.2)),
    ]


def main() -> None:
    gpcl.warm_up()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; median microseconds")
    print("\n| Call | Until it returns | Of that, in C | Until the GPU has finished |")
    print("|---|--:|--:|--:|")
    path = sys.argv[1] if len(sys.argv) > 1 else "data/street.pcd"
    others = dlpack_cases(path, "CuPy", "cupy") + dlpack_cases(path, "JAX", "jax.numpy")
    for name, call in cases(path) + others:
        times = microseconds(call, False), inside_c(call), microseconds(call, True)
        print(f"| {name} |" + "".join(f" {each:.0f} |" for each in times), flush=True)


if __name__ == "__main__":
    main()
