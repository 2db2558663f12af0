"""Packing, repacking and unpacking. Each releases the GIL, and stops at Ctrl-C."""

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
    level: Level | None = None,
    layout: Literal["squares", "san"] = "squares",
    strict: bool = False,
    partial: bool = False,
    skip_existing: bool = False,
    append: bool = False,
    sha256: str | None = None,
    overwrite: bool = False,
    threads: int = 0,
) -> Info:
    """Packs one PGN file or several, plain or compressed, into an archive.

    The options are those of `p16 pack`. The archive appears whole or not at all, and a call that
    was interrupted goes on from where it was. Anything that is left out raises a warning.
    The level is "fast" unless it is given, or with `append` that of the archive.
    An input at an address is packed while it downloads, and must have the `sha256` if one is given.
    """
    if layout != "squares" and level != "store":
        raise ValueError('a layout goes with level="store" alone')
    options = {
        "level": level,
        "layout": layout,
        "strict": strict,
        "partial": partial,
        "skip_existing": skip_existing,
        "append": append,
        "sha256": sha256,
        "overwrite": overwrite,
        "threads": threads,
    }
    info, messages = _native.pack(all_absolute(input), absolute(output), options)
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return info


def repack(
    archive: AnyPath,
    output: AnyPath | None = None,
    *,
    level: Level | None = None,
    layout: Literal["squares", "san"] | None = None,
    overwrite: bool = False,
    threads: int = 0,
) -> Info:
    """Reads an archive's text afresh and packs it again, in place unless `output` is given.

    The level and the layout stay unless they are given. The old file is replaced only once the
    new one is proved equal.
    """
    path = absolute(archive)
    target = path if output is None else absolute(output)
    return _native.repack(path, target, level, layout, overwrite, threads)


def unpack(archive: AnyPath, output: AnyPath, *, overwrite: bool = False, threads: int = 0) -> None:
    """Writes the text that was packed, byte for byte. An output named `.zst` is compressed."""
    _native.unpack(absolute(archive), absolute(output), overwrite, threads)
