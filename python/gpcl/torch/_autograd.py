"""Puts an operator's derivatives behind PyTorch's dispatcher.

torch.library.register_autograd() would serve the backward pass, from PyTorch 2.4 on. But it drops
the tangents of forward mode, and torch.func.jvp() then gives zeros.
"""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch.autograd import forward_ad

from gpcl.torch._derivatives import Derivatives

# Forward mode's only level. It must be named: a compiled graph enters it without telling Python.
_LEVEL = 0


def below_autograd(operator: Any) -> Callable[..., Any]:
    """Hands a call on to the rest of the dispatcher, where tracing sees it."""

    def run(*inputs: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*inputs)

    return run


def _unpack(tensor: Any) -> tuple[Any, Any]:
    """Gives (primal, tangent). A tensor made in inference mode cannot be asked."""
    return (tensor, None) if tensor.is_inference() else forward_ad.unpack_dual(tensor, level=_LEVEL)


def autograd_kernel(
    run: Callable[..., Any], derivatives: Derivatives, gives_list: bool
) -> Callable[..., Any]:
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
        is_alone = isinstance(output, torch.Tensor)
        first, *rest = [output] if is_alone else output
        if first.is_floating_point():
            tangent = derivatives.tangent(inputs, output, *tangents)
            first = forward_ad.make_dual(first, tangent, level=_LEVEL)
        return first if is_alone else (first, *rest)

    return kernel
