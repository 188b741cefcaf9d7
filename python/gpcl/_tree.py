"""What NeighbourIndex and Octree share: a tree that C holds, and its searches."""

from __future__ import annotations

import ctypes
import weakref
from typing import Any, Generic, NamedTuple, NoReturn

from gpcl import _c as c
from gpcl._arguments import integer, real, within
from gpcl._arrays import Array, is_tensor
from gpcl._cloud import TYPE_NAMES, CloudView
from gpcl._context import Context
from gpcl._place import Place, place_of


class Functions(NamedTuple):
    """The C functions of one kind of tree."""

    build: Any
    destroy: Any
    describe: Any
    nearest_search: Any
    radius_search: Any


class Searcher(NamedTuple):
    """A tree that is built, and its context, which the caller has locked."""

    functions: Functions
    handle: ctypes.c_void_p
    context: Context
    place: Place

    def nearest(self, queries: CloudView | None, k: int, into: Any = None) -> tuple[Any, Any]:
        """Gives (indices, squared_distances): those of `into`, or new ones."""
        if into is None:
            info = self.functions.describe(self.handle)
            shape = (queries.cloud.count if queries else info.count, k)
            into = self.place.empty(shape, "int32"), self.place.empty(shape, TYPE_NAMES[info.type])
        rooms = c.Neighbours(*(ctypes.pointer(self.place.room(each)) for each in into))
        self.context.call(
            self.functions.nearest_search, self.handle, queries and queries.cloud, k, rooms
        )
        return into[0], into[1]

    def in_radius(
        self, queries: CloudView | None, options: c.RadiusOptions
    ) -> tuple[Any, Any, Any]:
        distance = TYPE_NAMES[self.functions.describe(self.handle).type]
        indices, squared_distances, counts = self.find(
            self.functions.radius_search, queries and queries.cloud, options,
            indices="int32", squared_distances=distance, counts="int32",
        )
        return indices, squared_distances, counts

    def find(self, function: Any, *arguments: object, **dtypes: str) -> list[Any]:
        """For results of unknown size. The keywords name members of gpcl_neighbours."""
        results = {name: self.place.result(dtype) for name, dtype in dtypes.items()}
        found = c.Neighbours(**{name: result.pointer for name, result in results.items()})
        self.context.call(function, self.handle, *arguments, found)
        return [result.collect(self.context) for result in results.values()]


def radius_settings(radius: float, most: int | None, strict: bool) -> tuple[float, int, bool]:
    limit = c.MAX_POINTS if most is None else integer("max_neighbours", most)
    return real("radius", radius), limit, bool(strict)


def radius_options(radius: float, most: int, strict: bool) -> c.RadiusOptions:
    limit = within("max_neighbours", most, 1)
    return c.RadiusOptions(radius, strict, 0 if limit == c.MAX_POINTS else limit)


class Tree(Generic[Array]):
    """It belongs to the context that built it, so each call waits for that one."""

    def __init__(self, noun: str, functions: Functions, points: Array, *options: object) -> None:
        is_tensor("points", points)
        self._noun: str = noun
        self._functions: Functions = functions
        self._place: Place = place_of("points", points)
        self._handle: ctypes.c_void_p = ctypes.c_void_p()
        view = CloudView(self._place, "points", points)
        self._count: int = view.cloud.count
        with self._place.borrow() as context:
            self._context: Context = context
            finalizer = weakref.finalize(self, context.discard, functions.destroy, self._handle)
            finalizer.atexit = False
            context.call(functions.build, view.cloud, *options, self._handle)

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"an {self._noun} cannot be pickled or copied; build another")

    def knn(self, queries: Array | None, k: int) -> tuple[Array, Array]:
        """Gives (indices, squared_distances), as gpcl.knn() does for one cloud."""
        view, k = None if queries is None else self._view(queries), within("k", integer("k", k), 1)
        with self._context.wait():
            return self._enter().nearest(view, k)

    def radius_search(
        self,
        queries: Array | None,
        radius: float,
        *,
        max_neighbours: int | None = None,
        strict: bool = False,
    ) -> tuple[Array, Array, Array]:
        """Gives (indices, squared_distances, counts), as gpcl.radius_search()."""
        view = None if queries is None else self._view(queries)
        options = radius_options(*radius_settings(radius, max_neighbours, strict))
        with self._context.wait():
            return self._enter().in_radius(view, options)

    def _enter(self) -> Searcher:
        """Once the context is locked."""
        self._place.enter(self._context)
        return Searcher(self._functions, self._handle, self._context, self._place)

    def _check_place(self, name: str, array: Any) -> None:
        is_tensor(name, array)
        if place_of(name, array) is not self._place:
            raise TypeError(f"{name} must be {self._place.name}, as the {self._noun}'s points were")

    def _view(self, queries: Any) -> CloudView:
        self._check_place("queries", queries)
        return CloudView(self._place, "queries", queries)
