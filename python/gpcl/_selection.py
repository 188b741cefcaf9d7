"""Makes a filter that keeps some of the points from its row in the C library's table."""

from __future__ import annotations

from typing import Any, Callable, Sequence

import numpy as np

from gpcl._arrays.checks import Array
from gpcl._arrays.cloud import CloudView, check_points, column_name
from gpcl._arrays.identify import exchange, is_tensor, kind_of
from gpcl._binding import c, library
from gpcl._binding.arguments import choice, integer, matrix, real, reals, within
from gpcl._binding.table import FilterRow, Parameter
from gpcl._dispatch import dispatch
from gpcl._operators import UNKNOWN, Operator, Results
from gpcl._organised import blank_others, check_one_form

# The released operators have these names for them.
_NAMES_IN_SCHEMA = {"min": "low", "max": "high"}


def _field_name(name: str, value: Any) -> str:
    return value if isinstance(value, str) else column_name(within(name, integer(name, value), 0))


def _reader(parameter: Parameter) -> tuple[str, Callable[[str, Any], Any]]:
    """Its type in PyTorch's schema, and what checks a caller's value and makes it plain."""
    count, choices = parameter.count, parameter.choices
    numbers: Callable[[str, Any], list[float]] = lambda name, value: reals(name, value, count)
    if parameter.notation == c.NOTATION_MATRIX:
        numbers = matrix
    if parameter.type == c.PARAMETER_BOOL:
        return "bool", lambda _, value: bool(value)
    if parameter.type == c.PARAMETER_DOUBLE:
        return ("float", real) if count == 1 else ("float[]", numbers)
    if parameter.type == c.PARAMETER_DOUBLE_POINTER:
        return "float[]?", lambda name, value: None if value is None else numbers(name, value)
    if parameter.type == c.PARAMETER_FIELD:
        return "str", _field_name
    if choices:
        return "int", lambda name, value: choice(name, value, choices)
    return "SymInt", integer


def _results(points: Any, *_: Any) -> Results:
    check_points("points", points)
    return [((UNKNOWN,), "int32")]


class Selection:
    """The filter `name`, for every kind of array, and as a PyTorch operator that gives indices.

    `parameters` are FilterRow's. `adjust(view, *values)` gives the values to use instead, where
    those depend on the cloud.
    """

    def __init__(
        self, name: str, parameters: Sequence[str], *,
        adjust: Callable[..., Sequence[Any]] | None = None,
    ) -> None:
        self._row, self._adjust = FilterRow(name, parameters), adjust
        self._readers: list[tuple[str, Callable[[str, Any], Any]]] = []
        declarations = ["Tensor points"]
        for each in parameters:
            schema_type, read = _reader(self._row.parameters[each])
            self._readers.append((each, read))
            declarations.append(f"{schema_type} {_NAMES_IN_SCHEMA.get(each, each)}")
        schema = f"{name}({', '.join(declarations)}) -> Tensor"
        self._operator = Operator(schema, self._find_indices, _results, unknown_length=True)

    def apply(
        self, points: Array, values: Sequence[Any], as_indices: bool, keep_organized: bool = False
    ) -> Array:
        """`values` has the caller's value for each of the parameters, in order."""
        settings = [read(name, value) for (name, read), value in zip(self._readers, values)]
        given: Any = points
        if keep_organized:
            check_one_form(as_indices, keep_organized)
            kept = blank_others(given, dispatch(self._operator, given, *settings))
        elif isinstance(given, np.ndarray):
            kept = self._run(given, settings, as_indices)
        elif is_tensor("points", given):
            indices = dispatch(self._operator, given, *settings)
            # PyTorch gathers the points, and so knows their gradient.
            kept = indices if as_indices else given.index_select(0, indices)
        else:
            kept = exchange(self._run, self._operator.arrays, given, settings, as_indices)
        return kept  # type: ignore[no-any-return]

    def _find_indices(self, points: Any, *settings: Any) -> Any:
        return self._run(points, settings, True)

    def _run(self, points: Any, settings: Sequence[Any], as_indices: bool) -> Any:
        kind = kind_of("points", points)
        view = CloudView(kind, "points", points)
        task = self._row.task(self._adjust(view, *settings) if self._adjust else settings)
        kept = kind.result("int32") if as_indices else kind.result(view.dtype, view.row)
        outputs = c.Outputs(indices=kept.address) if as_indices else c.Outputs(points=kept.address)
        with kind.borrow_context() as context:
            context.call(library.run_filters, view.cloud, task, 1, outputs)
            return kept.collect(context)
