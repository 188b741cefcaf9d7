"""Exact nearest and radius search."""

from __future__ import annotations

from typing import Any, Sequence

from gpcl._arrays.batch import as_sizes, check_stack, describe_batch
from gpcl._arrays.checks import Array, Shape, require_dtype, shape_error
from gpcl._arrays.cloud import CloudView, check_points, is_structured, warn_if_transposed
from gpcl._arrays.identify import kind_of
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c, library
from gpcl._binding.arguments import integer, within
from gpcl._binding.contexts import Context
from gpcl._dispatch import dispatch
from gpcl._operators import UNKNOWN, Operator, Results
from gpcl._tree import Functions, Searcher, Tree, radius_options, radius_settings

_INDEX = Functions(
    library.index_build, library.index_destroy, library.describe_index, library.nearest_search,
    library.radius_search,
)


def knn(
    points: Array,
    queries: Array | None,
    k: int,
    *,
    sizes: Array | Sequence[int] | None = None,
    query_sizes: Array | Sequence[int] | None = None,
) -> tuple[Array, Array]:
    """Gives (indices, squared_distances) of each query's `k` nearest points, nearest first.

    Points (N, C) and queries (M, C') give two (M, k) arrays; so do batches, with B in front of
    each shape. The first three columns count. With None, the points are their own queries, which
    is fastest. A tie goes to the lower index, and spare slots hold -1 and infinity.

    With `sizes` and `query_sizes`, (N, C) and (M, C') are stacks of clouds of those sizes. An index
    counts from the first point of its own cloud. With no queries, give only `sizes`.
    """
    k = integer("k", k)
    if sizes is None and query_sizes is None:
        squared_distances, indices = dispatch(_KNN, points, queries, k)
    else:
        stack = as_sizes("sizes", sizes, points), as_sizes("query_sizes", query_sizes, points)
        squared_distances, indices = dispatch(_STACKED_KNN, points, queries, *stack, k)
    return indices, squared_distances


def radius_search(
    points: Array,
    queries: Array | None,
    radius: float,
    *,
    max_neighbours: int | None = None,
    strict: bool = False,
) -> tuple[Array, Array, Array]:
    """Gives (indices, squared_distances, counts) of the points within `radius` of each query.

    The first two are flat: the `counts[0]` neighbours of the first query, nearest first, then
    those of the next. `strict` leaves out points at exactly the radius, as PCL does.
    """
    squared_distances, indices, counts = dispatch(
        _RADIUS_SEARCH, points, queries, *radius_settings(radius, max_neighbours, strict)
    )
    return indices, squared_distances, counts


class NeighbourIndex(Tree[Array]):
    """A search tree over a copy of the points' positions: built once, searched many times.

    Queries must be of the points' kind, and on their device. Results carry no gradient, and
    torch.compile does not trace a search: knn() and radius_search() do both.
    """

    def __init__(self, points: Array) -> None:
        super().__init__("index", _INDEX, points)


def _views(kind: ArrayKind, points: Any, queries: Any) -> tuple[CloudView, CloudView | None]:
    view = CloudView(kind, "points", points)
    return view, None if queries is None else CloudView(kind, "queries", queries)


def _count_queries(points: Any, queries: Any) -> Any:
    check_points("points", points)
    if queries is None:
        return points.shape[0]
    check_points("queries", queries)
    return queries.shape[0]


def _build_scratch_index(context: Context, kind: ArrayKind, points: CloudView) -> Searcher:
    context.call(library.index_build, points.cloud, context.scratch_index)
    return Searcher(_INDEX, context.scratch_index, context, kind)


def _search_batch(
    points: Any, queries: Any, sizes: Any, query_sizes: Any, shape: Shape
) -> tuple[Any, Any]:
    """Gives (squared_distances, indices) of that shape, for a batch that has been checked."""
    kind = kind_of("points", points)
    options = c.BatchSearchOptions(within("k", shape[-1], 1), kind.itemsize(points) == 8)
    warn_if_transposed("points", *points.shape[-2:])
    batch, query_batch = describe_batch(kind, "points", points, "sizes", sizes), None
    if queries is not None:
        warn_if_transposed("queries", *queries.shape[-2:])
        query_batch = describe_batch(kind, "queries", queries, "query_sizes", query_sizes)
        options.float64_queries = kind.itemsize(queries) == 8
    squared_distances, indices = kind.empty(shape, points.dtype), kind.empty(shape, "int32")
    with kind.borrow_context() as context:
        context.call(
            library.batch_search, batch, query_batch, options, kind.as_output(indices),
            kind.as_output(squared_distances),
        )
    return squared_distances, indices


