"""A library of arrays that gpcl knows only through DLPack. NumPy holds their values."""

import ctypes

import numpy as np

CPU, CUDA, ROCM = (1, 0), (2, 0), (10, 0)
_get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def on_device(capsule, device):
    """Overwrites the device in a capsule from before DLPack 1.0, and gives what was there."""
    fields = (ctypes.c_int32 * 2).from_address(_get_pointer(capsule, b"dltensor") + 8)
    before, fields[:] = tuple(fields), device
    return before


class Array:
    """Its memory is the host's, whichever `device` it claims. `requests` logs each export."""

    def __init__(self, values, device=CPU):
        self.values, self.device, self.requests = values, device, []
        self.shape = values.shape

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream=None, max_version=None, dl_device=None):
        self.requests.append({"stream": stream, "dl_device": dl_device})
        if self.device == CPU:
            return self.values.__dlpack__(**{"max_version": max_version} if max_version else {})
        capsule = (self.values.copy() if dl_device else self.values).__dlpack__()
        on_device(capsule, dl_device or self.device)
        return capsule

    # What the tests themselves do to arrays. gpcl cannot rely on any of it.

    def __getitem__(self, key):
        return Array(self.values[key], self.device)

    def __setitem__(self, key, values):
        self.values[key] = values

    def __imul__(self, factor):
        return Array(self.values * factor, self.device)

    def swapaxes(self, *axes):
        return Array(self.values.swapaxes(*axes), self.device)

    @property
    def T(self):
        return Array(self.values.T, self.device)


class _OnHost:
    def __init__(self, capsule):
        self._capsule = capsule

    def __dlpack__(self, **_):
        return self._capsule


def from_dlpack(array):
    capsule = array.__dlpack__()
    device = on_device(capsule, CPU)
    assert device == array.__dlpack_device__()
    view = np.from_dlpack(_OnHost(capsule))
    # NumPy takes what such a capsule holds for read-only.
    memory = (ctypes.c_char * view.nbytes).from_address(view.ctypes.data)
    memory.owner = view
    return Array(np.ndarray(view.shape, view.dtype, memory), device)


def asarray(values, device):
    return Array(np.array(values), device)
