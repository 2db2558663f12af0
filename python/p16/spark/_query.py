"""The options that say which games or positions the data source reads, and their Arrow types."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from .._filters import KINDS
from .._positions import Positions
from .._selection import Selection, Table

ROW_OPTIONS = {"ply", "min_clock", "matching", "eval"}
SWITCHES = {name for name, kind in KINDS.items() if kind == "Switch"}
BOOLEANS = SWITCHES | {"either_side", "variations", "positions", "matching"}
# Spark has no unsigned numbers. Words fit a short, and a bitboard keeps its bits in a long.
SIGNED = {
    pa.uint16(): pa.int16(),
    pa.uint64(): pa.int64(),
    pa.list_(pa.uint16()): pa.list_(pa.int16()),
}


class Query:
    """Filters, and for positions the choice of rows."""

    def __init__(self, options: Mapping[str, str]) -> None:
        self.filters = {
            option.replace("-", "_"): _read(option, it) for option, it in options.items()
        }
        self.is_positions = self.filters.pop("positions", False)
        self.rows = {name: self.filters.pop(name) for name in ROW_OPTIONS & self.filters.keys()}
        if self.rows and not self.is_positions:
            raise ValueError(f"the option {min(self.rows)} goes with the option positions")

    def table(self, games: Selection, columns: Sequence[str]) -> Table | Positions:
        games = games.find(**self.filters)
        query = json.loads(self.filters.get("scout", "{}").lstrip("\ufeff"))
        if query.get("skip") or query.get("limit"):
            raise ValueError("scout: skip and limit would count each partition apart; use Spark's")
        if self.is_positions:
            return games.positions(columns=columns, **self.rows)
        return games.table(*columns)


def parse_bool(option: str, value: str) -> bool:
    if value.lower() not in ("true", "false"):
        raise ValueError(f"the option {option} is true or false, not {value!r}")
    return value.lower() == "true"


def _read(option: str, value: str) -> Any:
    name = option.replace("-", "_")
    if name in BOOLEANS:
        return parse_bool(option, value)
    if name == "min_clock":
        try:
            return float(value)
        except ValueError:
            raise ValueError(f"the option {option} is a number of seconds, not {value!r}") from None
    if name not in KINDS.keys() | ROW_OPTIONS:
        raise ValueError(f"the format p16 has no option {option!r}")
    return value


def signed_schema(schema: pa.Schema) -> pa.Schema:
    return pa.schema(field.with_type(SIGNED.get(field.type, field.type)) for field in schema)


def signed(batch: pa.RecordBatch) -> pa.RecordBatch:
    return batch.cast(signed_schema(batch.schema), safe=False)
