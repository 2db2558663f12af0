"""The positions of some games: a row for each move."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _native
from ._batch import PositionBatch, checked_share, position_batch
from ._tabular import Tabular

if TYPE_CHECKING:
    from ._selection import Selection


class Positions(Tabular):
    """A table for any reader of Arrow streams. It can be pickled, and read many times."""

    def __init__(self, games: Selection, rows: dict[str, object], columns: list[str]) -> None:
        """Private: positions come from `Selection.positions`."""
        self._arguments = (games, rows, columns)
        self._table = _native.Table(games._query, rows, columns, games._threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return Positions, self._arguments

    def batches(
        self,
        size: int = 1024,
        *,
        shard: int = 0,
        shards: int = 1,
        seed: int | None = None,
        flip: bool = False,
    ) -> Iterator[PositionBatch]:
        """The rows as board planes and other NumPy arrays, `size` at a time, whatever the columns.

        With the same seed, shards `0` to `shards - 1` hold each row once. A seed mixes the rows of
        thousands of games. `flip` shows each position and move from the mover's side.
        """
        planes = self._table.planes(checked_share(size, shard, shards, seed), flip)
        return map(position_batch, iter(partial(planes.take, size), None))

    def _native_table(self) -> _native.Table:
        return self._table
