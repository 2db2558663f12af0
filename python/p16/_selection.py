"""Some games of some archives, and the ways to read them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from . import _filters, _native
from ._batch import Batch, checked_share, checked_u64, game_batch
from ._filters import FilterValue
from ._native import Game, Plan
from ._paths import Paths, all_absolute, for_pickle, is_address
from ._positions import Positions

# The name of a method of Plan, and its arguments.
Step = tuple[str, tuple[str | int, ...]]


class Selection:
    """Games in archive order, which are read each time that they are asked for.

    It can be pickled, and is an Arrow table of all columns to DuckDB, Polars and PyArrow.
    """

    def __init__(self, source: Callable[[], Plan], steps: Sequence[Step], threads: int) -> None:
        """Private: selections come from `p16.open` and `p16.find`."""
        self._source = source
        self._steps = tuple(steps)
        self._threads = threads
        self._count: int | None = None
        self._plan = source()
        for name, arguments in steps:
            self._plan = getattr(self._plan, name)(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Selection, (self._source, self._steps, self._threads)

    def find(
        self,
        *,
        either_side: bool = False,
        unique: bool = False,
        sample: int | None = None,
        seed: int = 0,
        limit: int | None = None,
        **filters: FilterValue,
    ) -> Selection:
        """The games that pass all filters, then `unique`, `sample` and `limit`, in that order.

        Filters are the flags of `p16 find`, with `_` for `-`, and take the same text. A range may
        also be a pair, as in `elo=(2000, None)`, names or speeds a list, and `scout` a dict.
        """
        steps = list(self._steps)
        if either_side and filters.get("material") is None and filters.get("pieces") is None:
            raise ValueError("either_side goes with material or pieces")
        # `scout` comes last, so that its `skip` and `limit` count the games that pass all filters.
        for name, value in sorted(filters.items(), key=lambda item: item[0] == "scout"):
            for text in _filters.flag_values(name, value):
                if hint := _native.hint(name, text):
                    warnings.warn(hint, stacklevel=2)
                steps.append(("filter", (name, text, bool(either_side))))
        if unique:
            steps.append(("unique", ()))
        if sample is not None:
            steps.append(("sample", (checked_u64("sample", sample), checked_u64("seed", seed))))
        if limit is not None:
            steps.append(("limit", (checked_u64("limit", limit),)))
        return Selection(self._source, steps, self._threads)

    def __len__(self) -> int:
        """The first call runs the search."""
        if self._count is None:
            self._count = self._plan.count(self._threads)
        return self._count

    def __iter__(self) -> Iterator[Game]:
        return self._plan.games(self._threads)

    def batches(
        self, size: int = 1024, *, shard: int = 0, shards: int = 1, seed: int | None = None
    ) -> Iterator[Batch]:
        """The games as NumPy arrays, `size` at a time. The last batch may be smaller.

        With the same seed, shards `0` to `shards - 1` hold each game once, and differ in length by
        at most one game. A seed shuffles the blocks, and the games within several blocks.
        """
        arrays = self._plan.arrays(self._threads, checked_share(size, shard, shards, seed))
        return map(game_batch, iter(partial(arrays.take, size), None))

    def positions(
        self,
        *,
        ply: FilterValue = None,
        min_clock: float | None = None,
        matching: bool = False,
        columns: str | Iterable[str] | None = None,
    ) -> Positions:
        """A row for each move: an Arrow table of these columns or of all, and batches of planes.

        `ply` is a range, as for a filter. `min_clock` drops the rows in which the mover is known to
        have fewer seconds. `matching` keeps the rows at the plies of `Game.matches`.
        """
        names = columns.replace(",", " ").split() if isinstance(columns, str) else columns or ()
        plies = None if ply is None else _filters.range_text("ply", ply)
        return Positions(self, plies, min_clock, matching, list(names))

    def table(self, *columns: str) -> Table:
        """An Arrow table of these columns, or of all. Only they are decoded."""
        return Table(self, columns)

    def __arrow_c_schema__(self) -> object:
        return self.table().__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.table().__arrow_c_stream__()


class Table:
    """Some columns of some games, for any reader of Arrow streams. It can be read many times."""

    def __init__(self, games: Selection, columns: Sequence[str]) -> None:
        """Private: tables come from `Selection.table`."""
        self._games = games
        self._columns = list(columns)
        self._table = _native.Table(self._columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._games, self._columns)

    def __arrow_c_schema__(self) -> object:
        return self._table.schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.stream(self._games._plan, self._games._threads)


class _Archives:
    """All games of some archives. It is pickled as their paths, so that folders are listed once and
    every worker sees the same archives."""

    def __init__(self, paths: list[str]) -> None:
        self._plan = Plan(paths)

    def __call__(self) -> Plan:
        """Files are looked at again, which at an address would cost round trips."""
        paths = self._plan.paths()
        return self._plan if any(map(is_address, paths)) else Plan(paths)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Archives, ([for_pickle(path) for path in self._plan.paths()],)


def find(paths: Paths, *, threads: int = 0, **filters: Any) -> Selection:
    """Games from archives and folders of them. It takes the arguments of `Selection.find`."""
    return Selection(_Archives(all_absolute(paths)), (), threads).find(**filters)
