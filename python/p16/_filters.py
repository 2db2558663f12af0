"""Turns keyword filters into the text that the command line would take."""

import datetime
import json
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping

from . import _native
from ._arguments import wrong_type

Single = str | int | datetime.date | None
FilterValue = Single | Collection[Single] | Mapping[str, object]

# Each filter's keyword, and the kind of Python value that it takes besides text.
KINDS = dict(_native.filters())


def range_text(name: str, value: FilterValue) -> str:
    if isinstance(value, str | int):
        return str(value)
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"{name} takes a pair (first, last) with both ends included, or text")
    return "..".join("" if end is None else str(end) for end in value)


def flag_values(name: str, value: FilterValue) -> Iterator[str]:
    """The values of the flags that a keyword stands for. All of them must hold."""
    if name not in KINDS:
        raise TypeError(f"there is no filter {name!r}; there are {', '.join(sorted(KINDS))}")
    if value is None:
        return
    kind = KINDS[name]
    if kind == "Switch":
        yield from [""] if value else []
    elif isinstance(value, str | int | datetime.date):
        yield str(value)
    elif kind != "Range" and (isinstance(value, bytes) or not isinstance(value, Iterable)):
        raise wrong_type(name, "a str or a list of them", value)
    elif isinstance(value, Mapping) and name == "tag":
        yield from (f"{tag}={wanted}" for tag, wanted in value.items())
    elif name == "scout":
        queries = [value] if isinstance(value, Mapping) else value
        yield from (query if isinstance(query, str) else json.dumps(query) for query in queries)
    elif kind == "Range":
        yield range_text(name, value)
    elif kind == "Text":
        yield from map(str, value)
    else:
        yield ("\n" if kind == "Names" else ",").join(map(str, value))


def flags(
    filters: Mapping[str, FilterValue], either_side: bool, variations: bool
) -> list[tuple[str, str, bool, bool]]:
    """The name, the value and the two switches of each flag that some keywords stand for."""
    if either_side and filters.get("material") is None and filters.get("pieces") is None:
        raise ValueError("either_side goes with material or pieces")
    if variations and all(
        filters.get(name) is None for name in ("fen", "pieces", "material", "played")
    ):
        raise ValueError("variations goes with fen, pieces, material or played")
    found = []
    # `scout` comes last, so that its `skip` and `limit` count the games that pass all filters.
    for name, value in sorted(filters.items(), key=lambda item: item[0] == "scout"):
        for flag in flag_values(name, value):
            if hint := _native.hint(name, flag):
                warnings.warn(hint, stacklevel=3)
            found.append((name, flag, bool(either_side), bool(variations)))
    return found
