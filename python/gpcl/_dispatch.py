"""Calls an operator in the way that suits its arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from gpcl._arrays.identify import are_tensors, exchange
from gpcl._operators import Operator


def dispatch(operator: Operator, *arguments: Any) -> Any:
    """Tensors go to gpcl.torch, which lets autograd and tracing see the call."""
    if isinstance(arguments[0], np.ndarray) or not are_tensors(operator.arrays, arguments):
        return exchange(operator.run, operator.arrays, *arguments)
    # The first import registers the operators. If torch.compile is tracing, it does that itself.
    import gpcl.torch

    return gpcl.torch.call(operator, arguments)
