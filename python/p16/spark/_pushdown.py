"""Spark's filters as p16's. Each keeps every game that Spark's keeps, and perhaps more."""

import datetime
from typing import Any

from pyspark.sql import datasource as sql

from .._selection import find

NUMBERS = {"white_elo", "black_elo", "plies"}
LISTS = {"white", "black", "result", "speed", "variant"}
TAGS = {
    "event": "Event",
    "eco": "ECO",
    "opening": "Opening",
    "termination": "Termination",
    "white_title": "WhiteTitle",
    "black_title": "BlackTitle",
}
AT_LEAST = (sql.EqualTo, sql.GreaterThan, sql.GreaterThanOrEqual)
AT_MOST = (sql.EqualTo, sql.LessThan, sql.LessThanOrEqual)


def narrowing(condition: sql.Filter) -> dict[str, Any]:
    """The keywords of `find` for a condition. They are empty if there are none."""
    keywords = _translate(condition)
    try:
        find([], **keywords)
    except ValueError:
        # Spark may ask for a value that no filter takes, such as a rating of -1.
        return {}
    return keywords


def _translate(condition: sql.Filter) -> dict[str, Any]:
    match condition:
        case sql.IsNotNull(("problem",)):
            return {"problems": True}
        case sql.IsNotNull(("clocks" | "evals" as notes,)):
            return {"has": notes}
        case sql.EqualTo((column,), str(value)) if column in TAGS:
            return {"tag": {TAGS[column]: value}}
        case sql.EqualTo((column,), str(value)):
            return _any_of(column, [value])
        case sql.In((column,), values):
            return _any_of(column, list(values))
        case sql.StringContains(("opening",), text) | sql.StringStartsWith(("opening",), text):
            return {"opening": text} if text.isascii() else {}
    if isinstance(condition, AT_LEAST + AT_MOST):
        return _range(condition.attribute[0], condition.value, condition)
    return {}


def _any_of(column: str, values: list[Any]) -> dict[str, Any]:
    if not all(
        isinstance(value, str) and value.strip() and value.isprintable() for value in values
    ):
        return {}
    is_id = column == "id" and all(len(value) == 8 for value in values)
    return {column: values} if column in LISTS or is_id else {}


def _range(column: str, value: Any, condition: sql.Filter) -> dict[str, Any]:
    if column in NUMBERS and isinstance(value, int):
        ends: tuple[Any, Any] = (value, value)
    elif column == "timestamp" and isinstance(value, datetime.datetime) and 1 < value.year < 9999:
        # A day's room on each side covers any time zone that the value may be in.
        column, day = "date", datetime.timedelta(days=1)
        ends = (value.date() - day, value.date() + day)
    else:
        return {}
    first = ends[0] if isinstance(condition, AT_LEAST) else None
    return {column: (first, ends[1] if isinstance(condition, AT_MOST) else None)}
