"""Reads the C library's table of operations, so that no filter's options are declared twice."""

from __future__ import annotations

import ctypes
import functools
import itertools
import os
import struct
from typing import Any, Callable, Iterator, Sequence

from gpcl._binding import c, library
from gpcl._binding.arguments import within

# Each type of parameter in the notation of the struct module.
_CODES = {
    c.PARAMETER_BOOL: "?", c.PARAMETER_INT32: "i", c.PARAMETER_UINT32: "I",
    c.PARAMETER_UINT64: "Q", c.PARAMETER_DOUBLE: "d", c.PARAMETER_DOUBLE_POINTER: "P",
    c.PARAMETER_FIELD: "P",
}


def _until_null(get: Callable[[int], Any]) -> Iterator[Any]:
    return itertools.takewhile(bool, map(get, itertools.count()))


@functools.lru_cache(maxsize=64)
def _c_string(text: str) -> Any:
    return ctypes.create_string_buffer(os.fsencode(text))


class Parameter:
    """One member of an options struct. `code` is its format for the struct module."""

    def __init__(self, entry: c.Parameter) -> None:
        self.name: str = entry.name.decode()
        self.type: int = entry.type
        self.count: int = entry.count
        self.notation: int = entry.notation
        self.offset: int = entry.offset
        self.code = _CODES[self.type] * (self.count if self.type == c.PARAMETER_DOUBLE else 1)
        names = _until_null(entry.choices.__getitem__) if entry.choices else ()
        self.choices = {name.decode(): number for number, name in enumerate(names)}

    def pointee(self, value: Any) -> Any:
        """What a pointer in the options must point to, to stand for that value."""
        if self.type == c.PARAMETER_FIELD:
            return _c_string(value)
        return (ctypes.c_double * self.count)(*value)


class FilterRow:
    """A filter's row of the table, with the parameters that Python sets. The others stay zero."""

    def __init__(self, name: str, parameters: Sequence[str]) -> None:
        operation = library.find_operation(name.encode())
        if not (operation and operation.contents.is_filter):
            raise LookupError(f"the C library has no filter {name!r}")
        entries = _until_null(lambda number: library.get_parameter(operation, number))
        by_name = {entry.contents.name.decode(): entry.contents for entry in entries}
        self.parameters = {each: Parameter(by_name[each]) for each in parameters}
        self._operation = ctypes.addressof(operation.contents)
        self._size: int = operation.contents.options_size
        # Each parameter with the index of its value, in the order of the struct.
        self._members = sorted(enumerate(self.parameters.values()), key=lambda pair: pair[1].offset)
        layout = ""
        for _, member in self._members:
            layout += f"{member.offset - struct.calcsize(layout)}x{member.code}"
        self._pack = struct.Struct(f"{layout}{self._size - struct.calcsize(layout)}x").pack

    def task(self, values: Sequence[Any]) -> c.Task:
        """The filter with its options, from a value for each of `parameters` in order.

        A value is a bool, an int, a float, a list of floats or a field's name; or None for NULL.
        """
        numbers: list[Any] = []
        pointees = []
        for index, member in self._members:
            value, code = values[index], member.code
            if code == "d" or code == "?":
                numbers.append(value)
            elif value is None:
                numbers.append(0)
            elif member.count > 1 and len(value) != member.count:
                raise ValueError(f"{member.name} must be {member.count} numbers, not {len(value)}")
            elif code == "P":
                pointees.append(member.pointee(value))
                numbers.append(ctypes.addressof(pointees[-1]))
            elif member.count > 1:
                numbers += value
            else:
                numbers.append(within(member.name, value, 0))
        task = c.Task(self._operation, self._pack(*numbers), self._size)
        if pointees:
            task.keep_alive = pointees
        return task
