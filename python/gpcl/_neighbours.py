"""Exact nearest and radius search."""

from __future__ import annotations

import ctypes
import weakref
from typing import Any, Generic, NoReturn

from gpcl import _c as c
from gpcl import _library as library
from gpcl._arguments import integer, real, within
from gpcl._arrays import Array, Shape, dispatch, is_tensor, require_dtype, shape_error
from gpcl._cloud import TYPE_NAMES, CloudView, is_structured
from gpcl._context import Context
from gpcl._place import Place, place_of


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
        *_radius_settings(radius, max_neighbours, strict),
    )
    return indices, squared_distances, counts


class NeighbourIndex(Generic[Array]):
    """A search tree over a copy of the points' positions: built once, searched many times.

    Queries must be of the points' kind, and on their device. Results carry no gradient, and
    torch.compile does not trace a search: knn() and radius_search() do both.
    """

    def __init__(self, points: Array) -> None:
        is_tensor("points", points)
        self._place: Place = place_of("points", points)
        self._handle: ctypes.c_void_p = ctypes.c_void_p()
        view = CloudView(self._place, "points", points)
        self._count: int = view.cloud.count
        with self._place.borrow() as context:
            self._context: Context = context
            weakref.finalize(self, context.destroy_index, self._handle).atexit = False
            context.call(library.index_build, view.cloud, self._handle)

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> NoReturn:
        raise TypeError("a NeighbourIndex cannot be pickled or copied; build another")

    def knn(self, queries: Array | None, k: int) -> tuple[Array, Array]:
        """As gpcl.knn(), for one cloud."""
        view, k = self._view(queries), within("k", integer("k", k), 1)
        with self._context.wait() as context:
            self._place.enter(context)
            rows = view.cloud.count if view else self._count
            found = _nearest_arrays(self._place, (rows, k), _distance_type(self._handle))
            _find_nearest(self._place, context, self._handle, view, *found)
        return found

    def radius_search(
        self,
        queries: Array | None,
        radius: float,
        *,
        max_neighbours: int | None = None,
        strict: bool = False,
    ) -> tuple[Array, Array, Array]:
        """As gpcl.radius_search()."""
        view = self._view(queries)
        options = _radius_options(*_radius_settings(radius, max_neighbours, strict))
        with self._context.wait() as context:
            self._place.enter(context)
            return _find_within(self._place, context, self._handle, view, options)

    def _view(self, queries: Any) -> CloudView | None:
        if queries is not None:
            is_tensor("queries", queries)
            if place_of("queries", queries) is not self._place:
                raise TypeError(f"queries must be {self._place.name}, as the index's points were")
        return _view_of(self._place, queries)


def _radius_settings(radius: float, most: int | None, strict: bool) -> tuple[float, int, bool]:
    limit = c.MAX_POINTS if most is None else integer("max_neighbours", most)
    return real("radius", radius), limit, bool(strict)


def _radius_options(radius: float, most: int, strict: bool) -> c.RadiusOptions:
    limit = within("max_neighbours", most, 1)
    return c.RadiusOptions(radius, strict, 0 if limit == c.MAX_POINTS else limit)


def _view_of(place: Place, queries: Any) -> CloudView | None:
    return None if queries is None else CloudView(place, "queries", queries)


def _distance_type(index: ctypes.c_void_p) -> str:
    return TYPE_NAMES[library.describe_index(index).type]


def _nearest_arrays(place: Place, shape: Shape, dtype: Any) -> tuple[Any, Any]:
    return place.empty(shape, "int32"), place.empty(shape, dtype)


def _find_nearest(
    place: Place, context: Context, index: ctypes.c_void_p, queries: CloudView | None,
    indices: Any, squared_distances: Any,
) -> None:
    found = c.Neighbours(*(ctypes.pointer(place.room(a)) for a in (indices, squared_distances)))
    context.call(library.nearest_search, index, queries and queries.cloud, indices.shape[1], found)


def _find_within(
    place: Place, context: Context, index: ctypes.c_void_p, queries: CloudView | None,
    options: c.RadiusOptions,
) -> tuple[Any, Any, Any]:
    results = [place.result(dtype) for dtype in ("int32", _distance_type(index), "int32")]
    found = c.Neighbours(*(result.pointer for result in results))
    context.call(library.radius_search, index, queries and queries.cloud, options, found)
    indices, squared_distances, counts = (result.collect(context) for result in results)
    return indices, squared_distances, counts


def batched_knn_shape(points: Any, queries: Any, k: int) -> Shape:
    require_dtype("points", points, "float32", "float64")
    queries = points if queries is None else queries
    if queries.ndim != 3 or queries.shape[0] != points.shape[0]:
        raise shape_error("queries", queries, f"({points.shape[0]}, M, 3), as points are a batch")
    return points.shape[0], queries.shape[1], k


def run_knn(points: Any, queries: Any, k: int) -> tuple[Any, Any]:
    """An operator gives its floats first, as torch.topk() does and opcheck() needs."""
    place, k = place_of("points", points), within("k", k, 1)
    if points.ndim == 3 and not is_structured(points):
        found = _nearest_arrays(place, batched_knn_shape(points, queries, k), points.dtype)
        for number, cloud in enumerate(points):
            asked = None if queries is None else queries[number]
            _build_and_find(place, cloud, asked, k, (found[0][number], found[1][number]))
    else:
        found = _build_and_find(place, points, queries, k, None)
    return found[1], found[0]


def _build_and_find(
    place: Place, points: Any, queries: Any, k: int, found: tuple[Any, Any] | None
) -> tuple[Any, Any]:
    view, asked = CloudView(place, "points", points), _view_of(place, queries)
    with place.borrow() as context:
        index = context.spare_index
        context.call(library.index_build, view.cloud, index)
        if found is None:
            found = _nearest_arrays(place, ((asked or view).cloud.count, k), _distance_type(index))
        _find_nearest(place, context, index, asked, *found)
    return found


def run_radius_search(
    points: Any, queries: Any, radius: float, max_neighbours: int, strict: bool
) -> tuple[Any, Any, Any]:
    place, options = place_of("points", points), _radius_options(radius, max_neighbours, strict)
    view, asked = CloudView(place, "points", points), _view_of(place, queries)
    with place.borrow() as context:
        context.call(library.index_build, view.cloud, context.spare_index)
        found = _find_within(place, context, context.spare_index, asked, options)
    return found[1], found[0], found[2]
