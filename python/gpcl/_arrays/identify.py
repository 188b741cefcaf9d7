"""Tells the kinds of array apart. It imports no library of arrays that the caller has not."""

from __future__ import annotations

import sys
from typing import Any, Callable, Sequence, Tuple

import numpy as np

from gpcl._arrays import dlpack, foreign, libraries
from gpcl._arrays.checks import type_name
from gpcl._arrays.kind import ArrayKind, warn_of_detour
from gpcl._arrays.ndarrays import NUMPY

# The name of each array that a function takes first, and whether it may be None.
Parameters = Sequence[Tuple[str, bool]]

_tensor_kinds: dict[object, ArrayKind] = {}  # by torch.device
# By the library's module, the type of device and its number. Each kind is also here under the type
# of an array in place of the module, which saves looking for that again.
_foreign_kinds: dict[tuple[object, int, int], ArrayKind] = {}


def is_tensor(name: str, array: object) -> bool:
    """False for any other kind of array, and a TypeError for what is no array."""
    if isinstance(array, np.ndarray):
        return False
    if "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor):
        return True
    if hasattr(type(array), "__dlpack__") or hasattr(array, "__dlpack__"):
        return False
    raise TypeError(f"{name} must be a NumPy array, an array with DLPack's methods or a PyTorch "
                    f"tensor, not {type_name(array)}")


def _mix_error(first: str, name: str, array: object, other: object) -> TypeError:
    return TypeError(f"{first} and {name} must both be of one library and on one device, not "
                     f"{kind_of(first, array).description} and {kind_of(name, other).description}")


def are_tensors(parameters: Parameters, arrays: Sequence[Any]) -> bool:
    """Refuses a mix of tensors and other arrays."""
    first, tensors = "", False
    for (name, is_optional), array in zip(parameters, arrays):
        if not first:
            first, tensors = name, is_tensor(name, array)
        elif not (is_optional and array is None) and is_tensor(name, array) != tensors:
            raise _mix_error(first, name, arrays[0], array)
    return tensors


def kind_of(name: str, array: Any) -> ArrayKind:
    """Raises a TypeError for what is no array, and a ValueError for a device that gpcl lacks."""
    if isinstance(array, np.ndarray):
        return NUMPY
    torch = sys.modules.get("torch")
    if not (torch and isinstance(array, torch.Tensor)):
        return _foreign_kind_of(name, array)
    kind = _tensor_kinds.get(array.device)
    if kind is None:
        from gpcl._arrays import tensors

        # Two threads may get here at once, and both must end with the same instance.
        kind = _tensor_kinds.setdefault(array.device, tensors.new_kind(name, array.device))
    return kind


def _foreign_kind_of(name: str, array: Any) -> ArrayKind:
    if isinstance(array, foreign.DLPackArray):
        return array.kind
    is_tensor(name, array)
    if not hasattr(array, "__dlpack_device__"):
        raise TypeError(f"{name} is a {type_name(array)}, which has no memory to share; gpcl "
                        "cannot be traced, as by jax.jit()")
    device_type, number = map(int, array.__dlpack_device__())
    kind = _foreign_kinds.get((type(array), device_type, number))
    if kind is None:
        module = libraries.module_of(array)
        place = (dlpack.CPU, 0) if device_type in dlpack.HOST_DEVICES else (
            dlpack.CUDA if device_type in dlpack.CUDA_DEVICES else device_type, number
        )
        kind = _foreign_kinds.setdefault((module, *place), _new_kind(module, array, *place))
        _foreign_kinds[type(array), device_type, number] = kind
    return kind


def _new_kind(module: Any, array: Any, device_type: int, number: int) -> ArrayKind:
    library = module and libraries.new_library(module, array)
    if device_type == dlpack.CUDA:
        return foreign.CudaKind(library, number)
    if device_type == dlpack.CPU:
        return foreign.ForeignKind(library, "the CPU") if library else NUMPY
    device = "ROCm" if device_type == dlpack.ROCM else f"DLPack's device type {device_type}"
    warn_of_detour(device)
    return foreign.UnreachableKind(library, f"GPU {number} of {device}") if library else NUMPY


def kind_on(device: Any) -> ArrayKind:
    """The kind of array that a device of CuPy, JAX or PyTorch holds; or that of an array."""
    package = type(device).__module__.partition(".")[0]
    if hasattr(device, "__dlpack__"):
        example = device
    elif package == "cupy":
        with device:
            example = sys.modules["cupy"].empty(1)
    elif package == "jaxlib":
        example = sys.modules["jax"].device_put(np.empty(1, np.float32), device)
    else:
        import torch

        example = torch.empty(0, device=device)
    return kind_of("device", example)


def exchange(function: Callable[..., Any], parameters: Parameters, *arguments: Any) -> Any:
    """Gives function(*arguments), with its arrays taken in and its results handed out.

    The function gives one array, or a list or a tuple of them. Arrays that have been taken in
    already give results that are yet to be handed out.
    """
    for (_, is_optional), array in zip(parameters, arguments):
        if not (isinstance(array, np.ndarray) or (is_optional and array is None)):
            break
    else:
        return function(*arguments)
    first, given = parameters[0][0], list(arguments)
    kind = kind_of(first, arguments[0])
    for number, ((name, is_optional), array) in enumerate(zip(parameters, arguments)):
        if not (is_optional and array is None):
            if number > 0 and kind_of(name, array) is not kind:
                raise _mix_error(first, name, arguments[0], array)
            given[number] = kind.take_in(name, array)
    results = function(*given)
    if given[0] is arguments[0]:
        return results
    if isinstance(results, (list, tuple)):
        return type(results)(map(kind.hand_out, results))
    return kind.hand_out(results)


def rearranged(array: Any, function: Callable[[Any], Any]) -> Any:
    """A result as function(array) gives it, which may index and reshape in NumPy's ways."""
    if isinstance(array, np.ndarray) or is_tensor("the result", array):
        return function(array)
    kind = _foreign_kind_of("the result", array)
    assert isinstance(kind, foreign.ForeignKind)
    return kind.compute(lambda _, own: function(own), array)


def detached(name: str, array: Any) -> Any:
    """The array without a gradient, for an operator whose real results have no derivatives."""
    return array.detach() if is_tensor(name, array) else array


def to_numpy(name: str, array: Any) -> Any:
    """The values in host memory, from any device."""
    if is_tensor(name, array):
        return array.detach().cpu().numpy()
    return kind_of(name, array).to_numpy(name, array)


def integers_like(name: str, array: Any, values: list[int]) -> Any:
    """A new int32 array of the same kind, made in a way that torch.compile can trace."""
    if is_tensor(name, array):
        return array.new_tensor(values, dtype=sys.modules["torch"].int32)
    return kind_of(name, array).from_numpy(np.array(values, np.int32))
