"""Turns keyword filters into the text that the command line would take."""

import datetime
from collections.abc import Collection, Iterator, Mapping

Single = str | int | datetime.date | None
FilterValue = Single | Collection[Single] | Mapping[str, str]

# The filters, by the kind of Python value that they take besides text.
RANGES = {"elo", "white_elo", "black_elo", "average_elo", "date", "eco", "plies"}
NAMES = {"player", "white", "black"}
LISTS = {"result", "time_control", "speed", "variant", "id"}
SWITCHES = {"no_bots", "problems"}
REPEATED = {"opening", "has", "tag", "moves", "fen", "pieces", "material"}
KNOWN = RANGES | NAMES | LISTS | SWITCHES | REPEATED


def flag_values(name: str, value: FilterValue) -> Iterator[str]:
    """The values of the flags that a keyword stands for. All of them must hold."""
    if name not in KNOWN:
        raise TypeError(f"there is no filter {name!r}; there are {', '.join(sorted(KNOWN))}")
    if value is None:
        return
    if name in SWITCHES:
        yield from [""] if value else []
    elif isinstance(value, str | int | datetime.date):
        yield str(value)
    elif isinstance(value, Mapping) and name == "tag":
        yield from (f"{tag}={wanted}" for tag, wanted in value.items())
    elif name in RANGES:
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise TypeError(f"{name} takes a pair (first, last) with both ends included, or text")
        yield "..".join("" if end is None else str(end) for end in value)
    elif name in REPEATED:
        yield from map(str, value)
    else:
        yield ("\n" if name in NAMES else ",").join(map(str, value))