def _dense_knn_shape(points: Any, queries: Any, k: int) -> Shape:
    queries = points if queries is None else queries
    if queries.ndim != 3 or queries.shape[0] != points.shape[0]:
        raise shape_error("queries", queries, f"({points.shape[0]}, M, 3), as points are a batch")
    for name, batch in (("points", points), ("queries", queries)):
        require_dtype(name, batch, "float32", "float64")
        if batch.shape[2] < 3:
            raise shape_error(name, batch, "(B, N, 3), or more columns after x, y and z")
    return points.shape[0], queries.shape[1], k


def _knn_results(points: Any, queries: Any, k: int) -> Results:
    if points.ndim == 3:
        shape = _dense_knn_shape(points, queries, k)
    else:
        shape = (_count_queries(points, queries), k)
    return [(shape, points.dtype), (shape, "int32")]


def _run_knn(points: Any, queries: Any, k: int) -> tuple[Any, Any]:
    """Gives the distances first, like torch.topk(): torch.library.opcheck() needs that order."""
    kind, k = kind_of("points", points), within("k", k, 1)
    if points.ndim == 3 and not is_structured(points):
        return _search_batch(points, queries, None, None, _dense_knn_shape(points, queries, k))
    view, query_view = _views(kind, points, queries)
    with kind.borrow_context() as context:
        index = _build_scratch_index(context, kind, view)
        indices, squared_distances = index.nearest(query_view, k)
    return squared_distances, indices


_KNN = Operator(
    "knn(Tensor points, Tensor? queries, SymInt k) -> (Tensor, Tensor)",
    _run_knn, _knn_results, waits=True,
)


def _stacked_knn_shape(points: Any, queries: Any, sizes: Any, query_sizes: Any, k: int) -> Shape:
    if queries is None and query_sizes is not None:
        raise ValueError("query_sizes are given, but no queries")
    check_stack(sizes, sizes if queries is None else query_sizes, ("sizes", "query_sizes"))
    return _count_queries(points, queries), k


def _stacked_knn_results(points: Any, *rest: Any) -> Results:
    shape = _stacked_knn_shape(points, *rest)
    return [(shape, points.dtype), (shape, "int32")]


def _run_stacked_knn(
    points: Any, queries: Any, sizes: Any, query_sizes: Any, k: int
) -> tuple[Any, Any]:
    shape = _stacked_knn_shape(points, queries, sizes, query_sizes, k)
    return _search_batch(points, queries, sizes, query_sizes, shape)


_STACKED_KNN = Operator(
    "stacked_knn(Tensor points, Tensor? queries, Tensor? sizes, Tensor? query_sizes, SymInt k) -> "
    "(Tensor, Tensor)",
    _run_stacked_knn, _stacked_knn_results, waits=True,
)


def _radius_search_results(points: Any, queries: Any, *_: Any) -> Results:
    counts = ((_count_queries(points, queries),), "int32")
    return [((UNKNOWN,), points.dtype), ((UNKNOWN,), "int32"), counts]


def _run_radius_search(
    points: Any, queries: Any, radius: float, max_neighbours: int, strict: bool
) -> tuple[Any, Any, Any]:
    kind, options = kind_of("points", points), radius_options(radius, max_neighbours, strict)
    view, query_view = _views(kind, points, queries)
    with kind.borrow_context() as context:
        index = _build_scratch_index(context, kind, view)
        indices, squared_distances, counts = index.in_radius(query_view, options)
    return squared_distances, indices, counts


_RADIUS_SEARCH = Operator(
    "radius_search(Tensor points, Tensor? queries, float radius, SymInt max_neighbours, "
    "bool strict) -> (Tensor, Tensor, Tensor)",
    _run_radius_search, _radius_search_results, unknown_length=True,
)
