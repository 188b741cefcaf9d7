"""The list of operations that PyTorch knows as operators, in terms that need no PyTorch.

Each operation's module adds its own when `import gpcl` loads it. gpcl.torch registers what it finds
here, and so needs to import none of them.
"""

from __future__ import annotations

import re
from typing import Any, Callable, List, Tuple

# The shape and dtype of each result. A dtype is an input's, or a name such as "int32".
Results = List[Tuple[Tuple[Any, ...], Any]]

# In a shape, a length that depends on the data. It is the same in all results of one call.
UNKNOWN = object()


class Operator:
    """One function of arrays and plain settings. Creating it adds it to ALL_OPERATORS.

    `schema` is its signature in PyTorch's notation, with the arrays first. Programs saved by
    torch.export hold the names in it, so those must not change.
    `run` does the work, on arrays of any kind.
    `results` takes the same arguments and describes what `run` would give, for tracing.
    `waits` says that it waits for the device, and so cannot be captured in a CUDA graph.
    `unknown_length` says that `results` uses UNKNOWN; it must wait to learn that length.
    """

    def __init__(
        self, schema: str, run: Callable[..., Any], results: Callable[..., Results], *,
        waits: bool = False, unknown_length: bool = False,
    ) -> None:
        self.name = schema[: schema.index("(")]
        self.schema, self.run, self.results = schema, run, results
        self.waits, self.unknown_length = waits or unknown_length, unknown_length
        # The name of each array, and whether it may be None.
        self.arrays = [
            (name, optional == "?") for optional, name in re.findall(r"Tensor(\??) (\w+)", schema)
        ]
        ALL_OPERATORS.append(self)


ALL_OPERATORS: list[Operator] = []
