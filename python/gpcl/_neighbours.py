"""Exact nearest and radius search."""

from __future__ import annotations

from typing import Any

from gpcl import _library as library
from gpcl._arguments import integer, within
from gpcl._arrays import Array, Shape, dispatch, require_dtype, shape_error
from gpcl._cloud import CloudView, is_structured
from gpcl._context import Context
from gpcl._place import Place, place_of
from gpcl._tree import Functions, Searcher, Tree, radius_options, radius_settings

_INDEX = Functions(
    library.index_build, library.index_destroy, library.describe_index, library.nearest_search,
    library.radius_search,
)


def knn(points: Array, queries: Array | None, k: int) -> tuple[Array, Array]:
    """Gives (indices, squared_distances) of each query's `k` nearest points, nearest first.

    Points (N, C) and queries (M, C') give two (M, k) arrays; so do batches, with B in front of
    each shape. The first three columns count. With None, the points are their own queries, which
    is fastest. A tie goes to the lower index, and spare slots hold -1 and infinity.
    """
    squared_distances, indices = dispatch(
        "knn", run_knn, {"points": points, "queries": queries}, integer("k", k)
    )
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
        "radius_search", run_radius_search, {"points": points, "queries": queries},
        *radius_settings(radius, max_neighbours, strict),
    )
    return indices, squared_distances, counts


class NeighbourIndex(Tree[Array]):
    """A search tree over a copy of the points' positions: built once, searched many times.

    Queries must be of the points' kind, and on their device. Results carry no gradient, and
    torch.compile does not trace a search: knn() and radius_search() do both.
    """

    def __init__(self, points: Array) -> None:
        super().__init__("index", _INDEX, points)


def batched_knn_shape(points: Any, queries: Any, k: int) -> Shape:
    require_dtype("points", points, "float32", "float64")
    queries = points if queries is None else queries
    if queries.ndim != 3 or queries.shape[0] != points.shape[0]:
        raise shape_error("queries", queries, f"({points.shape[0]}, M, 3), as points are a batch")
    return points.shape[0], queries.shape[1], k


def _views(place: Place, points: Any, queries: Any) -> tuple[CloudView, CloudView | None]:
    view = CloudView(place, "points", points)
    return view, None if queries is None else CloudView(place, "queries", queries)


def _build_spare_index(context: Context, place: Place, points: CloudView) -> Searcher:
    context.call(library.index_build, points.cloud, context.spare_index)
    return Searcher(_INDEX, context.spare_index, context, place)


def _nearest(place: Place, points: Any, queries: Any, k: int, into: Any = None) -> tuple[Any, Any]:
    view, asked = _views(place, points, queries)
    with place.borrow() as context:
        return _build_spare_index(context, place, view).nearest(asked, k, into)


def run_knn(points: Any, queries: Any, k: int) -> tuple[Any, Any]:
    """An operator gives its floats first, as torch.topk() does and opcheck() needs."""
    place, k = place_of("points", points), within("k", k, 1)
    if points.ndim == 3 and not is_structured(points):
        shape = batched_knn_shape(points, queries, k)
        indices, squared_distances = place.empty(shape, "int32"), place.empty(shape, points.dtype)
        for number, cloud in enumerate(points):
            asked = None if queries is None else queries[number]
            _nearest(place, cloud, asked, k, (indices[number], squared_distances[number]))
    else:
        indices, squared_distances = _nearest(place, points, queries, k)
    return squared_distances, indices


def run_radius_search(
    points: Any, queries: Any, radius: float, max_neighbours: int, strict: bool
) -> tuple[Any, Any, Any]:
    place, options = place_of("points", points), radius_options(radius, max_neighbours, strict)
    view, asked = _views(place, points, queries)
    with place.borrow() as context:
        index = _build_spare_index(context, place, view)
        indices, squared_distances, counts = index.in_radius(asked, options)
    return squared_distances, indices, counts
