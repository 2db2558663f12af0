"""The jobs on whole files, such as packing. Each releases the GIL, and stops at Ctrl-C."""

import warnings
from collections.abc import Iterable
from typing import Literal, TypedDict

from . import _native
from ._arguments import boolean, checked_u64, optional_text, text
from ._filters import FilterValue, flags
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


class Removed(Info):
    """The totals of an archive, and how many games were taken out of it."""

    removed: int


class Indexed(TypedDict):
    """An archive's index, named as in `p16 index --json`."""

    archive: str
    index: str
    index_bytes: int
    games: int
    skipped: bool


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
    index: bool = False,
    sha256: str | None = None,
    overwrite: bool = False,
    threads: int = 0,
) -> Info:
    """Packs one PGN file or several, plain or compressed, into an archive.

    The options are those of `p16 pack`. The archive appears whole or not at all, and a call that
    was interrupted goes on from where it was. Anything that is left out raises a warning.
    `append` adds only the text that the archive does not hold yet.
    The level is "fast" unless it is given, or with `append` that of the archive.
    An input at an address is packed while it downloads, and must have the `sha256` if one is given.
    """
    if text("layout", layout) != "squares" and level != "store":
        raise ValueError('a layout goes with level="store" alone')
    switches = {
        "strict": strict,
        "partial": partial,
        "skip_existing": skip_existing,
        "append": append,
        "index": index,
        "overwrite": overwrite,
    }
    options = {
        **{name: boolean(name, value) for name, value in switches.items()},
        "level": optional_text("level", level),
        "layout": layout,
        "sha256": optional_text("sha256", sha256),
        "threads": checked_u64("threads", threads),
    }
    try:
        info, messages = _native.pack(
            all_absolute("input", input), absolute("output", output), options
        )
    except KeyboardInterrupt as interrupt:
        interrupt.args = ("packing was interrupted; the same call resumes it",)
        raise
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
    path = absolute("archive", archive)
    target = path if output is None else absolute("output", output)
    return _native.repack(path, target, level, layout, overwrite, threads)


def remove(
    archive: AnyPath,
    games: int | Iterable[int] | None = None,
    *,
    output: AnyPath | None = None,
    duplicates: bool = False,
    dry_run: bool = False,
    either_side: bool = False,
    variations: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    **filters: FilterValue,
) -> Removed:
    """Takes games out of an archive, as `p16 remove` does, in place unless `output` is given.

    It removes the `games` with these numbers, from 1, that pass the filters of `find`. With
    `duplicates` it removes only those that `unique` would drop. Numbers mean other games the second
    time, so in place they need `overwrite`. A `dry_run` only counts.
    """
    ranges: list[tuple[int, int]] = []
    if games is not None:
        numbers = games if isinstance(games, Iterable) else [games]
        # An empty range keeps an empty list from standing for all games.
        ranges = [(1, 1)] + [(n, n + 1) for n in (checked_u64("games", n) for n in numbers)]
    switches = {"duplicates": duplicates, "dry_run": dry_run, "overwrite": overwrite}
    removal = {
        **{name: boolean(name, value) for name, value in switches.items()},
        "games": ranges,
        "filters": flags(filters, either_side, variations),
        "threads": checked_u64("threads", threads),
    }
    path = absolute("archive", archive)
    return _native.remove(path, path if output is None else absolute("output", output), removal)


def unpack(archive: AnyPath, output: AnyPath, *, overwrite: bool = False, threads: int = 0) -> None:
    """Writes the text that was packed, byte for byte. An output named `.zst` is compressed."""
    _native.unpack(absolute("archive", archive), absolute("output", output), overwrite, threads)


def index(archives: Paths, *, overwrite: bool = False, threads: int = 0) -> list[Indexed]:
    """Builds `x.p16i` beside each `x.p16a` of some archives or folders. Queries then use it.

    An index that is current is left alone, unless `overwrite` is given.
    """
    reports: list[Indexed] = []
    for archive in _native.archives_at(all_absolute("archives", archives)):
        made, size, games, skipped = _native.index(archive, overwrite, threads)
        reports.append(
            Indexed(
                archive=archive, index=str(made), index_bytes=size, games=games, skipped=skipped
            )
        )
    return reports


def catalog(folder: AnyPath, *, overwrite: bool = False) -> dict[str, str | int]:
    """Writes `catalog.json`, which lets any web server publish a folder of archives.

    It returns the fields of `p16 catalog --json`.
    """
    path, archives, games = _native.catalog(absolute("folder", folder), overwrite)
    return {"catalog": str(path), "archives": archives, "games": games}


def verify(
    archive: AnyPath, *, against: Paths = (), cross_check: bool = False, threads: int = 0
) -> Info:
    """Checks every byte of an archive, as `p16 verify` does. A fault raises `ValueError`."""
    path = absolute("archive", archive)
    info, games = _native.verify(path, all_absolute("against", against), cross_check, threads)
    if games:
        name = _native.File(path).name()
        raise ValueError(f"{name!r}: pgn-reader reads another main line in the games {games[:20]}")
    return info
