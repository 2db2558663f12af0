"""Packing and unpacking. Both release the GIL, and stop at Ctrl-C."""

import warnings
from typing import Literal, TypedDict

from . import _native
from ._paths import AnyPath, Paths, absolute, all_absolute

Level = Literal["store", "fast", "best"]


class Info(TypedDict):
    """The totals of an archive, named as in `p16 info --json`."""

    games: int
    plies: int
    problem_games: int
    source_bytes: int
    archive_bytes: int
    level: str
    layout: str | None
    format_version: int
    partial: bool
    columns: dict[str, int]


def pack(
    input: Paths,
    output: AnyPath,
    *,
    level: Level = "fast",
    layout: Literal["squares", "san"] = "squares",
    strict: bool = False,
    partial: bool = False,
    skip_existing: bool = False,
    overwrite: bool = False,
    threads: int = 0,
) -> Info:
    """Packs one PGN file or several, plain or compressed, into an archive.

    The options are those of `p16 pack`. The archive appears whole or not at all, and a call that
    was interrupted goes on from where it was. Anything that is left out raises a warning.
    """
    if layout != "squares" and level != "store":
        raise ValueError('a layout goes with level="store" alone')
    options = {
        "level": level,
        "layout": layout,
        "strict": strict,
        "partial": partial,
        "skip_existing": skip_existing,
        "overwrite": overwrite,
        "threads": threads,
    }
    info, losses = _native.pack(all_absolute(input), absolute(output), options)
    for loss in losses:
        warnings.warn(loss, stacklevel=2)
    return info


def unpack(archive: AnyPath, output: AnyPath, *, overwrite: bool = False, threads: int = 0) -> None:
    """Writes the text that was packed, byte for byte. An output named `.zst` is compressed."""
    _native.unpack(absolute(archive), absolute(output), overwrite, threads)
