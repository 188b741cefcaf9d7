"""The derivatives of each operator that has any, for the backward pass and for forward mode."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple

import torch


class Derivatives(NamedTuple):
    """The derivatives of an operator's first output with respect to its first `inputs` inputs.

    `save(ctx, inputs, output)` and `backward(ctx, *of_outputs)` are a torch.autograd.Function's.
    `tangent(inputs, output, *tangents)` gets a tangent for each of those inputs that is not None.

    Below, `of_x` is the gradient or the tangent of x.
    """

    inputs: int
    save: Callable[..., None]
    backward: Callable[..., Any]
    tangent: Callable[..., Any]


def _take_rows(rows: Any, indices: Any) -> Any:
    """Gathers rows. The index -1 gives a row of zeros."""
    return torch.cat([rows, rows.new_zeros((1, rows.shape[1]))])[indices]


def _sum_rows(terms: Any, indices: Any, count: int) -> Any:
    """Row i is the sum of the terms whose index is i. Those with -1 are left out."""
    sums = terms.new_zeros((count + 1, terms.shape[1]))
    return sums.index_put((indices,), terms, accumulate=True)[:-1]


# Grouping and its gradient are linear, and each is the other's transpose.


def _save_groups(ctx: Any, inputs: Any, output: Any) -> None:
    features = inputs[0]
    ctx.points = features.shape[2 if features.ndim == 3 else 0]
    ctx.save_for_backward(*inputs[1:])


def _groups_backward(ctx: Any, of_groups: Any) -> Any:
    of_features = torch.ops.gpcl.group_gradient(of_groups, *ctx.saved_tensors, ctx.points)
    return of_features, None, None, None


def _groups_tangent(inputs: Any, output: Any, of_features: Any) -> Any:
    return torch.ops.gpcl.group_points(of_features, *inputs[1:])


def _save_gradient(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*inputs[1:4])


def _gradient_backward(ctx: Any, of_features: Any) -> Any:
    return torch.ops.gpcl.group_points(of_features, *ctx.saved_tensors), None, None, None, None


def _gradient_tangent(inputs: Any, output: Any, of_groups: Any) -> Any:
    return torch.ops.gpcl.group_gradient(of_groups, *inputs[1:])


def _save_voxels(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.save_for_backward(*output[1::2])  # the counts and the inverse, if there are tables


def _voxels_backward(ctx: Any, of_voxels: Any, *_: Any) -> Any:
    if not ctx.saved_tensors:
        raise RuntimeError("gpcl::voxelize has a gradient only with tables=True")
    counts, inverse = ctx.saved_tensors
    return (_take_rows(of_voxels / counts[:, None], inverse.long()), *[None] * 6)


def _voxels_tangent(inputs: Any, output: Any, of_points: Any) -> Any:
    _, counts, _, inverse = output if inputs[-1] else torch.ops.gpcl.voxelize(*inputs[:-1], True)
    return _sum_rows(of_points, inverse.long(), counts.shape[0]) / counts[:, None]


class _Pairs(NamedTuple):
    """The point and the query of each slot in a search's result, as rows of the flattened batch.

    An unused slot has the point -1.
    """

    point: Any
    query: Any

    def offsets(self, points: Any, queries: Any = None) -> Any:
        """The vector from each point to its query; zero for an unused slot."""
        queries = points if queries is None else queries
        ends = [
            _take_rows(cloud.flatten(0, -2)[:, :3], rows).to(points.dtype)
            for cloud, rows in ((points, self.point), (queries, self.query))
        ]
        return self.zero_unused(ends[1] - ends[0])

    def zero_unused(self, rows: Any) -> Any:
        return torch.where((self.point >= 0)[:, None], rows, 0)


def _knn_pairs(points: Any, indices: Any) -> _Pairs:
    rows = indices.long()
    if points.ndim == 3:
        firsts = torch.arange(points.shape[0], device=rows.device) * points.shape[1]
        rows = torch.where(rows >= 0, rows + firsts[:, None, None], rows)
    return _Pairs(rows.flatten(), torch.arange(rows.numel(), device=rows.device) // rows.shape[-1])


def _radius_pairs(points: Any, indices: Any, counts: Any) -> _Pairs:
    queries = torch.repeat_interleave(counts.long(), output_size=indices.shape[0])
    return _Pairs(indices.long(), queries)


def _sum_by_point(cloud: Any, of_pairs: Any, rows: Any) -> Any:
    """Adds up the pairs' gradients by position, into a gradient of the cloud's shape."""
    sums = _sum_rows(of_pairs.to(cloud.dtype), rows, cloud.flatten(0, -2).shape[0])
    return torch.nn.functional.pad(sums, (0, cloud.shape[-1] - 3)).reshape(cloud.shape)


def _search(pairs_of: Callable[..., _Pairs], setting_count: int) -> Derivatives:
    """The derivatives of the squared distances, for an operator(points, queries, *settings)."""

    def save(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(*inputs[:2], *output[1:])

    def backward(ctx: Any, of_distances: Any, *_: Any) -> Any:
        points, queries, *found = ctx.saved_tensors
        pairs = pairs_of(points, *found)
        weights = 2 * pairs.zero_unused(of_distances.flatten()[:, None])
        of_pairs = weights * pairs.offsets(points, queries)
        of_points = _sum_by_point(points, -of_pairs, pairs.point)
        of_queries = _sum_by_point(points if queries is None else queries, of_pairs, pairs.query)
        if queries is None:
            of_points, of_queries = of_points + of_queries, None
        return (of_points, of_queries, *[None] * setting_count)

    def tangent(inputs: Any, output: Any, *tangents: Any) -> Any:
        pairs = pairs_of(inputs[0], *output[1:])
        products = pairs.offsets(*inputs[:2]) * pairs.offsets(*tangents)
        return 2 * products.sum(1).reshape(output[0].shape)

    return Derivatives(2, save, backward, tangent)


DERIVATIVES = {
    "group_points": Derivatives(1, _save_groups, _groups_backward, _groups_tangent),
    "group_gradient": Derivatives(1, _save_gradient, _gradient_backward, _gradient_tangent),
    "voxelize": Derivatives(1, _save_voxels, _voxels_backward, _voxels_tangent),
    "knn": _search(_knn_pairs, setting_count=1),
    "radius_search": _search(_radius_pairs, setting_count=3),
}
