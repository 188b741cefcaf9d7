"""The layers of the source tree, and the uses that break them."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from typing import Callable

from uses import LISTS, Use

PUBLIC_HEADERS = "c_api/include"
OPERATIONS = "cuda_core"  # every folder there that is no layer of its own


def stack(*layers: str) -> dict[str, tuple[str, ...]]:
    """Lets each layer use those after it."""
    return {layer: layers[number + 1 :] for number, layer in enumerate(layers)}


# What each layer may use besides itself. A file belongs to the innermost layer that holds it.
MAY_USE = {
    "ros": ("pcl_adapter", PUBLIC_HEADERS),
    "tools": ("tools/map", "tools/io", "pcl_adapter", PUBLIC_HEADERS),
    "python": ("tools/map", "tools/io", PUBLIC_HEADERS),
    **stack("python/gpcl", "python/gpcl/_dispatch.py", "python/gpcl/torch",
            "python/gpcl/_operators.py", "python/gpcl/_arrays", "python/gpcl/_binding"),
    "tools/map": ("tools/io", PUBLIC_HEADERS),
    "tools/io": (PUBLIC_HEADERS,),
    "pcl_adapter": (PUBLIC_HEADERS,),
    **stack("c_api", OPERATIONS, "cuda_core/context", "cuda_core/primitives", "cuda_core/backend",
            "cuda_core/common", PUBLIC_HEADERS),
}
TOP_FOLDERS = sorted({layer.split("/")[0] for layer in MAY_USE})

# The generated lists name the kernels of every operation. Only this layer, which compiles the
# kernels, may include them.
MAY_USE_LISTS = "cuda_core/backend"


def layer_of(path: str) -> str:
    return max((layer for layer in MAY_USE if f"{path}/".startswith(f"{layer}/")), key=len)


def upward(uses: list[Use]) -> list[str]:
    """Describes each use of something that the user's layer may not use."""
    # A file that includes a list builds a table of the kernels, and so refers to their functions.
    kernel_tables = {use.user for use in uses if use.used == LISTS}

    def is_allowed(use: Use) -> bool:
        layer = layer_of(use.user)
        if use.used == LISTS:
            return layer == MAY_USE_LISTS
        if use.is_call and use.user in kernel_tables and layer_of(use.used) != "c_api":
            return True
        return layer_of(use.used) in (layer, *MAY_USE[layer])

    return [str(use) for use in uses if not is_allowed(use)]


def module_of(path: str) -> str:
    """A C or C++ source file and its header are one module."""
    return re.sub(r"\.[ch](pp)?$", "", path)


def operation_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def circles(uses: list[Use]) -> list[str]:
    """Describes the circles of modules in each layer, and those of operations' folders.

    A circle through several layers has a use that points up, which upward() reports.
    """
    inner = [use for use in uses if use.used != LISTS and layer_of(use.user) == layer_of(use.used)]
    operations = [use for use in inner if layer_of(use.user) == OPERATIONS]
    return sorted(find_circles(inner, module_of) | find_circles(operations, operation_of))


def find_circles(uses: list[Use], node_of: Callable[[str], str]) -> set[str]:
    """The shortest circle through each node that lies on one, by breadth-first search."""
    edges: dict[str, dict[str, Use]] = defaultdict(dict)
    for use in uses:
        if node_of(use.user) != node_of(use.used):
            edges[node_of(use.user)].setdefault(node_of(use.used), use)
    found = set()
    for start in list(edges):
        paths: dict[str, list[Use]] = {}
        queue = deque([start])
        while queue and start not in paths:
            node = queue.popleft()
            for neighbour, use in edges[node].items():
                if neighbour not in paths:
                    paths[neighbour] = [*paths.get(node, ()), use]
                    queue.append(neighbour)
        if start in paths:
            # From its least use on, so that each of its nodes gives the same text.
            circle = paths[start]
            first = circle.index(min(circle))
            found.add("; ".join(map(str, circle[first:] + circle[:first])))
    return found
