"""What each differentiable operator saves, and its backward pass."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import torch


class Gradient(NamedTuple):
    """As torch.library.register_autograd() takes them."""

    save: Callable[..., None]
    backward: Callable[..., Any]


def _with_zero_row(rows: Any) -> Any:
    """So that the index -1, which stands for none, finds zeros."""
    return torch.cat([rows, rows.new_zeros((1, rows.shape[1]))])


def _save_groups(ctx: Any, inputs: Any, output: Any) -> None:
    features = inputs[0]
    ctx.points = features.shape[2 if features.ndim == 3 else 0]
    ctx.save_for_backward(*inputs[1:])


def _groups_backward(ctx: Any, of_groups: Any) -> Any:
    of_features = torch.ops.gpcl.group_gradient(of_groups, *ctx.saved_tensors, ctx.points)
    return of_features, None, None, None


def _save_scatter(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*inputs[1:4])


def _scatter_backward(ctx: Any, of_features: Any) -> Any:
    return torch.ops.gpcl.group_points(of_features, *ctx.saved_tensors), None, None, None, None


def _save_voxels(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*output[1::2])


def _voxels_backward(ctx: Any, of_outputs: Any) -> Any:
    if not ctx.saved_tensors:
        raise RuntimeError("gpcl::voxelize has a gradient only with tables=True")
    counts, inverse = ctx.saved_tensors
    shares = _with_zero_row(of_outputs[0] / counts[:, None])
    return (shares[inverse.long()], *[None] * 6)


def _distances_backward(
    points: Any, queries: Any, point_of_pair: Any, query_of_pair: Any, of_distances: Any
) -> tuple[Any, Any]:
    """Pairs are flat, and number the rows of a whole batch. A pair with the point -1 is spare."""
    asked = points if queries is None else queries
    ends = [_with_zero_row(cloud.flatten(0, -2)[:, :3]) for cloud in (points, asked)]
    found = (point_of_pair >= 0)[:, None]
    offset = torch.where(found, ends[1][query_of_pair].to(points.dtype) - ends[0][point_of_pair], 0)
    pull = 2 * torch.where(found, of_distances[:, None], 0) * offset

    def sum_by(rows: Any, terms: Any, end: Any, cloud: Any) -> Any:
        sums = torch.zeros_like(end).index_put((rows,), terms.to(end.dtype), accumulate=True)
        return torch.nn.functional.pad(sums[:-1], (0, cloud.shape[-1] - 3)).reshape(cloud.shape)

    of_points = sum_by(point_of_pair, -pull, ends[0], points)
    of_queries = sum_by(query_of_pair, pull, ends[1], asked)
    return (of_points + of_queries, None) if queries is None else (of_points, of_queries)


def _save_search(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*inputs[:2], *output[1:])


def _knn_backward(ctx: Any, of_distances: Any, *_: Any) -> Any:
    points, queries, indices = ctx.saved_tensors
    rows = indices.long()
    if points.ndim == 3:
        firsts = torch.arange(points.shape[0], device=rows.device) * points.shape[1]
        rows = torch.where(rows >= 0, rows + firsts[:, None, None], rows)
    query_of_pair = torch.arange(rows.numel(), device=rows.device) // rows.shape[-1]
    sides = _distances_backward(
        points, queries, rows.flatten(), query_of_pair, of_distances.flatten()
    )
    return (*sides, None)


def _radius_backward(ctx: Any, of_distances: Any, *_: Any) -> Any:
    points, queries, indices, counts = ctx.saved_tensors
    query_of_pair = torch.repeat_interleave(counts.long(), output_size=indices.shape[0])
    sides = _distances_backward(points, queries, indices.long(), query_of_pair, of_distances)
    return (*sides, None, None, None)


GRADIENTS = {
    "group_points": Gradient(_save_groups, _groups_backward),
    "group_gradient": Gradient(_save_scatter, _scatter_backward),
    "voxelize": Gradient(_save_voxels, _voxels_backward),
    "knn": Gradient(_save_search, _knn_backward),
    "radius_search": Gradient(_save_search, _radius_backward),
}
