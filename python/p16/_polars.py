"""A table as a lazy frame of Polars."""

import io
import json
from collections.abc import Iterator
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from . import _native
from ._predicate import NEVER, UNKNOWN, Column, Predicate, compare, is_in

COMPARISONS = {"Eq": "=", "NotEq": "!=", "Lt": "<", "LtEq": "<=", "Gt": ">", "GtEq": ">="}


def lazy_frame(table: _native.Table) -> pl.LazyFrame:
    def read(
        columns: list[str] | None, condition: pl.Expr | None, rows: int | None, _: int | None
    ) -> Iterator[pl.DataFrame]:
        columns = table.names() if columns is None else columns
        tested = [] if condition is None else condition.meta.root_names()
        # Polars counts `rows` before its condition, so then no row may be skipped.
        narrowing = UNKNOWN if condition is None or rows is not None else predicate_of(condition)
        names = list(dict.fromkeys(columns + tested)) or table.names()[:1]
        for part in table.parts(names, json.dumps(narrowing)):
            frame = pl.DataFrame(part)
            if rows is not None:
                frame = frame.head(rows)
                rows -= len(frame)
            yield (frame if condition is None else frame.filter(condition)).select(columns)
            if rows == 0:
                return

    return register_io_source(read, schema=pl.DataFrame(table.empty()).schema)


def predicate_of(condition: pl.Expr) -> Predicate:
    try:
        return _predicate(json.loads(condition.meta.serialize(format="json")))
    except (Exception, pl.exceptions.PanicException):
        # Some conditions have no JSON, and some constants no value in Python.
        return UNKNOWN


def _operand(node: Any) -> object:
    match node:
        case {"Column": str(name)}:
            return Column(name)
        case {"Literal": _}:
            literal = pl.Expr.deserialize(io.StringIO(json.dumps(node)), format="json")
            values = pl.select(literal).to_series().to_list()
            return values[0] if len(values) == 1 else None
    return None


def _predicate(node: Any) -> Predicate:
    match node:
        case {"BinaryExpr": {"left": left, "op": "And" | "LogicalAnd", "right": right}}:
            return {"all": [_predicate(left), _predicate(right)]}
        case {"BinaryExpr": {"left": left, "op": "Or" | "LogicalOr", "right": right}}:
            return {"any": [_predicate(left), _predicate(right)]}
        case {"BinaryExpr": {"left": left, "op": name, "right": right}} if name in COMPARISONS:
            return compare(_operand(left), COMPARISONS[name], _operand(right))
        case {"Function": {"function": {"Boolean": {"IsBetween": _}}, "input": [*inputs]}}:
            value, least, most = map(_operand, inputs)
            return {"all": [compare(value, ">=", least), compare(value, "<=", most)]}
        case {"Function": {"function": {"Boolean": {"IsIn": _}}, "input": [value, listed]}}:
            values = _operand(listed)
            return is_in(_operand(value), values) if isinstance(values, list) else UNKNOWN
        # DuckDB writes `in` as a choice between null and the test itself.
        case {"Ternary": {"truthy": first, "falsy": second}}:
            return {"any": [_predicate(first), _predicate(second)]}
        case {"Literal": {"Scalar": {"Null": _}}}:
            return NEVER
    return UNKNOWN
