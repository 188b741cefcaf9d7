"""Puts an operator's derivatives behind PyTorch's dispatcher.

torch.library.register_autograd() would serve the backward pass, from PyTorch 2.4 on. But it drops
the tangents of forward mode, and torch.func.jvp() then gives zeros.
"""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch.autograd import forward_ad

from gpcl.torch._derivatives import Derivatives

# Forward mode has only this level. Pass it explicitly: a compiled graph enters the level without
# updating the Python variable that forward_ad takes as its default.
_LEVEL = 0


def below_autograd(operator: Any) -> Callable[..., Any]:
    """Calls the operator again, skipping autograd. Unlike a direct call, tracing sees this one."""

    def run(*inputs: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*inputs)

    return run


def _unpack(tensor: Any) -> tuple[Any, Any]:
    """Gives (primal, tangent). unpack_dual() refuses a tensor made in inference mode."""
    return (tensor, None) if tensor.is_inference() else forward_ad.unpack_dual(tensor, level=_LEVEL)


def autograd_kernel(
    run: Callable[..., Any], derivatives: Derivatives, gives_list: bool
) -> Callable[..., Any]:
    """Wraps `run` so that it gives a tangent or records a gradient, as its inputs require."""

    class Function(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(ctx: Any, *inputs: Any) -> Any:
            output = run(*inputs)
            derivatives.save(ctx, inputs, output)
            return tuple(output) if gives_list else output

        backward = staticmethod(derivatives.backward)

    def kernel(*inputs: Any) -> Any:
        floats = [each for each in inputs[: derivatives.inputs] if each is not None]
        duals = [_unpack(each) for each in floats]
        if any(tangent is not None for _, tangent in duals):
            return with_tangent(inputs, duals)
        if torch.is_grad_enabled() and any(each.requires_grad for each in floats):
            return Function.apply(*inputs)
        return run(*inputs)

    def with_tangent(inputs: Any, duals: list[Any]) -> Any:
        inputs = (*(primal for primal, _ in duals), *inputs[len(duals) :])
        tangents = [torch.zeros_like(primal) if given is None else given for primal, given in duals]
        output = kernel(*inputs)
        is_single = isinstance(output, torch.Tensor)
        first, *rest = [output] if is_single else output
        if first.is_floating_point():
            tangent = derivatives.tangent(inputs, output, *tangents)
            first = forward_ad.make_dual(first, tangent, level=_LEVEL)
        return first if is_single else (first, *rest)

    return kernel
