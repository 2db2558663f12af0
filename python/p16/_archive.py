"""One open archive."""

import operator
from functools import partial
from typing import Any, SupportsIndex, overload

from ._jobs import Info
from ._native import File, Game, Query
from ._paths import AnyPath, absolute, for_pickle
from ._selection import Selection


class _Handle:
    """An open file that is pickled as its path."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.file = File(path)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Handle, (for_pickle(self.path),)

    def select(self, start: int, stop: int) -> Query:
        return self.file.select(start, stop)


class Archive(Selection):
    """All games of a `.p16a` file or address. Indexes count from 0: `archive[0].number` is 1.

    It is pickled as its path, and opened again by the process that receives it.
    """

    def __init__(self, path: AnyPath, *, threads: int = 0) -> None:
        self._handle = _Handle(absolute("path", path))
        super().__init__(partial(self._handle.select, 0, len(self)), (), threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Archive, threads=self._threads), (for_pickle(self._handle.path),)

    def __repr__(self) -> str:
        return f"<p16.Archive {self._handle.file.name()!r}, {len(self)} games>"

    def __len__(self) -> int:
        return len(self._handle.file)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Game: ...
    @overload
    def __getitem__(self, index: slice) -> Selection: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Game | Selection:
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            if step != 1:
                raise ValueError("a slice of an archive takes no step")
            return Selection(
                partial(self._handle.select, start, max(start, stop)), (), self._threads
            )
        position = operator.index(index)
        if not -len(self) <= position < len(self):
            raise IndexError(f"index {position} is out of range: the archive has {len(self)} games")
        return self._handle.file.game(position % len(self))

    @property
    def info(self) -> Info:
        """Its totals, from the block table alone."""
        return self._handle.file.info()


def open(path: AnyPath, *, threads: int = 0) -> Archive:
    """Opens an archive. Searches and tables use `threads` threads, or with 0 one for each core."""
    return Archive(path, threads=threads)
