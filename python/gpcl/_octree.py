"""An octree with a k-d tree in each leaf."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from gpcl._arrays.checks import Array, Shape, dtype_name, require_dtype, shape_error
from gpcl._arrays.cloud import TYPE_NAMES, TYPES
from gpcl._arrays.identify import to_numpy
from gpcl._binding import c, library
from gpcl._binding.arguments import Numbers, Rows, integer, real, reals, within
from gpcl._tree import Functions, Tree

_OCTREE = Functions(
    library.octree_build, library.octree_destroy, library.describe_octree,
    library.octree_nearest_search, library.octree_radius_search,
)


class Octree(Tree[Array]):
    """An octree over a copy of the points' positions, in the layout that octree networks take.

    Level 0 is the root, and `depth` the last. Each non-empty node has eight children, side by
    side. A node is given by its index in its level, and -1 means no node. A node with at most
    `max_leaf_points` is a leaf, whose children are all empty. The cube is the smallest that holds
    the points, unless `origin`, its low corner, and `edge` give one.

    Results are of the points' kind and on their device, as queries must be. They carry no gradient.
    """

    def __init__(
        self,
        points: Array,
        depth: int = c.DEFAULT_OCTREE_DEPTH,
        *,
        max_leaf_points: int = 0,
        origin: Numbers | None = None,
        edge: float | None = None,
        flat_leaves: bool = False,
    ) -> None:
        options = c.OctreeOptions(
            within("depth", integer("depth", depth), 1, c.MAX_OCTREE_DEPTH),
            within("max_leaf_points", integer("max_leaf_points", max_leaf_points), 0),
            flat_leaves=bool(flat_leaves),
        )
        if origin is not None or edge is not None:
            options.origin[:], options.edge = reals("origin", origin, 3), real("edge", edge)
            if options.edge == 0:
                raise ValueError("edge is 0; it must be positive")
        super().__init__("octree", _OCTREE, points, options)
        info = library.describe_octree(self._tree.pointer)
        self._position_dtype: str = TYPE_NAMES[info.type]
        self.depth: int = info.depth
        self.origin: tuple[float, ...] = tuple(info.origin)
        self.edge: float = info.edge
        self.leaf_count: int = info.leaves
        self.node_counts: tuple[int, ...] = tuple(info.nodes[: self.depth + 1])
        self.non_empty_counts: tuple[int, ...] = tuple(info.non_empty[: self.depth + 1])

    def keys(self, level: int) -> Array:
        """The nodes' Morton keys, with x highest, as sorted int64."""
        return self._of_nodes("keys", level, "int64")

    def labels(self, level: int) -> Array:
        """p for the p-th non-empty node, from 1, and 0 for an empty one."""
        return self._of_nodes("labels", level)

    def parents(self, level: int) -> Array:
        return self._of_nodes("parents", level)

    def children(self, level: int) -> Array:
        """The first of each node's eight children."""
        return self._of_nodes("children", level)

    def leaves(self, level: int) -> Array:
        """The number of each node that is a leaf."""
        return self._of_nodes("leaves", level)

    def neighbours(self, level: int) -> Array:
        """(nodes, 27): the nodes at offsets of -1, 0 and 1, with x slowest and z fastest."""
        return self._of_nodes("neighbours", level, row=(27,))

    def counts(self) -> Array:
        """The points in each leaf."""
        counts = self._kind.empty((self.leaf_count,), "int32")
        self._call(library.octree_get_leaves, c.OctreeLeaves(counts=self._as_output(counts)))
        return self._hand_out(counts)

    def means(self, values: Array | None = None) -> Array:
        """Each leaf's mean position, or its mean of `values`, which are (N, C) floats."""
        cloud, field, columns, dtype = None, None, 3, self._position_dtype
        if values is not None:
            self._check_kind("values", values)
            values = self._kind.take_in("values", values)
            require_dtype("values", values, "float32", "float64")
            if values.ndim != 2 or values.shape[0] != self._count or values.shape[1] == 0:
                raise shape_error("values", values, f"({self._count}, C)")
            values = self._kind.contiguous("values", values)
            columns, dtype = values.shape[1], dtype_name(values.dtype)
            stride = columns * self._kind.itemsize(values)
            cloud = c.Cloud(
                self._kind.address(values), self._count, stride, memory=self._kind.memory
            )
            field = c.Field(b"values", 0, TYPES[dtype], columns)
        means = self._kind.empty((self.leaf_count, columns), dtype)
        self._call(library.octree_means, cloud, field, self._as_output(means))
        return self._hand_out(means)

    def find_leaf(self, queries: Array) -> Array:
        """The leaf whose cube holds each query, or -1."""
        view = self._view(queries)
        leaves = self._kind.empty((view.cloud.count,), "int32")
        self._call(library.octree_locate, view.cloud, self._as_output(leaves), None)
        return self._hand_out(leaves)

    def find_point(self, queries: Array) -> Array:
        """The first point at exactly each query's position, or -1."""
        view = self._view(queries)
        indices = self._kind.empty((view.cloud.count,), "int32")
        self._call(library.octree_locate, view.cloud, None, self._as_output(indices))
        return self._hand_out(indices)

    def box_search(self, boxes: Rows) -> tuple[Array, Array]:
        """Gives (indices, counts): the points of each box in turn, in input order.

        Boxes are (M, 6): the least x, y and z, then the greatest, all inclusive.
        """
        rows = to_numpy("boxes", boxes) if hasattr(boxes, "__dlpack__") else boxes
        bounds = np.array(rows, np.float64, order="C")
        if bounds.ndim != 2 or bounds.shape[1] != 6:
            raise shape_error("boxes", bounds, "(M, 6)")
        indices, counts = self._search(lambda tree: tree.find(
            library.octree_box_search, bounds.ctypes.data, len(bounds),
            indices="int32", counts="int32",
        ))
        return indices, counts

    def _of_nodes(self, name: str, level: int, dtype: str = "int32", row: Shape = ()) -> Array:
        level = within("level", integer("level", level), 0, self.depth)
        result = self._kind.empty((self.node_counts[level], *row), dtype)
        nodes = c.OctreeNodes(**{name: self._as_output(result)})
        self._call(library.octree_get_level, level, nodes)
        return self._hand_out(result)

    def _as_output(self, array: Any) -> Any:
        return ctypes.pointer(self._kind.as_output(array))

    def _call(self, function: Any, *arguments: object) -> None:
        self._in_turn(lambda tree: tree.context.call(function, tree.handle, *arguments))

    def _hand_out(self, result: Any) -> Array:
        return self._kind.hand_out(result)  # type: ignore[no-any-return]
