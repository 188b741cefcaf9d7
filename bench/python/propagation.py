"""Feature propagation and knn() on a batch, against plain PyTorch. Needs a CUDA device.

usage: python bench/python/propagation.py KITTI_SCAN.bin
"""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

import gpcl
import numpy as np
import torch
from calls import microseconds

# The clouds, and the known and unknown points of each.
SHAPES = [(32, 256, 1024), (8, 1024, 4096), (8, 4096, 16384)]
CHANNELS, K = 128, 16


def interpolate_by_indexing(features: Any, indices: Any, weights: Any) -> Any:
    slots = indices.long().flatten(1)[:, None].expand(-1, CHANNELS, -1)
    return (features.gather(2, slots).unflatten(2, (-1, 3)) * weights[:, None]).sum(3)


def cases(known: Any, unknown: Any) -> list[tuple[Callable[[], object], Callable[[], object]]]:
    """Pairs of gpcl's call and PyTorch's."""
    weights, indices = gpcl.three_nn(unknown, known)
    features = torch.rand(len(known), CHANNELS, known.shape[1], device="cuda", requires_grad=True)
    ours, theirs = (
        functools.partial(each, features, indices, weights)
        for each in (gpcl.three_interpolate, interpolate_by_indexing)
    )
    torch.testing.assert_close(ours(), theirs())

    def nearest(k: int) -> Callable[[], object]:
        return lambda: torch.cdist(unknown, known).topk(k, largest=False)

    def backward(output: Any) -> Callable[[], object]:
        ones = torch.ones_like(output)
        return lambda: torch.autograd.grad(output, features, ones, retain_graph=True)

    return [
        (lambda: gpcl.three_nn(unknown, known), nearest(3)),
        (ours, theirs),
        (backward(ours()), backward(theirs())),
        (lambda: gpcl.knn(known, unknown, K), nearest(K)),
    ]


def main() -> None:
    scan, random = np.fromfile(sys.argv[1], np.float32).reshape(-1, 4), np.random.default_rng(0)

    def batch(clouds: int, count: int) -> Any:
        rows = [np.sort(random.choice(len(scan), count, replace=False)) for _ in range(clouds)]
        return torch.from_numpy(scan[np.stack(rows), :3]).cuda()

    print(f"| Clouds | Known | Unknown | three_nn | three_interpolate | Its gradient | knn, k {K} |")
    print("| --- | --- | --- | --: | --: | --: | --: |")
    for clouds, known, unknown in SHAPES:
        pairs = cases(batch(clouds, known), batch(clouds, unknown))
        times = [[microseconds(call, True) / 1000 for call in pair] for pair in pairs]
        cells = " | ".join(f"{ours:.3f} ({theirs / ours:.1f}x)" for ours, theirs in times)
        print(f"| {clouds} | {known:,} | {unknown:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
