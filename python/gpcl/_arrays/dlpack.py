"""The DLPack protocol: reads a producer's capsule, and makes one. Knows no library of arrays.

https://dmlc.github.io/dlpack/latest/ specifies the structs and the `__dlpack__` method.
"""

from __future__ import annotations

import ctypes
import math
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any, NamedTuple

import numpy as np

from gpcl._arrays.checks import Shape, type_name

# Types of device.
CPU, CUDA, CUDA_HOST, ROCM, ROCM_HOST, CUDA_MANAGED = 1, 2, 3, 10, 11, 13
HOST_DEVICES = (CPU, CUDA_HOST, ROCM_HOST)
CUDA_DEVICES = (CUDA, CUDA_MANAGED)
# The protocol's number for CUDA's legacy default stream, which CUDA itself also calls 0.
LEGACY_STREAM = 1

_VERSION = (1, 0)
_INT, _UINT, _FLOAT, _BFLOAT, _COMPLEX, _BOOL = 0, 1, 2, 4, 5, 6
_DTYPES = {
    (code, 8 * np.dtype(name).itemsize): np.dtype(name)
    for code, names in [(_INT, "bhiq"), (_UINT, "BHIQ"), (_FLOAT, "efd"), (_COMPLEX, "FD"),
                        (_BOOL, "?")]
    for name in names
}


class _Tensor(ctypes.Structure):
    """DLTensor, with which a capsule from before version 1.0 begins."""

    _fields_ = (
        ("data", ctypes.c_void_p), ("device_type", c_int32), ("device_id", c_int32),
        ("ndim", c_int32), ("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16),
        ("shape", POINTER(c_int64)), ("strides", POINTER(c_int64)), ("byte_offset", c_uint64),
    )


class _VersionedTensor(ctypes.Structure):
    """DLManagedTensorVersioned."""

    _fields_ = (
        ("major", c_uint32), ("minor", c_uint32), ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p), ("flags", c_uint64), ("tensor", _Tensor),
    )


# Prototypes of our own: those of ctypes.pythonapi are shared with every other module.
_name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def tensor_in(capsule: object) -> _Tensor:
    """The capsule's own struct, valid as long as the capsule is."""
    name = _name_of(capsule)
    if name == b"dltensor":
        return _Tensor.from_address(_pointer_of(capsule, name))
    if name == b"dltensor_versioned":
        managed = _VersionedTensor.from_address(_pointer_of(capsule, name))
        if managed.major == _VERSION[0]:
            return managed.tensor  # type: ignore[no-any-return]
        raise BufferError(f"the array has version {managed.major} of DLPack; gpcl reads 0 and 1")
    raise BufferError(f"__dlpack__() gave a capsule named {name!r}, which is not a new tensor")


class Memory(NamedTuple):
    """Elements at an address, on any device. They are valid while `owner` is referred to."""

    address: int
    shape: Shape
    dtype: np.dtype[Any]
    owner: object
    strides: Shape | None = None  # in bytes; None if C can read the elements as they lie

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3, "typestr": self.dtype.str, "shape": self.shape, "strides": self.strides,
            "data": (self.address, False),
        }

    def as_numpy(self) -> Any:
        """A view that refers to the owner. Never read one of device memory."""
        return np.asarray(self) if self.address else np.empty(self.shape, self.dtype)


def _is_contiguous(shape: Shape, strides: Shape) -> bool:
    """`strides` are in elements. That of an axis of length 1 means nothing."""
    expected = 1
    for length, stride in zip(reversed(shape), reversed(strides)):
        if length > 1 and stride != expected:
            return False
        expected *= length
    return True


_old_producers: set[type] = set()  # those from before version 1.0


def _ask(name: str, array: Any, **request: object) -> object:
    if type(array) not in _old_producers or "dl_device" in request:
        try:
            return array.__dlpack__(max_version=_VERSION, **request)
        except TypeError:  # which is how the protocol tells an old producer
            pass
    if "dl_device" in request:
        raise BufferError(f"{name} is a {type_name(array)}, whose DLPack is too old to copy it to "
                          "the host; copy it there first")
    capsule = array.__dlpack__(**request)
    _old_producers.add(type(array))
    return capsule


def borrow(name: str, array: Any, devices: tuple[int, ...], **request: object) -> Memory:
    """The array's memory, which must be on one of those types of device.

    `request` has the arguments of its `__dlpack__`, such as `stream`.

    The capsule is the owner, and is never marked as used. So its own destructor hands the memory
    back to the producer, with no Python code that Ctrl-C could interrupt.
    """
    capsule = _ask(name, array, **request)
    tensor = tensor_in(capsule)
    if tensor.device_type not in devices:
        raise BufferError(f"{name} is a {type_name(array)} on DLPack's device type "
                          f"{tensor.device_type}, whose memory gpcl cannot read")
    dtype = _DTYPES.get((tensor.code, tensor.bits)) if tensor.lanes == 1 else None
    if dtype is None:
        held = "bfloat16" if tensor.code == _BFLOAT else getattr(array, "dtype", "its elements")
        raise TypeError(f"{name} is a {type_name(array)} of a type that gpcl cannot read: {held}")
    ndim, size = tensor.ndim, dtype.itemsize
    shape, address = tuple(tensor.shape[:ndim]), (tensor.data or 0) + tensor.byte_offset
    steps = tensor.strides[:ndim] if tensor.strides else None
    if 0 in shape or (address % size == 0 and (steps is None or _is_contiguous(shape, steps))):
        return Memory(address, shape, dtype, capsule)
    steps = steps or [math.prod(shape[axis + 1 :]) for axis in range(ndim)]
    return Memory(address, shape, dtype, capsule, tuple(step * size for step in steps))


def export(memory: Memory, device: tuple[int, int]) -> object:
    """A capsule that keeps the memory's owner alive.

    NumPy makes it, without reading the elements, and only its device is then corrected. That gives
    it a deleter in C, which a consumer may call from any thread and at any time.
    """
    capsule = memory.as_numpy().__dlpack__()
    tensor = tensor_in(capsule)
    tensor.device_type, tensor.device_id = device
    return capsule
