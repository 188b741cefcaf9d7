"""Autograd for PyTorch before 2.4, which has no torch.library.register_autograd()."""

from __future__ import annotations

from typing import Any, Callable

import torch

from gpcl.torch._gradients import Gradient


def autograd_kernel(run: Callable[..., Any], gradient: Gradient, gives_list: bool) -> Any:
    class Function(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(ctx: Any, *inputs: Any) -> Any:
            output = run(*inputs)
            gradient.save(ctx, inputs, output)
            return tuple(output) if gives_list else output

        @staticmethod
        def backward(ctx: Any, *of_outputs: Any) -> Any:
            return gradient.backward(ctx, *([of_outputs] if gives_list else of_outputs))

    return Function.apply
