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


# Interpolation and its gradient are each linear in the features and in the weights.


def _of_weights(features: Any, interpolated: Any, indices: Any) -> Any:
    """For each slot, the dot product of its point's features and its centre's `interpolated`."""
    groups = torch.ops.gpcl.group_points(features, indices, None, None)
    return (groups * interpolated[..., None]).sum(1)


def _save_interpolation(ctx: Any, inputs: Any, output: Any) -> None:
    first, weights, indices = inputs[:3]
    ctx.points = first.shape[2 if first.ndim == 3 else 0]
    # The weights seldom need a gradient, and nothing else needs the features to be kept.
    ctx.save_for_backward(first if weights.requires_grad else None, weights, indices)


def _interpolation_backward(ctx: Any, of_interpolated: Any) -> Any:
    features, weights, indices = ctx.saved_tensors
    of_features = of_weights = None
    if ctx.needs_input_grad[0]:
        transpose = torch.ops.gpcl.interpolate_gradient
        of_features = transpose(of_interpolated, weights, indices, ctx.points)
    if features is not None:
        of_weights = _of_weights(features, of_interpolated, indices)
    return of_features, of_weights, None


def _interpolate_gradient_backward(ctx: Any, of_features: Any) -> Any:
    interpolated, weights, indices = ctx.saved_tensors
    of_weights = None if interpolated is None else _of_weights(of_features, interpolated, indices)
    return torch.ops.gpcl.three_interpolate(of_features, weights, indices), of_weights, None, None


def _bilinear(name: str, backward: Callable[..., Any]) -> Derivatives:
    """The derivatives of an operator(features, weights, indices, *settings)."""

    def tangent(inputs: Any, output: Any, of_features: Any, of_weights: Any) -> Any:
        operator, (features, weights, *rest) = getattr(torch.ops.gpcl, name), inputs
        return operator(of_features, weights, *rest) + operator(features, of_weights, *rest)

    return Derivatives(2, _save_interpolation, backward, tangent)


def _save_slots(ctx: Any, inputs: Any, output: Any) -> None:
    ctx.shape = inputs[0].shape
    ctx.save_for_backward(*output[2:])  # the counts, and each point's slot if that was asked for


def _slots_backward(ctx: Any, of_voxels: Any, *_: Any) -> Any:
    if len(ctx.saved_tensors) < 2:
        raise RuntimeError("gpcl::hard_voxelize has a gradient only with with_slots=True")
    counts, slots = ctx.saved_tensors
    # torch.compile must get the number of voxels from a tensor of the forward pass.
    rows = of_voxels.reshape(counts.shape[0] * of_voxels.shape[1], of_voxels.shape[2])
    return (_take_rows(rows, slots.long()).reshape(ctx.shape), *[None] * 6)


def _slots_tangent(inputs: Any, output: Any, of_points: Any) -> Any:
    voxels, _, _, slots = output if inputs[-1] else torch.ops.gpcl.hard_voxelize(*inputs[:-1], True)
    rows = _sum_rows(of_points.flatten(0, -2), slots.long(), voxels.shape[0] * voxels.shape[1])
    return rows.reshape(voxels.shape)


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


def _pairs_in_clouds(indices: Any, firsts: Any) -> _Pairs:
    """`firsts` is the first point of each query's cloud."""
    rows = torch.where(indices >= 0, indices.long() + firsts, -1)
    return _Pairs(rows.flatten(), torch.arange(rows.numel(), device=rows.device) // rows.shape[-1])


def _knn_pairs(points: Any, indices: Any) -> _Pairs:
    if points.ndim == 2:
        return _pairs_in_clouds(indices, 0)
    firsts = torch.arange(points.shape[0], device=indices.device) * points.shape[1]
    return _pairs_in_clouds(indices, firsts[:, None, None])


def _stacked_pairs(points: Any, sizes: Any, query_sizes: Any, indices: Any) -> _Pairs:
    repeats = (sizes if query_sizes is None else query_sizes).long()
    firsts = (sizes.cumsum(0) - sizes).repeat_interleave(repeats, output_size=indices.shape[0])
    return _pairs_in_clouds(indices, firsts[:, None])


def _radius_pairs(points: Any, indices: Any, counts: Any) -> _Pairs:
    queries = torch.repeat_interleave(counts.long(), output_size=indices.shape[0])
    return _Pairs(indices.long(), queries)


def _sum_by_point(cloud: Any, of_pairs: Any, rows: Any) -> Any:
    """Adds up the pairs' gradients by position, into a gradient of the cloud's shape."""
    sums = _sum_rows(of_pairs.to(cloud.dtype), rows, cloud.flatten(0, -2).shape[0])
    return torch.nn.functional.pad(sums, (0, cloud.shape[-1] - 3)).reshape(cloud.shape)


def _search(pairs_of: Callable[..., _Pairs], setting_count: int, arrays: int = 2) -> Derivatives:
    """The derivatives of the squared distances, for an operator(points, queries, *settings).

    `pairs_of` takes the points, the settings among the first `arrays` inputs, and later outputs.
    """

    def save(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(*inputs[:arrays], *output[1:])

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
        pairs = pairs_of(inputs[0], *inputs[2:arrays], *output[1:])
        products = pairs.offsets(*inputs[:2]) * pairs.offsets(*tangents)
        return 2 * products.sum(1).reshape(output[0].shape)

    return Derivatives(2, save, backward, tangent)


DERIVATIVES = {
    "group_points": Derivatives(1, _save_groups, _groups_backward, _groups_tangent),
    "group_gradient": Derivatives(1, _save_gradient, _gradient_backward, _gradient_tangent),
    "three_interpolate": _bilinear("three_interpolate", _interpolation_backward),
    "interpolate_gradient": _bilinear("interpolate_gradient", _interpolate_gradient_backward),
    "hard_voxelize": Derivatives(1, _save_slots, _slots_backward, _slots_tangent),
    "voxelize": Derivatives(1, _save_voxels, _voxels_backward, _voxels_tangent),
    "knn": _search(_knn_pairs, setting_count=1),
    "stacked_knn": _search(_stacked_pairs, setting_count=3, arrays=4),
    "radius_search": _search(_radius_pairs, setting_count=3),
}
