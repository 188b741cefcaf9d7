"""The three nearest points and interpolation from them: PointNet++'s feature propagation."""

from __future__ import annotations

from typing import Any

from gpcl._arrays.batch import centres_shape, describe_batch
from gpcl._arrays.checks import Array, Shape, require_dtype, shape_error
from gpcl._arrays.identify import are_tensors, detached, kind_of
from gpcl._binding import c, library
from gpcl._binding.arguments import within
from gpcl._dispatch import dispatch
from gpcl._grouping import FeatureBatches, is_half
from gpcl._operators import Operator, Results

_NAMES = ("known", "unknown", "known_sizes", "unknown_sizes")


def three_nn(
    unknown: Array,
    known: Array,
    *,
    unknown_sizes: Array | None = None,
    known_sizes: Array | None = None,
) -> tuple[Array, Array]:
    """Gives (distances, indices) of the three known points nearest to each unknown one.

    float32 (B, N, 3) and (B, M, 3) give two (B, N, 3) arrays, nearest first; B may be left out.
    As in PointNet++, the distances are not squared and have no gradient. A tie goes to the lower
    index, and spare slots hold infinity and the cloud's first point.

    With both sizes, (N, 3) and (M, 3) are stacks of clouds of those sizes. An index then counts
    from the start of the stack, as in OpenPCDet.
    """
    distances, indices = dispatch(
        _THREE_NN, detached("unknown", unknown), detached("known", known), unknown_sizes,
        known_sizes,
    )
    return distances, indices


def three_interpolate(features: Array, indices: Array, weights: Array) -> Array:
    """Gives the weighted sum of three points' features, for indices such as those of three_nn().

    float32 features (B, C, M), and indices and weights (B, N, 3), give (B, C, N). Features (M, C)
    and (N, 3) give (N, C): one cloud, or a stack as in OpenPCDet. Tensors may also be float16 or
    bfloat16. The gradients, of features and weights, have the same bits on every run.
    """
    return _interpolate(features, indices, weights)  # type: ignore[no-any-return]


def _interpolate(features: Any, indices: Any, weights: Any) -> Any:
    if are_tensors(_INTERPOLATE.arrays, (features, weights, indices)):
        if is_half("weights", weights):
            weights = weights.float()
        if is_half("features", features):
            return _interpolate(features.float(), indices, weights).to(features.dtype)
    return dispatch(_INTERPOLATE, features, weights, indices)


def _three_nn_results(unknown: Any, known: Any, unknown_sizes: Any, known_sizes: Any) -> Results:
    shape = (*centres_shape(known, unknown, known_sizes, unknown_sizes, _NAMES), 3)
    return [(shape, "float32"), (shape, "int32")]


def _run_three_nn(
    unknown: Any, known: Any, unknown_sizes: Any, known_sizes: Any
) -> tuple[Any, Any]:
    kind = kind_of("unknown", unknown)
    results = _three_nn_results(unknown, known, unknown_sizes, known_sizes)
    distances, indices = (kind.empty(*each) for each in results)
    centres = describe_batch(kind, "unknown", unknown, "unknown_sizes", unknown_sizes)
    points = describe_batch(kind, "known", known, "known_sizes", known_sizes)
    workspace, _owner = kind.workspace(library.three_nn_workspace, points.clouds, points.count)
    with kind.borrow_context() as context:
        context.call(
            library.three_nn, centres, points, c.ThreeNnOptions(known_sizes is not None, workspace),
            kind.as_output(distances), kind.as_output(indices),
        )
    return distances, indices


_THREE_NN = Operator(
    "three_nn(Tensor unknown, Tensor known, Tensor? unknown_sizes, Tensor? known_sizes) -> "
    "(Tensor, Tensor)",
    _run_three_nn, _three_nn_results,
)


def _reshaped(name: str, features: Any, weights: Any, indices: Any, points: Any = None) -> Shape:
    """Checks the arrays. Gives the shape of `features` with as many points as `indices` has rows.

    With `points`, the features must have that shape already, and the result has so many instead.
    """
    require_dtype(name, features, "float32")
    require_dtype("weights", weights, "float32")
    require_dtype("indices", indices, "int32", "int64")
    if features.ndim not in (2, 3):
        raise shape_error(name, features, "(B, C, M) or (M, C)")
    is_dense = features.ndim == 3
    if indices.ndim != features.ndim or indices.shape[-1] != 3 or (
        is_dense and indices.shape[0] != features.shape[0]
    ):
        expected = f"({features.shape[0]}, N, 3)" if is_dense else f"(N, 3), as {name} are (M, C)"
        raise shape_error("indices", indices, expected)
    if tuple(weights.shape) != tuple(indices.shape):
        raise shape_error("weights", weights, f"{tuple(indices.shape)}, as indices have")
    rows = indices.shape[-2]
    if points is not None:
        if features.shape[2 if is_dense else 0] != rows:
            raise shape_error(name, features, f"(B, C, {rows}) or ({rows}, C)")
        rows = points
    return (*features.shape[:2], rows) if is_dense else (rows, features.shape[1])


def _interpolate_results(features: Any, weights: Any, indices: Any) -> Results:
    return [(_reshaped("features", features, weights, indices), "float32")]


def _run_interpolate(features: Any, weights: Any, indices: Any) -> Any:
    kind = kind_of("features", features)
    interpolated = kind.empty(_reshaped("features", features, weights, indices), "float32")
    features, weights = kind.contiguous("features", features), kind.contiguous("weights", weights)
    batches = FeatureBatches(kind, features.shape, indices, None, None)
    batches.features.data = kind.address(features)
    with kind.borrow_context() as context:
        context.call(
            library.three_interpolate, batches.features, batches.indices, kind.address(weights),
            c.GroupOptions(batches.layout), kind.as_output(interpolated),
        )
    return interpolated


# The weights come before the indices, as gpcl.torch needs of inputs with a derivative.
_INTERPOLATE = Operator(
    "three_interpolate(Tensor features, Tensor weights, Tensor indices) -> Tensor",
    _run_interpolate, _interpolate_results,
)


def _gradient_results(interpolated: Any, weights: Any, indices: Any, points: int) -> Results:
    return [(_reshaped("interpolated", interpolated, weights, indices, points), "float32")]


def _run_gradient(interpolated: Any, weights: Any, indices: Any, points: int) -> Any:
    kind = kind_of("interpolated", interpolated)
    shape = _reshaped("interpolated", interpolated, weights, indices, within("points", points, 0))
    interpolated = kind.contiguous("interpolated", interpolated)
    weights, gradient = kind.contiguous("weights", weights), kind.empty(shape, "float32")
    batches = FeatureBatches(kind, shape, indices, None, None)
    workspace, _owner = batches.gradient_workspace(kind)
    with kind.borrow_context() as context:
        context.call(
            library.interpolate_gradient, batches.features, batches.indices, kind.address(weights),
            c.GroupOptions(batches.layout, workspace), kind.address(interpolated),
            kind.as_output(gradient),
        )
    return gradient


# Called only by the derivatives in gpcl.torch.
_GRADIENT = Operator(
    "interpolate_gradient(Tensor interpolated, Tensor weights, Tensor indices, SymInt points) -> "
    "Tensor",
    _run_gradient, _gradient_results,
)
