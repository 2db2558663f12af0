"""Lets DuckDB push its columns and conditions down into a table.

DuckDB tells an Arrow stream nothing of its query, but it passes both to the `scanner` of a PyArrow
dataset. So where DuckDB is in use, a table gets a class that also derives from a dataset.
"""

import functools
import json
import re
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs

from ._predicate import NEVER, UNKNOWN, Column, Predicate, compare, is_in

COMPARISONS = {
    "equal": "=",
    "not_equal": "!=",
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
}
# PyArrow's own code would read this missing file, and so fails with its name as the message.
NO_FILE = "/a table of p16 is no dataset; pass pyarrow.table(games) in its place"


def as_dataset(kind: type) -> Any:
    """A new object of a class, which is yet to be initialised."""
    table = ds.FileSystemDataset.__new__(_dataset_class(kind))
    arrow_format, files = ds.IpcFileFormat(), pyarrow.fs.LocalFileSystem()
    missing = [arrow_format.make_fragment(NO_FILE, files)]
    ds.FileSystemDataset.__init__(table, missing, pa.schema([]), arrow_format, files)
    return table


@functools.cache
def _dataset_class(kind: type) -> type:
    if issubclass(kind, ds.Dataset):
        return kind
    # The methods of a dataset are hidden, so that a table has the same ones in every program.
    inherited = {name for name in dir(ds.FileSystemDataset) if name[0] != "_"} - set(dir(kind))
    members: dict[str, Any] = dict.fromkeys(inherited, property())
    members |= {"schema": property(pa.schema), "scanner": _scanner}
    members |= {"__module__": kind.__module__, "__doc__": kind.__doc__}
    return type(kind.__name__, (kind, ds.FileSystemDataset), members)


def _scanner(self: Any, columns: list[str] | None = None, filter: Any = None) -> Any:
    table = self._native_table()
    columns = table.names() if columns is None else columns
    tested, narrowing = ([], UNKNOWN) if filter is None else read_condition(filter)
    names = list(dict.fromkeys(columns + (table.names() if tested is None else tested)))

    def batches() -> Iterator[Any]:
        for part in table.parts(names, json.dumps(narrowing)):
            rows = pa.table(part)
            yield from (
                (rows if filter is None else rows.filter(filter)).select(columns).to_batches()
            )

    whole = pa.schema(self)
    schema = pa.schema(whole.field(name) for name in columns)
    return SimpleNamespace(to_reader=lambda: pa.RecordBatchReader.from_batches(schema, batches()))


def read_condition(condition: Any) -> tuple[list[str] | None, Predicate]:
    """The columns that a condition of PyArrow uses, or None if they are unknown, and its predicate.

    Its parts show only in its pickle. That is a table with a column for each constant, whose
    metadata lists the calls and their arguments in order.
    """
    try:
        stored = pa.ipc.open_file(condition.__reduce__()[1][0]).read_all()
        listing = stored.schema.to_string(truncate_metadata=False)
        calls: list[list[object]] = [[]]
        columns = []
        for kind, value in re.findall(r"^(\w+): '(.*)'$", listing, re.MULTILINE):
            if kind == "call":
                calls.append([])
            elif kind == "end":
                arguments = calls.pop()
                calls[-1].append(_call(value, arguments))
            elif kind == "field_ref":
                columns.append(value)
                calls[-1].append(Column(value))
            elif kind in ("literal", "options"):
                calls[-1].append(SimpleNamespace(value=stored.column(int(value))[0].as_py()))
            else:
                return None, UNKNOWN
        [[whole]] = calls
        return columns, _as_predicate(whole)
    except (pa.ArrowException, ArithmeticError, LookupError, ValueError):
        return None, UNKNOWN


def _as_predicate(argument: object) -> Predicate:
    if isinstance(argument, SimpleNamespace) and argument.value is None:
        return NEVER
    return argument if isinstance(argument, dict) else UNKNOWN


def _call(name: str, arguments: list[object]) -> Predicate:
    values = [it.value if isinstance(it, SimpleNamespace) else it for it in arguments]
    match name, values:
        case "and_kleene" | "and", _:
            return {"all": list(map(_as_predicate, arguments))}
        case "or_kleene" | "or", _:
            return {"any": list(map(_as_predicate, arguments))}
        # DuckDB writes `in` as a choice between the test itself and null.
        case "if_else", _:
            return {"any": list(map(_as_predicate, arguments[1:]))}
        case "is_in", [column, {"value_set": list(listed)}]:
            return is_in(column, listed)
        case _, [left, right] if name in COMPARISONS:
            return compare(left, COMPARISONS[name], right)
    return UNKNOWN
