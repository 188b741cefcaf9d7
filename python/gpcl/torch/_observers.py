"""Tells whether any part of PyTorch would take an interest in a call to an operator.

If none would, the call can skip the dispatcher, which takes as long as all the rest of a small
call's Python code. test_compile.py checks that each of these observers still sees its calls.
"""

from __future__ import annotations

from typing import Any, Sequence

import torch
from torch.autograd import forward_ad

try:
    _is_compiling = torch.compiler.is_compiling
    # True for a tensor that wraps another or has no data: of vmap(), of functionalize(), "meta".
    _is_subclass_like = torch._C._dispatch_isTensorSubclassLike
    _MODES = (
        torch._C._is_torch_function_mode_enabled,
        torch._C._len_torch_dispatch_stack,  # fake tensors, make_fx() and the like
        torch._C._are_functorch_transforms_active,
        torch._C._is_tracing,  # torch.jit.trace()
        torch.autograd._profiler_enabled,
        torch._C._dynamo.eval_frame.get_eval_frame_callback,  # torch.compile, between two graphs
    )
    CAN_TELL = hasattr(forward_ad, "_current_level") and hasattr(torch.Tensor, "_is_zerotensor")
except AttributeError:  # PyTorch has no public way to ask, so another release may lack one of them.
    CAN_TELL = False


def is_observed(tensors: Sequence[Any]) -> bool:
    """Some of the tensors may be None."""
    if not CAN_TELL or _is_compiling() or forward_ad._current_level >= 0:
        return True
    for is_active in _MODES:
        if is_active():
            return True
    for each in tensors:
        # The last two are lazy: the dispatcher writes out their values.
        if each is not None and (
            type(each) is not torch.Tensor or each.requires_grad or _is_subclass_like(each)
            or each.is_neg() or each._is_zerotensor()
        ):
            return True
    return False
