"""Some games of some archives, and the ways to read them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

from . import _filters, _native
from ._arguments import boolean, checked_u64, optional_text, text
from ._batch import Batch, checked_share, game_batch
from ._filters import FilterValue
from ._jobs import Level
from ._native import Game, Query
from ._paths import AnyPath, Paths, absolute, all_absolute, for_pickle, is_address
from ._positions import Positions
from ._tabular import Columns, Tabular, column_names

# The name of a method of Query, and its arguments.
Step = tuple[str, tuple[str | int, ...]]
Format = Literal["pgn", "standard", "uci", "san", "jsonl", "p16", "p16a"]


class Selection(Tabular):
    """Games in archive order, which are read each time that they are asked for.

    It can be pickled, and is an Arrow table of all columns to DuckDB, Polars and PyArrow.
    """

    def __init__(self, source: Callable[[], Query], steps: Sequence[Step], threads: int) -> None:
        """Private: selections come from `p16.open` and `p16.find`."""
        self._source = source
        self._steps = tuple(steps)
        self._threads = checked_u64("threads", threads)
        self._count: int | None = None
        self._query = source()
        for name, arguments in steps:
            self._query = getattr(self._query, name)(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Selection, (self._source, self._steps, self._threads)

    def find(
        self,
        *,
        either_side: bool = False,
        variations: bool = False,
        unique: bool = False,
        unique_moves: bool = False,
        sample: int | None = None,
        seed: int = 0,
        sort: Literal["elo", "date", "plies"] | None = None,
        reverse: bool = False,
        limit: int | None = None,
        **filters: FilterValue,
    ) -> Selection:
        """The games that pass all filters, and then the other keywords in their order.

        Filters are the flags of `p16 find`, with `_` for `-`, and take the same text. A range may
        also be a pair, as in `elo=(2000, None)`, names or speeds a list, and `scout` a dict.
        """
        steps = list(self._steps)
        steps.extend(("filter", flag) for flag in _filters.flags(filters, either_side, variations))
        if unique:
            steps.append(("unique", ()))
        if unique_moves:
            steps.append(("unique_moves", ()))
        if sample is not None:
            steps.append(("sample", (checked_u64("sample", sample), checked_u64("seed", seed))))
        if sort is not None:
            steps.append(("sort", (text("sort", sort), boolean("reverse", reverse))))
        elif reverse:
            raise ValueError("reverse goes with sort")
        if limit is not None:
            steps.append(("limit", (checked_u64("limit", limit),)))
        return Selection(self._source, steps, self._threads)

    def __len__(self) -> int:
        """The first call runs the search."""
        if self._count is None:
            self._count = self._query.count(self._threads)
        return self._count

    def __iter__(self) -> Iterator[Game]:
        return self._query.games(self._threads)

    def batches(
        self, size: int = 1024, *, shard: int = 0, shards: int = 1, seed: int | None = None
    ) -> Iterator[Batch]:
        """The games as NumPy arrays, `size` at a time. The last batch may be smaller.

        With the same seed, shards `0` to `shards - 1` hold each game once, and differ in length by
        at most one game. A seed shuffles the blocks, and the games within several blocks.
        """
        arrays = self._query.arrays(self._threads, checked_share(size, shard, shards, seed))
        return map(game_batch, iter(partial(arrays.take, size), None))

    def positions(
        self,
        *,
        ply: FilterValue = None,
        min_clock: float | None = None,
        matching: bool = False,
        eval: FilterValue = None,
        distinct: bool = False,
        columns: Columns = None,
    ) -> Positions:
        """A row for each move: an Arrow table of these columns or of all, and batches of planes.

        `ply` is a range, as for a filter. `min_clock` drops the rows in which the mover is known to
        have fewer seconds. `matching` keeps the rows at the plies of `Game.matches`. `eval` is a
        range of centipawns, and `distinct` keeps the first row of each position.
        """
        rows: dict[str, object] = {
            "ply": None if ply is None else _filters.range_text("ply", ply),
            "min_clock": None if min_clock is None else float(min_clock),
            "matching": boolean("matching", matching),
            "eval": None if eval is None else _filters.range_text("eval", eval),
            "distinct": boolean("distinct", distinct),
        }
        return Positions(self, rows, column_names(columns))

    def explore(
        self,
        moves: str | None = None,
        *,
        fen: str | None = None,
        depth: int = 1,
        min_games: int = 1,
    ) -> dict[str, Any]:
        """What was played after `moves`, in the position `fen`, or at the start, as `p16 explore
        --json` gives it. With a `depth`, each move has the `moves` that followed it."""
        if moves is not None and fen is not None:
            raise ValueError("explore takes moves or a fen, not both")
        position = optional_text("fen", fen) or optional_text("moves", moves) or ""
        limits = checked_u64("depth", depth), checked_u64("min_games", min_games)
        report = _native.explore(self._query, self._threads, fen is not None, position, *limits)
        return dict(json.loads(report))

    def stats(
        self, by: str | Sequence[str] | None = None, *, top: int | None = None
    ) -> dict[str, Any]:
        """The totals, and as `rows` those of each value of the keys, as `p16 stats` has them."""
        top = None if top is None else checked_u64("top", top)
        keys = ",".join(by) if isinstance(by, list | tuple) else by
        report = _native.stats(self._query, self._threads, optional_text("by", keys), top)
        return dict(json.loads(report))

    def write(
        self,
        output: AnyPath,
        *,
        format: Format | None = None,
        strip: str | None = None,
        max_plies: int | None = None,
        level: Level = "fast",
        overwrite: bool = False,
    ) -> int:
        """Writes the games to a file, as `p16 find -o` does, and returns their number.

        An output named `.p16a` is an archive at `level`, and any other is in `format` or PGN.
        """
        path = absolute("output", output)
        format = format or ("p16a" if path.lower().endswith(".p16a") else "pgn")
        return _native.write(
            self._query, path, self._writing(format, strip, max_plies, level, overwrite)
        )

    def split(
        self,
        by: str,
        output_dir: AnyPath,
        *,
        format: Format = "pgn",
        strip: str | None = None,
        max_plies: int | None = None,
        level: Level = "fast",
        overwrite: bool = False,
    ) -> dict[str | None, Path]:
        """Writes a file for each value of a key, and returns the files by their values."""
        options = self._writing(format, strip, max_plies, level, overwrite)
        folder = absolute("output_dir", output_dir)
        return dict(_native.split(self._query, text("by", by), folder, options))

    def _writing(
        self, format: str, strip: str | None, max_plies: int | None, level: str, overwrite: bool
    ) -> dict[str, object]:
        return {
            "format": text("format", format),
            "strip": optional_text("strip", strip),
            "max_plies": None if max_plies is None else checked_u64("max_plies", max_plies),
            "level": text("level", level),
            "overwrite": boolean("overwrite", overwrite),
            "threads": self._threads,
        }

    def book(
        self, output: AnyPath, *, depth: int = 20, min_games: int = 1, overwrite: bool = False
    ) -> dict[str, int]:
        """Writes a Polyglot book, and counts its `games`, `positions` and `entries`."""
        limits = checked_u64("depth", depth), checked_u64("min_games", min_games)
        path = absolute("output", output)
        totals = _native.book(self._query, self._threads, path, *limits, overwrite)
        return dict(zip(("games", "positions", "entries"), totals, strict=True))

    def table(self, *columns: str | Iterable[str]) -> Table:
        """An Arrow table of these columns, or of all. Only they are decoded.

        The names may also come as one list, or as one text with commas.
        """
        return Table(self, [name for names in columns for name in column_names(names)])

    def _native_table(self) -> _native.Table:
        return _native.Table(self._query, None, [], self._threads)


class Table(Tabular):
    """Some columns of some games, for any reader of Arrow streams. It can be read many times."""

    def __init__(self, games: Selection, columns: Sequence[str]) -> None:
        """Private: tables come from `Selection.table`."""
        self._arguments = (games, list(columns))
        self._table = _native.Table(games._query, None, list(columns), games._threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, self._arguments

    def _native_table(self) -> _native.Table:
        return self._table


class _Archives:
    """All games of some archives. It is pickled as their paths, so that folders are listed once and
    every worker sees the same archives."""

    def __init__(self, paths: list[str]) -> None:
        self._query = Query(paths)

    def __call__(self) -> Query:
        """Files are looked at again, which at an address would cost round trips."""
        paths = self._query.paths()
        return self._query if any(map(is_address, paths)) else Query(paths)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Archives, ([for_pickle(path) for path in self._query.paths()],)


def find(paths: Paths, *, threads: int = 0, **filters: Any) -> Selection:
    """Games from archives and folders of them. It takes the arguments of `Selection.find`."""
    return Selection(_Archives(all_absolute("paths", paths)), (), threads).find(**filters)


def explore(
    paths: Paths,
    moves: str | None = None,
    *,
    fen: str | None = None,
    depth: int = 1,
    min_games: int = 1,
    **filters: Any,
) -> dict[str, Any]:
    """Short for `find(paths, **filters).explore(...)`."""
    return find(paths, **filters).explore(moves, fen=fen, depth=depth, min_games=min_games)


def stats(
    paths: Paths, by: str | Sequence[str] | None = None, *, top: int | None = None, **filters: Any
) -> dict[str, Any]:
    """Short for `find(paths, **filters).stats(...)`."""
    return find(paths, **filters).stats(by, top=top)
