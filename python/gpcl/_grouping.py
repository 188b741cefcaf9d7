"""Gathers the features of sampled and grouped points, and scatters their gradient back."""

from __future__ import annotations

from typing import Any

from gpcl._arrays.batch import check_stack, count_clouds
from gpcl._arrays.checks import Array, Shape, require_dtype, shape_error
from gpcl._arrays.identify import are_tensors, exchange, is_tensor, kind_of
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c, library
from gpcl._binding.arguments import within
from gpcl._dispatch import dispatch
from gpcl._operators import Operator, Results


def group_points(
    features: Array,
    indices: Array,
    *,
    sizes: Array | None = None,
    new_sizes: Array | None = None,
) -> Array:
    """Gives the features of each slot's point, for indices such as those of ball_query().

    float32 features (B, C, N) and indices (B, M, S) give (B, C, M, S). Features (N, C) and indices
    (M, S) give (M, C, S): one cloud, or with `sizes` and `new_sizes` a stack, as in OpenPCDet.
    Tensors may also be float16 or bfloat16. The gradient has the same bits on every run.
    """
    return _group(features, indices, sizes, new_sizes)  # type: ignore[no-any-return]


def gather_points(features: Array, indices: Array) -> Array:
    """Gives the features of single points, for indices such as those of farthest_point_sample().

    Features (B, C, N) and indices (B, M) give (B, C, M). (N, C) and (M,) give (M, C).
    """
    if are_tensors(_GROUP.arrays, (features, indices)):
        return _gather(features, indices)  # type: ignore[no-any-return]
    return exchange(_gather, _GROUP.arrays, features, indices)  # type: ignore[no-any-return]


def _gather(features: Any, indices: Any) -> Any:
    if features.ndim in (2, 3) and indices.ndim != features.ndim - 1:
        raise shape_error("indices", indices, "(B, M)" if features.ndim == 3 else "(M,)")
    groups = _group(features, indices.reshape((*indices.shape, 1)), None, None)
    return groups.reshape(groups.shape[:-1])


def is_half(name: str, array: Any) -> bool:
    """True for a tensor of float16 or bfloat16."""
    return bool(is_tensor(name, array) and array.element_size() == 2 and array.is_floating_point())


def _group(features: Any, indices: Any, sizes: Any, new_sizes: Any) -> Any:
    # float16 and bfloat16 are grouped as float32. That changes no value, and the gradient is then
    # summed in float32.
    if is_half("features", features):
        return _group(features.float(), indices, sizes, new_sizes).to(features.dtype)
    return dispatch(_GROUP, features, indices, sizes, new_sizes)


def _check_indices(indices: Any, sizes: Any, new_sizes: Any) -> None:
    check_stack(sizes, new_sizes)
    require_dtype("indices", indices, "int32", "int64")
    if sizes is not None and indices.ndim != 2:
        raise shape_error("indices", indices, "(M, S) in a stacked batch")


def _groups_shape(features: Any, indices: Any, sizes: Any, new_sizes: Any) -> Shape:
    require_dtype("features", features, "float32")
    _check_indices(indices, sizes, new_sizes)
    if features.ndim == 2:
        if indices.ndim != 2:
            raise shape_error("indices", indices, "(M, S), as features are (N, C)")
        return indices.shape[0], features.shape[1], indices.shape[1]
    if features.ndim != 3 or sizes is not None:
        expected = "(B, C, N) or (N, C)" if sizes is None else "(N, C) in a stacked batch"
        raise shape_error("features", features, expected)
    if indices.ndim != 3 or indices.shape[0] != features.shape[0]:
        raise shape_error("indices", indices, f"({features.shape[0]}, M, S)")
    return features.shape[0], features.shape[1], indices.shape[1], indices.shape[2]


def _features_shape(groups: Any, indices: Any, sizes: Any, new_sizes: Any, points: int) -> Shape:
    """`points` is N, the number of points that have features."""
    require_dtype("groups", groups, "float32")
    _check_indices(indices, sizes, new_sizes)
    if groups.ndim not in (3, 4) or (groups.shape[0], *groups.shape[2:]) != tuple(indices.shape):
        raise shape_error("groups", groups, f"{tuple(indices.shape)} with C as a second axis")
    channels = groups.shape[1]
    return (groups.shape[0], channels, points) if groups.ndim == 4 else (points, channels)


class FeatureBatches:
    """The features, of the shape `shape`, and the indices as two gpcl_batches."""

    def __init__(self, kind: ArrayKind, shape: Shape, indices: Any, sizes: Any, new_sizes: Any):
        self._keep_alive = indices, sizes, new_sizes = (
            kind.contiguous_int32("indices", indices), kind.contiguous_int32("sizes", sizes),
            kind.contiguous_int32("new_sizes", new_sizes),
        )
        clouds, dense = count_clouds(indices, sizes), len(shape) == 3
        self.layout = c.CHANNELS_FIRST if dense else c.POINTS_FIRST
        self.features = c.Batch(
            None, clouds * shape[2] if dense else shape[0], shape[1], clouds,
            None if sizes is None else kind.address(sizes), kind.memory,
        )
        self.indices = c.Batch(
            kind.address(indices), clouds * indices.shape[1] if dense else indices.shape[0],
            indices.shape[-1], clouds, None if sizes is None else kind.address(new_sizes),
            kind.memory,
        )

    def gradient_workspace(self, kind: ArrayKind) -> tuple[c.Workspace, object]:
        features, slots = self.features, self.indices.count * self.indices.width
        return kind.workspace(
            library.group_gradient_workspace, features.clouds, features.count, slots, features.width
        )


def _group_results(features: Any, *rest: Any) -> Results:
    return [(_groups_shape(features, *rest), "float32")]


def _run_group(features: Any, indices: Any, sizes: Any, new_sizes: Any) -> Any:
    kind = kind_of("features", features)
    groups = kind.empty(_groups_shape(features, indices, sizes, new_sizes), "float32")
    features = kind.contiguous("features", features)
    batches = FeatureBatches(kind, features.shape, indices, sizes, new_sizes)
    batches.features.data = kind.address(features)
    workspace, _owner = kind.workspace(library.group_features_workspace, batches.features.clouds)
    with kind.borrow_context() as context:
        context.call(
            library.group_features, batches.features, batches.indices,
            c.GroupOptions(batches.layout, workspace), kind.as_output(groups),
        )
    return groups


_GROUP = Operator(
    "group_points(Tensor features, Tensor indices, Tensor? sizes, Tensor? new_sizes) -> Tensor",
    _run_group, _group_results,
)


def _gradient_results(groups: Any, *rest: Any) -> Results:
    return [(_features_shape(groups, *rest), "float32")]


def _run_gradient(groups: Any, indices: Any, sizes: Any, new_sizes: Any, points: int) -> Any:
    kind = kind_of("groups", groups)
    shape = _features_shape(groups, indices, sizes, new_sizes, within("points", points, 0))
    groups, gradient = kind.contiguous("groups", groups), kind.empty(shape, "float32")
    batches = FeatureBatches(kind, shape, indices, sizes, new_sizes)
    workspace, _owner = batches.gradient_workspace(kind)
    with kind.borrow_context() as context:
        context.call(
            library.group_gradient, batches.features, batches.indices,
            c.GroupOptions(batches.layout, workspace), kind.address(groups),
            kind.as_output(gradient),
        )
    return gradient


# Called only by the derivatives in gpcl.torch.
_GRADIENT = Operator(
    "group_gradient(Tensor groups, Tensor indices, Tensor? sizes, Tensor? new_sizes, "
    "SymInt points) -> Tensor",
    _run_gradient, _gradient_results,
)
