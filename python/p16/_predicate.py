"""Conditions in the form that narrows a scan, which is that of `Predicate` in the crate p16-read.

A predicate may keep more rows than the condition that it stands for, and never fewer.
"""

import datetime
from collections.abc import Iterable
from typing import Any

Predicate = dict[str, Any]

UNKNOWN: Predicate = {"all": []}
NEVER: Predicate = {"any": []}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


class Column(str):
    """The name of a column, as one side of a comparison."""


def compare(left: object, comparison: str, right: object) -> Predicate:
    if isinstance(right, Column):
        left, comparison, right = right, MIRRORED[comparison], left
    constant: dict[str, object]
    if type(right) is int and -(2**63) <= right < 2**63:
        constant = {"integer": right}
    elif type(right) is str:
        constant = {"text": right}
    elif type(right) is datetime.date:
        constant = {"date": (right - EPOCH.date()).days}
    elif type(right) is datetime.datetime and right.tzinfo is not None:
        constant = {"timestamp": (right - EPOCH) // datetime.timedelta(microseconds=1)}
    else:
        return UNKNOWN
    return {"compare": [left, comparison, constant]} if isinstance(left, Column) else UNKNOWN


def is_in(column: object, values: Iterable[object]) -> Predicate:
    return {"any": [compare(column, "=", value) for value in values]}
