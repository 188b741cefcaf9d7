"""How a voxel merges each field of a structured array, by the rule that the command follows."""

from __future__ import annotations

import functools
from typing import Any

from gpcl._arrays.cloud import CloudView, describe_fields, table_of
from gpcl._binding import c, library

_MOST_MERGES_PER_FIELD = 3  # as in tools/io/merges.h


def merged_fields(point: Any) -> list[c.Field]:
    """The dtype's fields, with classes, flags and return numbers set to take their commonest value.

    Fields named "_" may follow them, through which the library votes on a category that is no small
    integer.
    """
    own = describe_fields(point)
    table = (c.Field * (_MOST_MERGES_PER_FIELD * len(own)))()
    count = library.python_choose_merges(c.Cloud(fields=table_of(own), field_count=len(own)), table)
    # New structs, which keep their names alive by themselves.
    return [c.Field(f.name, f.offset, f.type, f.count, f.merge) for f in table[:count]]


# The names are in the key because a dtype can be renamed in place.
@functools.lru_cache(maxsize=64)
def _shared_table(point: Any, _names: object) -> Any:
    return table_of(merged_fields(point))


def use_merged_fields(view: CloudView) -> bool:
    """Gives the view the table of merged_fields(). Returns whether that added any fields."""
    table, own = _shared_table(view.point, view.point.names), view.cloud.field_count
    view.cloud.fields, view.cloud.field_count = table, len(table)
    return bool(len(table) > own)
