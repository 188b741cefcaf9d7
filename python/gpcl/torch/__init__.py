"""Registers gpcl's operations as torch.ops.gpcl.

The first call with a tensor imports this. Import it yourself only to load an exported program.
"""

from __future__ import annotations

import functools
import sys
from typing import Any, Callable

import torch

from gpcl._arrays.identify import exchange
from gpcl._arrays.tensors import DTYPES, device_error
from gpcl._operators import ALL_OPERATORS, UNKNOWN, Operator
from gpcl.torch._autograd import autograd_kernel, below_autograd
from gpcl.torch._derivatives import DERIVATIVES
from gpcl.torch._observers import is_observed

# Not torch.library.custom_op(): its checks cost more than a small ball query does.
_LIBRARY = torch.library.Library("gpcl", "DEF")
_CAN_TRACE = hasattr(torch.library, "register_fake")  # from PyTorch 2.4 on


def _untraced(run: Callable[..., Any]) -> Callable[..., Any]:
    """Keeps torch.compile out of an operator's Python code, which it enters after a graph break.

    torch.compiler.disable() imports the compiler, which takes seconds. So it is applied only once
    something else has imported that.
    """
    if not _CAN_TRACE:
        return run
    hidden: Callable[..., Any] | None = None

    def kernel(*arguments: Any) -> Any:
        nonlocal hidden
        if hidden is None:
            if "torch._dynamo" not in sys.modules:
                return run(*arguments)
            hidden = torch.compiler.disable(run)
        return hidden(*arguments)

    return kernel


def _fake_kernel(operator: Operator) -> Callable[..., Any]:
    """Gives tensors of the right shapes with no data, for torch.compile and torch.export."""

    def kernel(first: Any, *rest: Any) -> Any:
        # One tensor on the "meta" device brings a call here, even if the first has data.
        for (name, _), other in zip(operator.arrays[1:], rest):
            if other is not None and other.device != first.device:
                raise device_error(name, other, first.device)
        results = operator.results(first, *rest)
        unknown = torch.library.get_ctx().new_dynamic_size() if operator.unknown_length else None
        tensors = [
            first.new_empty(
                [unknown if length is UNKNOWN else length for length in shape],
                dtype=DTYPES.get(dtype, dtype),
            )
            for shape, dtype in results
        ]
        if operator.schema.endswith("[]"):
            return tensors
        return tuple(tensors) if len(tensors) > 1 else tensors[0]

    return kernel


def _tags(operator: Operator) -> list[Any]:
    wanted = {
        "cudagraph_unsafe": operator.waits, "dynamic_output_shape": operator.unknown_length,
        "pt2_compliant_tag": True,
    }
    return [getattr(torch.Tag, tag) for tag in wanted if wanted[tag] and hasattr(torch.Tag, tag)]


def _run_of(operator: Operator) -> Callable[..., Any]:
    if torch.version.hip:  # its GPU's tensors must be taken to the host and back
        return functools.partial(exchange, operator.run, operator.arrays)
    return operator.run


_RUNS = {each.name: _run_of(each) for each in ALL_OPERATORS}


def _register(operator: Operator) -> Any:
    name, schema = operator.name, operator.schema
    if _CAN_TRACE:
        _LIBRARY.define(schema, tags=_tags(operator))
        torch.library.register_fake(f"gpcl::{name}", _fake_kernel(operator), lib=_LIBRARY)
    else:
        _LIBRARY.define(schema.replace("SymInt", "int"))
    registered = getattr(torch.ops.gpcl, name).default
    _LIBRARY.impl(name, _untraced(_RUNS[name]), "CompositeExplicitAutograd")
    if name in DERIVATIVES:
        forward = below_autograd(registered) if _CAN_TRACE else _RUNS[name]
        kernel = autograd_kernel(forward, DERIVATIVES[name], schema.endswith("[]"))
        _LIBRARY.impl(name, _untraced(kernel), "Autograd")
    return registered


try:
    OPERATORS: dict[str, Any] = {each.name: _register(each) for each in ALL_OPERATORS}
except BaseException:
    # After Ctrl-C the next call imports this again, and PyTorch refuses a second library.
    getattr(_LIBRARY, "_destroy", lambda: None)()
    raise


def call(operator: Operator, arguments: tuple[Any, ...]) -> Any:
    """Goes through the dispatcher only if that could make a difference."""
    table = OPERATORS if is_observed(arguments[: len(operator.arrays)]) else _RUNS
    return table[operator.name](*arguments)
