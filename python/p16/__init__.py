"""Small, exact, searchable archives of chess games.

`pack` makes an archive of PGN, and `open` reads one: game by game, as NumPy batches, or as an
Arrow table that DuckDB and Polars take directly. `positions` gives a row or a stack of board
planes for each move. `p16.spark` reads archives from Spark.
"""

import importlib
from types import ModuleType

from ._archive import Archive, open
from ._batch import Batch, PositionBatch
from ._jobs import Indexed, Info, Removed, catalog, index, pack, remove, repack, unpack, verify
from ._native import Game
from ._native import __version__ as __version__
from ._positions import Positions
from ._selection import Selection, Table, explore, find, stats

__all__ = [
    "Archive",
    "Batch",
    "Game",
    "Indexed",
    "Info",
    "PositionBatch",
    "Positions",
    "Removed",
    "Selection",
    "Table",
    "catalog",
    "explore",
    "find",
    "index",
    "open",
    "pack",
    "remove",
    "repack",
    "stats",
    "unpack",
    "verify",
]


def __getattr__(name: str) -> ModuleType:
    # PySpark is an extra, and slow to import.
    if name == "spark":
        return importlib.import_module(".spark", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
