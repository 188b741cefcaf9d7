"""Gathers the features of sampled and grouped points, and scatters their gradient back."""

from __future__ import annotations

from typing import Any

from gpcl import _c as c
from gpcl import _library as library
from gpcl._arguments import within
from gpcl._arrays import Array, Shape, are_tensors, dispatch, is_tensor, require_dtype, shape_error
from gpcl._batch import check_stack, count_clouds
from gpcl._place import Place, place_of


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
    are_tensors({"features": features, "indices": indices})
    if features.ndim in (2, 3) and indices.ndim != features.ndim - 1:
        raise shape_error("indices", indices, "(B, M)" if features.ndim == 3 else "(M,)")
    return _group(features, indices[..., None], None, None)[..., 0]  # type: ignore[no-any-return]


def _group(features: Any, indices: Any, sizes: Any, new_sizes: Any) -> Any:
    # Mixed precision. The round trip through float32 is exact, and the gradient is summed in it.
    is_half = is_tensor("features", features) and features.element_size() == 2
    if is_half and features.is_floating_point():
        return _group(features.float(), indices, sizes, new_sizes).to(features.dtype)
    arrays = {"features": features, "indices": indices, "sizes": sizes, "new_sizes": new_sizes}
    return dispatch("group_points", run_group_points, arrays)


def _check_indices(indices: Any, sizes: Any, new_sizes: Any) -> None:
    check_stack(sizes, new_sizes)
    require_dtype("indices", indices, "int32", "int64")
    if sizes is not None and indices.ndim != 2:
        raise shape_error("indices", indices, "(M, S) in a stacked batch")


def groups_shape(features: Any, indices: Any, sizes: Any, new_sizes: Any) -> Shape:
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


def features_shape(groups: Any, indices: Any, sizes: Any, new_sizes: Any, points: int) -> Shape:
    """`points` is the features' N."""
    require_dtype("groups", groups, "float32")
    _check_indices(indices, sizes, new_sizes)
    if groups.ndim not in (3, 4) or (groups.shape[0], *groups.shape[2:]) != tuple(indices.shape):
        raise shape_error("groups", groups, f"{tuple(indices.shape)} with C as a second axis")
    channels = groups.shape[1]
    return (groups.shape[0], channels, points) if groups.ndim == 4 else (points, channels)


class _Sides:
    """The two batches of a grouping, for features of the shape `shape`."""

    def __init__(self, place: Place, shape: Shape, indices: Any, sizes: Any, new_sizes: Any):
        self._held = indices, sizes, new_sizes = (
            place.dense_integers("indices", indices), place.dense_integers("sizes", sizes),
            place.dense_integers("new_sizes", new_sizes),
        )
        clouds, dense = count_clouds(indices, sizes), len(shape) == 3
        self.layout = c.CHANNELS_FIRST if dense else c.POINTS_FIRST
        self.features = c.Batch(
            None, clouds * shape[2] if dense else shape[0], shape[1], clouds,
            None if sizes is None else place.address(sizes), place.memory,
        )
        self.indices = c.Batch(
            place.address(indices), clouds * indices.shape[1] if dense else indices.shape[0],
            indices.shape[-1], clouds, None if sizes is None else place.address(new_sizes),
            place.memory,
        )


def run_group_points(features: Any, indices: Any, sizes: Any, new_sizes: Any) -> Any:
    place = place_of("features", features)
    groups = place.empty(groups_shape(features, indices, sizes, new_sizes), "float32")
    features = place.dense("features", features)
    sides = _Sides(place, features.shape, indices, sizes, new_sizes)
    sides.features.data = place.address(features)
    workspace, _held = place.workspace(library.group_features_workspace, sides.features.clouds)
    with place.borrow() as context:
        context.call(
            library.group_features, sides.features, sides.indices,
            c.GroupOptions(sides.layout, workspace), place.room(groups),
        )
    return groups


def run_group_gradient(groups: Any, indices: Any, sizes: Any, new_sizes: Any, points: int) -> Any:
    place = place_of("groups", groups)
    shape = features_shape(groups, indices, sizes, new_sizes, within("points", points, 0))
    groups, of_features = place.dense("groups", groups), place.empty(shape, "float32")
    sides = _Sides(place, shape, indices, sizes, new_sizes)
    workspace, _held = place.workspace(
        library.group_gradient_workspace, sides.features.clouds, sides.features.count,
        place.count(indices), shape[1],
    )
    with place.borrow() as context:
        context.call(
            library.group_gradient, sides.features, sides.indices,
            c.GroupOptions(sides.layout, workspace), place.address(groups), place.room(of_features),
        )
    return of_features
