"""What NeighbourIndex and Octree share: a tree that C holds, and its searches."""

from __future__ import annotations

import ctypes
from typing import Any, Callable, Generic, Iterator, NamedTuple, NoReturn

from gpcl._arrays.checks import Array
from gpcl._arrays.cloud import TYPE_NAMES, CloudView
from gpcl._arrays.identify import kind_of
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c
from gpcl._binding.arguments import integer, real, within
from gpcl._binding.contexts import Context
from gpcl._binding.seats import TreeHandle


class Functions(NamedTuple):
    """The C functions of one kind of tree."""

    build: Any
    destroy: Any
    describe: Any
    nearest_search: Any
    radius_search: Any


class Searcher(NamedTuple):
    """A tree that is built, and its context, which the caller has to itself."""

    functions: Functions
    handle: ctypes.c_void_p
    context: Context
    kind: ArrayKind

    def nearest(self, queries: CloudView | None, k: int) -> tuple[Any, Any]:
        """Gives (indices, squared_distances)."""
        info = self.functions.describe(self.handle)
        shape = (queries.cloud.count if queries else info.count, k)
        found = self.kind.empty(shape, "int32"), self.kind.empty(shape, TYPE_NAMES[info.type])
        outputs = c.Neighbours(*(ctypes.pointer(self.kind.as_output(each)) for each in found))
        self.context.call(
            self.functions.nearest_search, self.handle, queries and queries.cloud, k, outputs
        )
        return found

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
        """Runs a search whose results have unknown lengths.

        Each keyword names a member of gpcl_neighbours to fill, and gives its dtype.
        """
        results = {name: self.kind.result(dtype) for name, dtype in dtypes.items()}
        found = c.Neighbours(**{name: ctypes.pointer(results[name].array) for name in results})
        self.context.call(function, self.handle, *arguments, found)
        return [result.collect(self.context) for result in results.values()]


def radius_settings(radius: float, most: int | None, strict: bool) -> tuple[float, int, bool]:
    """As an operator takes them: MAX_POINTS stands for no limit, where C has 0."""
    limit = c.MAX_POINTS if most is None else integer("max_neighbours", most)
    return real("radius", radius), limit, bool(strict)


def radius_options(radius: float, most: int, strict: bool) -> c.RadiusOptions:
    limit = within("max_neighbours", most, 1)
    return c.RadiusOptions(radius, strict, 0 if limit == c.MAX_POINTS else limit)


class Tree(Generic[Array]):
    """A tree can be searched only through the context that built it, so calls take turns."""

    def __init__(self, noun: str, functions: Functions, points: Array, *options: object) -> None:
        self._noun: str = noun
        self._functions: Functions = functions
        self._kind: ArrayKind = kind_of("points", points)
        view = CloudView(self._kind, "points", points)
        self._count: int = view.cloud.count
        self._tree: TreeHandle = TreeHandle(self._kind.device, functions.destroy)
        self._in_turn(
            lambda tree: tree.context.call(functions.build, view.cloud, *options, tree.handle)
        )

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"an {self._noun} cannot be pickled or copied; build another")

    def knn(self, queries: Array | None, k: int) -> tuple[Array, Array]:
        """Gives (indices, squared_distances), as gpcl.knn() does for one cloud."""
        view, k = None if queries is None else self._view(queries), within("k", integer("k", k), 1)
        indices, squared_distances = self._search(lambda tree: tree.nearest(view, k))
        return indices, squared_distances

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
        indices, squared_distances, counts = self._search(
            lambda tree: tree.in_radius(view, options)
        )
        return indices, squared_distances, counts

    def _in_turn(self, work: Callable[[Searcher], Any]) -> Any:
        return self._tree.in_turn(self._run, work)

    def _run(self, context: Context, work: Callable[[Searcher], Any]) -> Any:
        self._kind.use_current_stream(context)
        return work(Searcher(self._functions, self._tree.pointer, context, self._kind))

    def _search(self, work: Callable[[Searcher], Any]) -> Iterator[Any]:
        """Hands out the arrays that `work` gives."""
        return map(self._kind.hand_out, self._tree.in_turn(self._run, work))

    def _check_kind(self, name: str, array: Any) -> None:
        kind = kind_of(name, array)
        if kind is not self._kind:
            raise TypeError(f"{name} must be {self._kind.description}, as the {self._noun}'s "
                            f"points were, not {kind.description}")

    def _view(self, queries: Any) -> CloudView:
        self._check_kind("queries", queries)
        return CloudView(self._kind, "queries", queries)
